"""How well reviewers agree with each other on one claim."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from reviewapp.core.scale import Scale
from reviewapp.core.stats.codes import Ints, id_codes, label_codes, with_unknown
from reviewapp.core.stats.figure import Figure
from reviewapp.core.stats.many_raters import Ratings
from reviewapp.core.stats.rates import rate
from reviewapp.core.stats.two_raters import Table, cell_patterns


def reviewer_agreement(labels: pd.DataFrame, scale: Scale) -> dict[str, Any]:
    """`labels` has one row per item and reviewer, with the columns item, case, reviewer and value."""
    extended = with_unknown(scale)
    items, cases = id_codes(labels["item"]), id_codes(labels["case"])
    values = label_codes(labels["value"], extended.labels)
    reviewers, names = pd.factorize(labels["reviewer"].astype(str), sort=True)
    seats = items * len(names) + reviewers
    order = np.argsort(seats)
    if not np.diff(seats[order]).all():
        raise ValueError("a reviewer has two labels for one item")

    def ratings(rows: Ints, on: Scale) -> Ratings:
        return Ratings(items[rows], cases[rows], values[rows], on)

    def pairable(rows: Ints) -> Ints:
        return rows[np.bincount(items[rows])[items[rows]] > 1]

    is_unknown = values == len(scale.labels)
    usable = order[~is_unknown[order]]
    paired = pairable(usable)
    overlap = ratings(paired, scale)
    pairs = []
    for first, second in _shared_items(items[paired], reviewers[paired]):
        a, b = paired[first], paired[second]
        kappas = _pair_kappas(values[a], values[b], cases[a], scale)
        pairs.append({"a": names[reviewers[a[0]]], "b": names[reviewers[b[0]]], **kappas})
    return {
        "alpha": overlap.alpha(),
        "alpha_with_unknown": ratings(pairable(order), extended).alpha(),
        "fleiss": overlap.fleiss(),
        "ac1": (overlap if len(paired) == len(usable) else ratings(usable, Scale(scale.labels))).ac1(),
        "agreement": overlap.agreement(),
        "unknown_rate": rate(is_unknown, cases, "no labels yet"),
        "label_counts": dict(
            zip(scale.labels, np.bincount(values[usable], minlength=len(scale.labels)).tolist(), strict=True)
        ),
        "pairs": pairs,
    }


def _shared_items(items: Ints, reviewers: Ints) -> Iterator[tuple[Ints, Ints]]:
    """For each pair of reviewers in order, their rows on shared items. Rows come sorted by item and reviewer."""
    later_rows = np.bincount(items).cumsum()[items] - np.arange(len(items)) - 1
    # One reviewer at a time: all pairings at once would grow with the square of the ratings per item.
    for own in _positions_by_value(reviewers):
        partners = later_rows[own]
        first = np.repeat(own, partners)
        second = first + 1 + np.arange(len(first)) - np.repeat(partners.cumsum() - partners, partners)
        for shared in _positions_by_value(reviewers[second]):
            yield first[shared], second[shared]


def _positions_by_value(values: Ints) -> list[Ints]:
    # NumPy sorts narrow integers in linear time.
    order = np.argsort(values.astype(np.min_scalar_type(values.max(initial=0))), kind="stable")
    counts = np.bincount(values)
    return np.split(order, counts[counts > 0].cumsum())[:-1]


def _pair_kappas(first: Ints, second: Ints, cases: Ints, scale: Scale) -> dict[str, Figure]:
    # Kappa is symmetric but the draws are not, so the data decides who gets the rows, and the names do not.
    either_way = cell_patterns(first, second, cases, scale), cell_patterns(second, first, cases, scale)
    return Table(min(either_way, key=lambda cells: cells.contents), scale).kappas()
