"""How well reviewers agree with each other on one claim."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from reviewapp.core.scale import Scale
from reviewapp.core.stats.codes import MISSING, Ints, id_codes, label_codes, with_unknown
from reviewapp.core.stats.figure import Figure
from reviewapp.core.stats.many_raters import Ratings, label_patterns
from reviewapp.core.stats.patterns import find_patterns
from reviewapp.core.stats.rates import rate
from reviewapp.core.stats.strata import Sizes
from reviewapp.core.stats.two_raters import NOTHING_TO_COMPARE, Table, cell_patterns, item_terms

_NO_LABELS = "no labels yet"
# A crowd has thousands of pairs, each with too few items to say anything. The overall figures use everyone.
MOST_IN_PAIRS, MOST_PROFILES = 30, 100


def reviewer_agreement(labels: pd.DataFrame, scale: Scale) -> dict[str, Any]:
    """`labels` has one row per item and reviewer, with the columns item, case, reviewer and value."""
    extended = with_unknown(scale)
    items, cases = id_codes(labels["item"]), id_codes(labels["case"])
    values = label_codes(labels["value"], extended.labels)
    reviewers, names, order = _reviewers(labels, items)

    def ratings(rows: Ints, on: Scale) -> Ratings:
        return Ratings(items[rows], cases[rows], values[rows], on)

    is_unknown = values == len(scale.labels)
    usable = order[~is_unknown[order]]
    paired = _pairable(usable, items)
    overlap = ratings(paired, scale)
    pairs = []
    busy = paired[_among_busiest(reviewers[paired], MOST_IN_PAIRS)]
    for first, second in _shared_items(items[busy], reviewers[busy]):
        a, b = busy[first], busy[second]
        kappas = _pair_kappas(values[a], values[b], cases[a], scale)
        pairs.append({"a": names[reviewers[a[0]]], "b": names[reviewers[b[0]]], **kappas})
    return {
        "alpha": overlap.alpha(),
        "alpha_with_unknown": ratings(_pairable(order, items), extended).alpha(),
        "fleiss": overlap.fleiss(),
        "ac1": (overlap if len(paired) == len(usable) else ratings(usable, Scale(scale.labels))).ac1(),
        "agreement": overlap.agreement(),
        "unknown_rate": rate(is_unknown, cases, _NO_LABELS),
        "label_counts": dict(
            zip(scale.labels, np.bincount(values[usable], minlength=len(scale.labels)).tolist(), strict=True)
        ),
        "reviewer_count": len(names),
        "pairs": pairs,
    }


def weighted_agreement(labels: pd.DataFrame, scale: Scale, sizes: Sizes) -> dict[str, Figure]:
    """Agreement as it would be on all the traffic, from one draw's labels, which also have the column stratum.

    The items that got a second label must be a random part of their stratum.
    """
    items, values = id_codes(labels["item"]), label_codes(labels["value"], with_unknown(scale).labels)
    overlap = _pairable(np.arange(len(labels)), items)
    paired = _pairable(np.flatnonzero(values < len(scale.labels)), items)
    # An item lost to UNKNOWN takes its part of the stratum with it.
    before, after = (labels.iloc[rows].drop_duplicates("item")["stratum"].value_counts() for rows in (overlap, paired))
    gradable = {
        name: size * after.get(name, 0) / before[name] if before.get(name) else size for name, size in sizes.items()
    }
    draw = labels["stratum"].iloc[paired], gradable
    ratings = Ratings(items[paired], id_codes(labels["case"])[paired], values[paired], scale, draw)
    return {"alpha": ratings.alpha(), "fleiss": ratings.fleiss(), "agreement": ratings.agreement()}


def reviewer_profiles(labels: pd.DataFrame, scale: Scale, rulings: pd.DataFrame | None = None) -> list[dict[str, Any]]:
    """Each reviewer against the others and against `rulings`, which has the columns item and value."""
    size, label_names = len(scale.labels), with_unknown(scale).labels
    items, cases = id_codes(labels["item"]), id_codes(labels["case"])
    values = label_codes(labels["value"], label_names)
    reviewers, names, _ = _reviewers(labels, items)
    kind_of_item, counts = label_patterns(items, values, size + 1)
    kinds, counts = kind_of_item[items], counts[:, :size]
    has_partner = (values < size) & (counts.sum(axis=1) > 1)[kinds]
    ruled = np.full(len(labels), MISSING)
    if rulings is not None:
        ruled = label_codes(labels["item"].map(rulings.set_index("item")["value"]), label_names, MISSING)
    has_ruling = (values < size) & (ruled != MISSING) & (ruled < size)

    def profile(rows: Ints) -> dict[str, Any]:
        shared, judged = rows[has_partner[rows]], rows[has_ruling[rows]]
        return {
            "reviewer": names[reviewers[rows[0]]],
            "labels": len(rows),
            "unknown_rate": rate(values[rows] == size, cases[rows], _NO_LABELS),
            "with_others": _against_others(values[shared], kinds[shared], cases[shared], counts, scale),
            "with_rulings": {
                "agreement": rate(values[judged] == ruled[judged], cases[judged], NOTHING_TO_COMPARE),
                **Table.of(cell_patterns(values[judged], ruled[judged], cases[judged], scale), scale).kappas(),
            },
        }

    busy = _among_busiest(reviewers, MOST_PROFILES)
    return [profile(rows) for rows in _positions_by_value(reviewers) if busy[rows[0]]]


def _among_busiest(reviewers: Ints, most: int) -> np.ndarray:
    return np.isin(reviewers, np.argsort(-np.bincount(reviewers), kind="stable")[:most])


def _against_others(own: Ints, kinds: Ints, cases: Ints, counts: np.ndarray, scale: Scale) -> dict[str, Figure]:
    """Each item counts once, shared equally among the other labels on it. `counts` includes the reviewer's own."""
    size = len(scale.labels)

    def terms(members: Ints) -> np.ndarray:
        kind, label = np.divmod(members, size)
        others = counts[kind] - np.eye(size)[label]
        return item_terms(label, others / others.sum(axis=1, keepdims=True), scale)

    table = Table.of(find_patterns(id_codes(cases), kinds * size + own), scale, terms)
    if (counts.sum(axis=1)[kinds] == 2).all():
        return {"agreement": rate(counts[kinds, own] == 2, cases, NOTHING_TO_COMPARE), **table.kappas()}
    return {"agreement": table.agreement(), **table.kappas()}


def _reviewers(labels: pd.DataFrame, items: Ints) -> tuple[Ints, pd.Index, Ints]:
    """Each row's reviewer, their sorted names, and the rows in order of item and reviewer."""
    reviewers, names = pd.factorize(labels["reviewer"].astype(str), sort=True)
    seats = items * len(names) + reviewers
    order = np.argsort(seats)
    if not np.diff(seats[order]).all():
        raise ValueError("a reviewer has two labels for one item")
    return reviewers, names, order


def _pairable(rows: Ints, items: Ints) -> Ints:
    return rows[np.bincount(items[rows])[items[rows]] > 1]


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
    return Table.of(min(either_way, key=lambda cells: cells.contents), scale).kappas()
