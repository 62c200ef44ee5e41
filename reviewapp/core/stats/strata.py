"""Which part of the traffic each labelled row stands for."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reviewapp.core.scale import Scale
from reviewapp.core.stats.codes import Bools, Floats, Ints, label_codes, outcome_names, sides
from reviewapp.core.text import listed

Sizes = Mapping[str, float]  # How many subjects of the traffic each stratum holds.
Traffic = Mapping[str, Mapping[str, int]]  # The same, split by one grader's outcome.


@dataclass(frozen=True)
class Strata:
    """Strata as the estimates use them. A single one means that all rows weigh the same."""

    of_row: Ints
    sizes: Floats
    possible: Bools  # By stratum and outcome: whether the traffic may hold any.
    withheld: str = ""  # Why the rows cannot stand for the traffic.


def find_strata(
    rows: pd.DataFrame, resolved: Bools, outcomes: Ints, scale: Scale, sizes: Sizes | None, traffic: Traffic | None
) -> Strata:
    """`rows` are all that reviewers have reached. The result covers the resolved ones."""
    outcome_count, row_count = len(outcome_names(scale)), np.count_nonzero(resolved)

    def unweighted(withheld: str = "") -> Strata:
        possible = np.ones((1, outcome_count), dtype=bool)
        return Strata(np.zeros(row_count, dtype=np.intp), np.array([row_count], dtype=float), possible, withheld)

    if sizes is None:
        return unweighted()
    names = sorted(name for name, size in sizes.items() if size)
    drawn = label_codes(rows["stratum"], names)
    totals, reached = np.array([sizes[name] for name in names], dtype=float), np.bincount(drawn, minlength=len(names))
    if (reached > totals).any():
        raise ValueError(f"stratum {names[np.argmax(reached > totals)]!r} has more rows than its size")
    if (reached == totals).all():
        return unweighted()
    cells = drawn[resolved] * outcome_count + outcomes[resolved]
    labelled = np.bincount(cells, minlength=len(names) * outcome_count).reshape(-1, outcome_count)
    if empty := [f"“{name}”" for name, counts in zip(names, labelled, strict=True) if not counts.any()]:
        return unweighted(f"no labels yet in the {'stratum' if len(empty) == 1 else 'strata'} {listed(empty)}")

    parts = [
        (stratum, *part)
        for stratum, name in enumerate(names)
        for part in _split(totals[stratum], labelled[stratum], (traffic or {}).get(name, {}), scale)
    ]
    part_of_cell = np.zeros_like(labelled)
    for part, (stratum, _, possible) in enumerate(parts):
        part_of_cell[stratum, possible] = part
    _, part_sizes, part_outcomes = map(np.array, zip(*parts, strict=True))
    return Strata(part_of_cell.ravel()[cells], part_sizes, part_outcomes)


def _split(size: float, labelled: Ints, known: Mapping[str, int], scale: Scale) -> list[tuple[float, Bools]]:
    """A stratum's passing, failing and other verdicts, each with its size and outcomes: post-stratification."""
    names = outcome_names(scale)
    counts = np.array([known.get(name, 0) for name in names])
    if counts.sum() != size or (labelled > counts).any():
        # A grader that saw only part of the stratum, perhaps the labelled part, says nothing about the rest.
        return [(size, np.ones(len(names), dtype=bool))]
    side = sides(names, scale)
    has_labels = np.bincount(side, labelled) > 0
    # A side without labels has nobody to stand for it, so it stays with the largest side that has.
    side = np.where(has_labels[side], side, np.argmax(np.bincount(side, counts) * has_labels))
    return [(float(counts[side == part].sum()), (side == part) & (counts > 0)) for part in np.unique(side)]
