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
from reviewapp.core.stats.patterns import MOST_PATTERNS, Patterns

Terms = Callable[[Ints], Floats]

DRAWS = 4000
_SEED = 1
_PSEUDO_STREAM, _LONE_STREAM, _SHARED_STREAM, _WIDENING_STREAM = range(4)
STRATUM_STREAM, STRATUM_PSEUDO_STREAM, VERDICT_STREAM = range(4, 7)
_FEW_CASES = 30
_BLOCK = 256  # Patterns weighted at a time, which bounds memory.
_TERMS_BLOCK = 2048  # Kinds of item expanded into terms at a time.
_ROUNDING_NOISE = 1e-13


def draw_sums(cases: Patterns, terms: Terms, pseudo_sums: Floats, stratum: int | None = None) -> Floats:
    """The members of `cases` are kinds of item. `terms(kinds)` has one row for each: what it adds to each sum.

    Given the number of the cases' `stratum`, the draws are widened if it has few of them.
    """
    cases = cases.pooled()
    case_count = int(cases.copies[np.unique(cases.pattern)].sum())
    sums = pseudo_sums * cases.mean_size
    for start in range(0, len(cases.copies), _BLOCK):
        first, last = np.searchsorted(cases.pattern, [start, start + _BLOCK])
        present = np.unique(cases.pattern[first:last])
        case_sums = np.zeros((len(present), len(sums)))
        for entry in range(first, last, _TERMS_BLOCK):
            part = slice(entry, min(entry + _TERMS_BLOCK, last))
            rows, offsets = np.unique(np.searchsorted(present, cases.pattern[part]), return_index=True)
            case_sums[rows] += np.add.reduceat(terms(cases.member[part]) * cases.count[part, None], offsets)
        weights = _weights(cases.copies, present, start)
        if stratum is not None and 1 < case_count < _FEW_CASES:
            for row, copies in enumerate(cases.copies[present].tolist()):
                weights[row, 1:] *= _widening(copies, case_count, stratum, start + row)
        sums += case_sums.T @ weights
    return sums


def pseudo_cells(size: int) -> Floats:
    """One pseudo-item spread over the agreeing cells of a two-rating table, and one over the disagreeing cells."""
    cells = np.arange(size * size)
    return 1 / np.where(cells // size == cells % size, size, size * (size - 1))


@lru_cache(maxsize=8)
def draw_pseudo_sums(cell_terms: Callable[[Ints, Scale], Floats], scale: Scale) -> Floats:
    """Gamma(a + b) is Gamma(a) + Gamma(b), so pseudo-items are drawn apart, once for all tables of a scale."""
    size = len(scale.labels)
    random = np.random.default_rng([_SEED, _PSEUDO_STREAM])
    cells = np.arange(size * size)
    shares = pseudo_cells(size)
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


@np.errstate(invalid="ignore")
def summarise_share(part: Floats, whole: Floats, n: int, why_undefined: str) -> Figure:
    return summarise(np.minimum(part / whole, 1), n, why_undefined)


@lru_cache(maxsize=512)
def draw_count(observed: float, shape: float, *stream: int) -> Floats:
    """`observed`, then draws of Gamma(shape). Counts that must vary independently need different streams."""
    draws = np.random.default_rng([_SEED, *stream]).standard_gamma(shape, DRAWS)
    return np.concatenate([[observed], draws])


def _weights(copies: Ints, patterns: Ints, start: int) -> Floats:
    """For patterns of one block: the number k of cases, then draws of Gamma(k), the sum of their Gamma(1) weights."""
    weights = np.ones((len(patterns), 1 + DRAWS))
    lone = np.count_nonzero(copies[patterns] == 1)
    if lone:
        weights[:lone, 1:] = _lone_weights(start)[patterns[:lone] - start]
    earlier_equals = patterns - np.searchsorted(copies, copies[patterns])
    for row in range(lone, len(patterns)):
        count = int(copies[patterns[row]])
        weights[row] = draw_count(count, count, _SHARED_STREAM, count, int(earlier_equals[row]))
    return weights


@lru_cache(maxsize=512)
def _widening(copies: int, case_count: int, *stream: int) -> Floats:
    """Factors that turn Gamma(k) weights into Gamma(k·a) / a, with a = (n − 2) / n for a stratum of n cases.

    Gamma(1) weights divide a mean's variance by n + 1 where n − 1 is unbiased, which shows with many small strata.
    """
    kept = max(case_count - 2, 1) / case_count
    random = np.random.default_rng([_SEED, _WIDENING_STREAM, *stream])
    return random.beta(copies * kept, copies * (1 - kept), DRAWS) / kept


# Cached, like draw_count, because the many tables of reviewer pairs ask for the same weights again and again.
@lru_cache(maxsize=MOST_PATTERNS // _BLOCK)
def _lone_weights(start: int) -> Floats:
    return np.random.default_rng([_SEED, _LONE_STREAM, start]).standard_exponential((_BLOCK, DRAWS))
