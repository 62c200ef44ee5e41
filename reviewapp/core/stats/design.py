"""Sums and rates for the traffic, from a stratified draw of it.

Each stratum is drawn as any table is, scaled to its size, and added to the others. A case keeps one weight across
strata. The sizes vary too, as counts do, so an interval is about what produced the traffic, as Wilson's is.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from reviewapp.core.scale import Scale
from reviewapp.core.stats.codes import MISSING, Bools, Floats, Ints, id_codes, outcome_codes
from reviewapp.core.stats.dirichlet import (
    DRAWS,
    STRATUM_PSEUDO_STREAM,
    STRATUM_STREAM,
    Terms,
    draw_count,
    draw_sums,
    summarise_share,
)
from reviewapp.core.stats.figure import Figure, undefined
from reviewapp.core.stats.patterns import Patterns, find_patterns
from reviewapp.core.stats.rates import rate
from reviewapp.core.stats.strata import Sizes, Traffic, find_strata

_SHARE_STEPS = 16  # Shares of pseudo-items are rounded up to sixteenths, so that their draws can be cached.
_MOST_PSEUDO_KINDS = 64


class Design:
    """Rows with one code each in `labels`, MISSING where unresolved. The attributes cover the resolved rows.

    A row's cell is its label and, where `scale` is given, its grader's outcome.
    """

    def __init__(
        self,
        rows: pd.DataFrame,
        labels: Ints,
        sizes: Sizes | None,
        scale: Scale | None = None,
        traffic: Traffic | None = None,
    ) -> None:
        resolved = labels != MISSING
        outcomes = outcome_codes(rows, scale) if scale else np.zeros_like(labels)
        self.strata = find_strata(rows, resolved, outcomes, scale or Scale(), sizes, traffic)
        self.cases, self.labels, self.outcomes = id_codes(rows["case"])[resolved], labels[resolved], outcomes[resolved]
        self.weighted = len(self.strata.sizes) > 1
        self._cell_shape = int(self.labels.max(initial=0)) + 1, self.strata.possible.shape[1]

    def checked(self, figure: Figure) -> Figure:
        """The figure, unless a stratum has no labels."""
        return undefined(self.strata.withheld, figure["n"]) if self.strata.withheld else figure

    def weighted_counts(self, kinds: Ints, kind_count: int) -> Floats:
        """How much traffic the rows of each kind stand for. Counting first keeps row order out of the rounding."""
        stratum_count = len(self.strata.sizes)
        cells = (self.strata.of_row * kind_count + kinds)[kinds != MISSING]
        return self._row_weights @ np.bincount(cells, minlength=stratum_count * kind_count).reshape(stratum_count, -1)

    def sums(self, kind_of: Ints, terms: Terms, pseudo: Floats) -> Floats:
        """Sums as observed and as drawn, scaled to the number of rows.

        `kind_of[label, outcome]` is a cell's kind, or MISSING if it adds nothing. `terms(kinds)` is what each kind
        adds to each sum. `pseudo` is the pseudo-items of each kind, alike in all strata or a row for each.
        """
        kind_of = np.broadcast_to(kind_of, (len(kind_of), self._cell_shape[1]))
        shapes = self._spread(pseudo * self._may_hold(kind_of, pseudo.shape[-1]))

        def with_count(kinds: Ints) -> Floats:
            added = terms(np.maximum(kinds, 0)) * (kinds != MISSING)[:, None]
            return np.column_stack([np.ones(len(kinds)), added])

        def member_terms(members: Ints) -> Floats:
            return with_count(kind_of[np.unravel_index(members % np.prod(self._cell_shape), self._cell_shape)])

        # One or two strata each keep all their pseudo-items, which is allowance enough for few cases.
        total, many = np.zeros((1, 1)), len(shapes) > 2
        for stratum, cases in enumerate(self._cases_by_stratum):
            kinds, weights = _draw_pseudo_items(shapes[stratum], stratum)
            sums = draw_sums(cases, member_terms, with_count(kinds).T @ weights, stratum if many else None)
            total = total + sums[1:] * (self._drawn_sizes[stratum] / np.maximum(sums[0], np.finfo(float).tiny))
        return total

    def _may_hold(self, kind_of: Ints, kind_count: int) -> Bools:
        """By stratum and kind. A kind that no cell has exists only as a pseudo-item, and suits any stratum."""
        has_outcome = np.zeros((kind_of.shape[1], kind_count + 1), dtype=bool)
        has_outcome[np.arange(kind_of.shape[1]), kind_of] = True
        return (self.strata.possible @ has_outcome | ~has_outcome.any(axis=0))[:, :kind_count]

    @np.errstate(invalid="ignore", divide="ignore")
    def _spread(self, pseudo: Floats) -> Floats:
        """A kind gets two strata's worth of pseudo-items at most, placed where an unseen item would matter most.

        A full set in each of many strata would add up, and pull every rare rate upwards.
        """
        influence = (self.strata.sizes * self._row_weights)[:, None] * (pseudo > 0)
        total = influence.sum(axis=0)
        shares = np.fmin(influence / np.minimum(total / 2, total - influence.max(axis=0)), 1)
        return pseudo * np.ceil(shares * _SHARE_STEPS) / _SHARE_STEPS

    @cached_property
    def _row_weights(self) -> Floats:
        return self.strata.sizes / np.maximum(np.bincount(self.strata.of_row, minlength=1), 1)

    @cached_property
    def _cases_by_stratum(self) -> list[Patterns]:
        shape = len(self.strata.sizes), *self._cell_shape
        members = np.ravel_multi_index((self.strata.of_row, self.labels, self.outcomes), shape)
        cases = find_patterns(id_codes(self.cases), members).pooled()
        stratum_of_entry = cases.member // np.prod(self._cell_shape)
        return [cases.only(stratum_of_entry == stratum) for stratum in range(shape[0])]

    @cached_property
    def _drawn_sizes(self) -> Floats:
        case_counts = self.strata.sizes / max(self._cases_by_stratum[0].mean_size, 1)
        sizes = np.array([draw_count(count, count, STRATUM_STREAM, part) for part, count in enumerate(case_counts)])
        return sizes * (len(self.labels) / max(case_counts.sum(), 1))


class Tally:
    """A design's cells sorted into a few kinds, with half a pseudo-item each."""

    def __init__(self, design: Design, kind_of: Ints, kind_count: int) -> None:
        self._design, self._kind_of, self._kind_count = design, kind_of, kind_count
        self._kinds = kind_of[design.labels, design.outcomes if kind_of.shape[1] > 1 else 0]

    @cached_property
    def totals(self) -> Floats:
        """One row per kind, as observed and as drawn."""
        one_hot = np.eye(self._kind_count)
        return self._design.sums(self._kind_of, lambda kinds: one_hot[kinds], np.full(self._kind_count, 0.5))

    def rate(self, hits: Sequence[int], misses: Sequence[int], why_empty: str) -> Figure:
        """The share of the kinds `hits`, among those and the kinds `misses`."""
        marks = np.full(self._kind_count + 1, MISSING, dtype=np.int8)
        marks[list(hits)], marks[list(misses)] = 1, 0
        marked = marks[self._kinds]
        among = marked != MISSING
        if not self._design.weighted:
            return self._design.checked(rate(marked[among], self._design.cases[among], why_empty))
        part, rest = self.totals[list(hits)].sum(axis=0), self.totals[list(misses)].sum(axis=0)
        return summarise_share(part, part + rest, int(among.sum()), why_empty)


def _draw_pseudo_items(shapes: Floats, stratum: int) -> tuple[Ints, Floats]:
    """The kinds that get pseudo-items, and their weights."""
    kinds = np.flatnonzero(shapes)
    amounts = shapes[kinds]
    if len(kinds) > _MOST_PSEUDO_KINDS:
        # A long scale has thousands of cells. An even pick of them carries the same total.
        amounts = np.full(_MOST_PSEUDO_KINDS, amounts.sum() / _MOST_PSEUDO_KINDS)
        kinds = np.searchsorted(shapes.cumsum(), amounts.cumsum() - amounts / 2)
    weights = [draw_count(0, amount, STRATUM_PSEUDO_STREAM, stratum, place) for place, amount in enumerate(amounts)]
    return kinds, np.array(weights).reshape(len(kinds), 1 + DRAWS)
