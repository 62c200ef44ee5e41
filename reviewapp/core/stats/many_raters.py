"""Coefficients of items with any number of ratings: Krippendorff's alpha, Fleiss' kappa and Gwet's AC1."""

import numpy as np
import pandas as pd

from reviewapp.core.scale import Scale
from reviewapp.core.stats.codes import Floats, Ints, id_codes
from reviewapp.core.stats.design import Design
from reviewapp.core.stats.dirichlet import draw_pseudo_sums, draw_sums, pseudo_cells, summarise
from reviewapp.core.stats.distances import gaps, mismatches, total_distance
from reviewapp.core.stats.figure import ONE_LABEL, Figure, undefined
from reviewapp.core.stats.patterns import find_patterns
from reviewapp.core.stats.rates import rate
from reviewapp.core.stats.strata import Sizes

_NO_OVERLAP = "no item has two labels"


class Ratings:
    """The sums over rated items, as observed and as drawn. The arguments have one entry per rating.

    Items rated once count towards the label shares. AC1 wants that; leave them out for the other coefficients.
    `draw` weights the items by each rating's stratum and the strata's sizes.
    """

    def __init__(
        self, items: Ints, cases: Ints, labels: Ints, scale: Scale, draw: tuple[pd.Series, Sizes] | None = None
    ) -> None:
        size = len(scale.labels)
        items = id_codes(items)
        kind_of_item, counts = label_patterns(items, labels, size)
        one_rating = np.empty_like(kind_of_item)
        one_rating[items] = np.arange(len(items))
        case_of_item = cases[one_rating]
        design = None
        if draw:
            rows = pd.DataFrame({"case": case_of_item, "stratum": draw[0].to_numpy()[one_rating]})
            design = Design(rows, kind_of_item, draw[1])
        if design and design.weighted:
            sums = _weighted_sums(design, counts, scale)
        else:
            sums = draw_sums(
                find_patterns(id_codes(case_of_item), kind_of_item),
                lambda kind: _item_terms(counts[kind], scale),
                draw_pseudo_sums(_cell_terms, scale),
            )
        self._scale, self._design = scale, design
        self._counts, self._kind_of_item, self._case_of_item = counts, kind_of_item, case_of_item
        self._pairable, self._agreeing = sums[:2]
        self._shares, self._label_totals, self._clashes = np.split(sums[2:], [size, 2 * size])
        self._n = int(np.count_nonzero((counts.sum(axis=1) > 1)[kind_of_item]))

    @np.errstate(invalid="ignore")
    def alpha(self) -> Figure:
        totals = self._label_totals
        ratings = totals.sum(axis=0)
        if self._scale.metric == "ordinal":
            mid_ranks = totals.cumsum(axis=0) - totals / 2
            label_pairs = zip(*np.triu_indices(len(totals), 1), self._clashes, strict=True)
            observed = 2 * sum(clashes * (mid_ranks[low] - mid_ranks[high]) ** 2 for low, high, clashes in label_pairs)
            # The squared gaps of all pairings add up to twice the count times the squared gaps from the mean.
            expected = 2 * ratings * (totals * (mid_ranks - ratings / 2) ** 2).sum(axis=0)
        else:
            observed = self._clashes[0]
            expected = total_distance(totals, _fixed_distances(self._scale), totals)
        ratings[0] -= 1  # The small-sample correction belongs to the estimate; a draw is a whole population.
        return self._figure(1 - ratings * observed / expected)

    def fleiss(self) -> Figure:
        return self._beyond_chance(self._chance_of_match())

    @np.errstate(invalid="ignore")
    def ac1(self) -> Figure:
        return self._beyond_chance((1 - self._chance_of_match()) / (len(self._scale.labels) - 1))

    def agreement(self) -> Figure:
        if not self._design and (self._counts.sum(axis=1) == 2).all():
            # Each item agrees or does not, which makes this a plain proportion.
            return rate((self._counts.max(axis=1) == 2)[self._kind_of_item], self._case_of_item, _NO_OVERLAP)
        return self._figure(self._mean_agreement())

    @np.errstate(invalid="ignore")
    def _mean_agreement(self) -> Floats:
        return self._agreeing / self._pairable

    @np.errstate(invalid="ignore")
    def _chance_of_match(self) -> Floats:
        return ((self._shares / self._shares.sum(axis=0)) ** 2).sum(axis=0)

    @np.errstate(invalid="ignore")
    def _beyond_chance(self, chance: Floats) -> Figure:
        return self._figure((self._mean_agreement() - chance) / (1 - chance))

    def _figure(self, values: Floats) -> Figure:
        figure = summarise(values, self._n, ONE_LABEL) if self._n else undefined(_NO_OVERLAP)
        return self._design.checked(figure) if self._design and self._n else figure


def label_patterns(items: Ints, labels: Ints, size: int) -> tuple[Ints, np.ndarray]:
    """Each item's kind, and how often an item of each kind got each label."""
    kinds = find_patterns(items, labels)
    counts = np.zeros((len(kinds.copies), size), dtype=np.int32)
    counts[kinds.pattern, kinds.member] = kinds.count
    return kinds.of_group, counts


def _weighted_sums(design: Design, counts: np.ndarray, scale: Scale) -> Floats:
    size = len(scale.labels)
    with_cells = np.vstack([counts, _cell_counts(np.arange(size * size), scale)])
    pseudo = np.append(np.zeros(len(counts)), pseudo_cells(size))
    return design.sums(np.arange(len(counts))[:, None], lambda kind: _item_terms(with_cells[kind], scale), pseudo)


def _fixed_distances(scale: Scale) -> Floats:
    return mismatches(scale) if scale.metric == "nominal" else gaps(scale) ** 2


def _item_terms(label_counts: np.ndarray, scale: Scale) -> Floats:
    counts = label_counts.astype(float)
    ratings = counts.sum(axis=1, keepdims=True)
    partners = np.maximum(ratings - 1, 1)
    agreeing = (counts * (counts - 1)).sum(axis=1, keepdims=True) / (ratings * partners)
    if scale.metric == "ordinal":
        # Ordinal distances move with each draw's label totals, so every pair of labels needs its own sum.
        low, high = np.triu_indices(len(scale.labels), 1)
        clashes = counts[:, low] * counts[:, high]
    else:
        clashes = total_distance(counts.T, _fixed_distances(scale), counts.T)[:, None]
    return np.hstack([ratings > 1, agreeing, counts / ratings, counts, clashes / partners])


def _cell_terms(cells: Ints, scale: Scale) -> Floats:
    return _item_terms(_cell_counts(cells, scale), scale)


def _cell_counts(cells: Ints, scale: Scale) -> Floats:
    first, second = np.divmod(cells, len(scale.labels))
    one_hot = np.eye(len(scale.labels))
    return one_hot[first] + one_hot[second]
