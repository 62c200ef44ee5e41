"""Coefficients of a table of two raters' labels: Cohen's kappa and F1."""

from functools import lru_cache, partial
from typing import Self

import numpy as np

from reviewapp.core.scale import Scale
from reviewapp.core.stats.codes import Floats, Ints, id_codes
from reviewapp.core.stats.dirichlet import Terms, draw_pseudo_sums, draw_sums, summarise, summarise_share
from reviewapp.core.stats.distances import gaps, mismatches, total_distance
from reviewapp.core.stats.figure import ONE_LABEL, Figure
from reviewapp.core.stats.patterns import Patterns, find_patterns

NOTHING_TO_COMPARE = "no item has both labels"


def cell_patterns(first: Ints, second: Ints, cases: Ints, scale: Scale) -> Patterns:
    """Cases by the table cells that their items fall in."""
    return find_patterns(id_codes(cases), first * len(scale.labels) + second)


class Table:
    """A table's sums, as observed and as drawn."""

    def __init__(self, sums: Floats, n: int, scale: Scale) -> None:
        size = len(scale.labels)
        self._scale = scale
        self._n = n
        self._first, self._second = sums[:size], sums[size : 2 * size]
        self._both_pass, *self._observed_distances = sums[2 * size :]

    @classmethod
    def of(cls, cases: Patterns, scale: Scale, terms: Terms | None = None) -> Self:
        """Items of equal weight. The members of `cases` are cells, unless `terms` says what they add."""
        sums = draw_sums(cases, terms or partial(cell_terms, scale=scale), draw_pseudo_sums(cell_terms, scale))
        return cls(sums, cases.rows, scale)

    @np.errstate(invalid="ignore")
    def kappas(self) -> dict[str, Figure]:
        """`kappa`, and on an ordered scale `kappa_linear` and `kappa_quadratic`."""
        items = self._first.sum(axis=0)
        figures = {}
        for (name, distances), observed in zip(_weightings(self._scale).items(), self._observed_distances, strict=True):
            kappa = 1 - items * observed / total_distance(self._first, distances, self._second)
            figures[name] = summarise(kappa, self._n, ONE_LABEL if self._n else NOTHING_TO_COMPARE)
        return figures

    def agreement(self) -> Figure:
        items = self._first.sum(axis=0)
        return summarise_share(items - self._observed_distances[0], items, self._n, NOTHING_TO_COMPARE)

    def f1(self) -> Figure:
        passes = passing_labels(self._scale) @ (self._first + self._second)
        return summarise_share(2 * self._both_pass, passes, self._n, "nothing was passed")


def passing_labels(scale: Scale) -> np.ndarray:
    """Whether each label passes, by its code."""
    return np.array([label in scale.passing for label in scale.labels])


@lru_cache(maxsize=8)
def _weightings(scale: Scale) -> dict[str, Floats]:
    weighted = {} if scale.metric == "nominal" else {"kappa_linear": gaps(scale), "kappa_quadratic": gaps(scale) ** 2}
    return {"kappa": mismatches(scale), **weighted}


def cell_terms(cells: Ints, scale: Scale) -> Floats:
    first, second = np.divmod(cells, len(scale.labels))
    return item_terms(first, np.eye(len(scale.labels))[second], scale)


def item_terms(first: Ints, second: Floats, scale: Scale) -> Floats:
    """What items add to a table's sums. The second side gives each label's share, so it can be several people."""
    passing = passing_labels(scale)
    distances = [(weighting[first] * second).sum(axis=1) for weighting in _weightings(scale).values()]
    return np.column_stack([np.eye(len(scale.labels))[first], second, passing[first] * (second @ passing), *distances])
