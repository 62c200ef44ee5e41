"""Intervals from Dirichlet draws: give each case a random weight, add two pseudo-items, and recompute.

Every coefficient is a function of a few sums over items, so only those sums are drawn. They come as one row per
sum. Column 0 holds the data as observed and each further column one draw, so one formula serves both.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from reviewapp.core.scale import Scale
from reviewapp.core.stats.codes import Floats, Ints
from reviewapp.core.stats.figure import Figure, defined, undefined
from reviewapp.core.stats.patterns import Patterns

DRAWS = 4000
_SEED = 1
_PSEUDO_STREAM, _LONE_STREAM, _SHARED_STREAM = range(3)
_BLOCK = 256  # Patterns weighted at a time, which bounds memory.
_TERMS_BLOCK = 2048  # Kinds of item expanded into terms at a time.
_ROUNDING_NOISE = 1e-13


def draw_sums(cases: Patterns, terms: Callable[[Ints], Floats], pseudo_sums: Floats) -> Floats:
    """The members of `cases` are kinds of item. `terms(kinds)` has one row for each: what it adds to each sum."""
    mean_case_size = cases.rows / max(len(cases.of_group), 1)
    sums = pseudo_sums * mean_case_size
    for start in range(0, len(cases.copies), _BLOCK):
        weights = _weights(cases.copies, start)
        case_sums = np.zeros((len(weights), len(sums)))
        first, last = np.searchsorted(cases.pattern, [start, start + _BLOCK])
        for entry in range(first, last, _TERMS_BLOCK):
            part = slice(entry, min(entry + _TERMS_BLOCK, last))
            patterns, offsets = np.unique(cases.pattern[part], return_index=True)
            case_sums[patterns - start] += np.add.reduceat(terms(cases.member[part]) * cases.count[part, None], offsets)
        sums += case_sums.T @ weights
    return sums


@lru_cache(maxsize=8)
def draw_pseudo_sums(cell_terms: Callable[[Ints, Scale], Floats], scale: Scale) -> Floats:
    """One pseudo-item spread over the agreeing cells of a two-rating table, and one over the disagreeing cells.

    Gamma(a + b) is Gamma(a) + Gamma(b), so these can be drawn apart from the data, once for all tables of a scale.
    """
    size = len(scale.labels)
    random = np.random.default_rng([_SEED, _PSEUDO_STREAM])
    cells = np.arange(size * size)
    shares = 1 / np.where(cells // size == cells % size, size, size * (size - 1))
    draws = sum(
        cell_terms(block, scale).T @ random.standard_gamma(shares[block, None], (len(block), DRAWS))
        for block in np.split(cells, range(_BLOCK, len(cells), _BLOCK))
    )
    return np.pad(draws, ((0, 0), (1, 0)))  # The estimate itself uses no pseudo-items.


def summarise(values: Floats, n: int, why_undefined: str) -> Figure:
    """The figure for a coefficient's estimate (NaN if undefined), followed by its draws."""
    estimate = values[0]
    if np.isnan(estimate):
        return undefined(why_undefined, n)
    draws = np.sort(values[1:])
    tail = DRAWS // 40
    return defined(0.0 if abs(estimate) < _ROUNDING_NOISE else estimate, draws[tail - 1], draws[-tail], n)


def _weights(copies: Ints, start: int) -> Floats:
    """For one block of patterns: the number k of cases, then draws of Gamma(k), the sum of their Gamma(1) weights."""
    block = copies[start : start + _BLOCK]
    weights = np.empty((len(block), 1 + DRAWS))
    weights[:, 0] = block
    lone = np.count_nonzero(block == 1)
    if lone:
        weights[:lone, 1:] = _lone_weights(start)[:lone]
    earlier_equals = start + np.arange(len(block)) - np.searchsorted(copies, block)
    for row in range(lone, len(block)):
        weights[row, 1:] = _shared_weights(int(block[row]), int(earlier_equals[row]))
    return weights


# Both are cached because the many tables of reviewer pairs ask for the same weights again and again.
@lru_cache(maxsize=4)
def _lone_weights(start: int) -> Floats:
    return np.random.default_rng([_SEED, _LONE_STREAM, start]).standard_exponential((_BLOCK, DRAWS))


@lru_cache(maxsize=512)
def _shared_weights(copies: int, earlier_equals: int) -> Floats:
    return np.random.default_rng([_SEED, _SHARED_STREAM, copies, earlier_equals]).standard_gamma(copies, DRAWS)
