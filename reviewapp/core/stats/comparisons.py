"""The difference between two systems' pass rates: the first minus the second."""

import math
from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from scipy.special import bdtr, ndtri, stdtrit

from reviewapp.core.scale import Scale
from reviewapp.core.stats.codes import (
    MISSING,
    NEITHER,
    PASSING,
    Floats,
    id_codes,
    label_codes,
    outcome_codes,
    outcome_names,
    reference_codes,
    sides,
    with_unknown,
)
from reviewapp.core.stats.design import Design
from reviewapp.core.stats.dirichlet import summarise
from reviewapp.core.stats.figure import NO_PASS_LINE, Figure, defined, undefined
from reviewapp.core.stats.strata import Sizes, Traffic

T = TypeVar("T")


def paired_difference(rows: pd.DataFrame, scale: Scale, first: str, second: str) -> dict[str, Any]:
    """On the cases where both have a label. `rows` has the columns case, system and outcome, and equal weights.

    Several rows of one system in a case are averaged, and then there is no McNemar test.
    """
    rows = rows[rows["system"].isin([first, second])]
    side = sides(outcome_names(scale), scale)[outcome_codes(rows, scale)]
    cases = id_codes(rows["case"])
    slots, slot_count = 2 * cases + label_codes(rows["system"], (first, second)), 2 * (cases.max(initial=0) + 1)
    tries, passes = (
        np.bincount(slots[counted], minlength=slot_count).reshape(-1, 2)
        for counted in (side != NEITHER, side == PASSING)
    )
    shared = tries.all(axis=1)
    means = passes[shared] / tries[shared]
    differences = np.sort(means[:, 0] - means[:, 1])
    wins, losses = int(np.count_nonzero(differences > 0)), int(np.count_nonzero(differences < 0))
    repeats = bool((tries[shared] > 1).any())
    if shared.any():
        difference = _mean_difference(differences, repeats=repeats)
    else:
        difference = undefined("no case has a verdict for both systems" if scale.passing else NO_PASS_LINE)
    testable = shared.any() and not repeats
    return {
        "difference": difference,
        "first_better": wins,
        "second_better": losses,
        "mcnemar_p": min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5))) if testable else None,
    }


def _mean_difference(differences: Floats, *, repeats: bool) -> Figure:
    n, mean = len(differences), differences.mean()
    if repeats and not math.isclose(differences[0], differences[-1]):
        centre, margin = mean, stdtrit(n - 1, 0.975) * differences.std(ddof=1) / math.sqrt(n)
    else:
        # Bonett–Price is the normal interval after adding one case that each system wins.
        padded = np.append(differences, [1, -1])
        centre, margin = padded.mean(), ndtri(0.975) * padded.std() / math.sqrt(n + 2)
    return defined(mean, max(centre - margin, -1), min(centre + margin, 1), n)


@np.errstate(invalid="ignore")
def corrected_difference(
    rows: pd.DataFrame,
    scale: Scale,
    first: str,
    second: str,
    sizes: Mapping[str, Sizes] | None = None,
    traffic: Mapping[str, Traffic] | None = None,
) -> Figure:
    """The difference of two `corrected_pass_rate`s from one draw. Candidates of one case move together.

    `rows` also has the column system, and `sizes` and `traffic` are keyed by system.
    """
    if not scale.passing:
        return undefined(NO_PASS_LINE)
    systems = first, second
    rows = rows[rows["system"].isin(systems)]

    def by_system_and_stratum(values: Mapping[str, Mapping[str, T]]) -> dict[str, T]:
        return {f"{name} / {stratum}": value for name in systems for stratum, value in values.get(name, {}).items()}

    if sizes is not None:
        rows = rows.assign(stratum=rows["system"].astype(str) + " / " + rows["stratum"].astype(str))
    references, side = reference_codes(rows, scale), sides(with_unknown(scale).labels, scale)
    labels = np.where(references == MISSING, MISSING, label_codes(rows["system"], systems) * len(side) + references)
    design = Design(
        rows,
        labels,
        None if sizes is None else by_system_and_stratum(sizes),
        scale if traffic else None,
        by_system_and_stratum(traffic or {}),
    )
    kind_of = np.where(side == NEITHER, MISSING, [side, side + 2]).reshape(-1, 1)
    holds_system = np.zeros((len(design.strata.sizes), 2))
    holds_system[design.strata.of_row, design.labels // len(side)] = 1
    totals = design.sums(kind_of, lambda kinds: np.eye(4)[kinds], holds_system.repeat(2, axis=1) / 2).reshape(2, 2, -1)
    rates = totals[:, PASSING] / totals.sum(axis=1)
    n = int(np.count_nonzero(kind_of[design.labels] != MISSING))
    return design.checked(summarise(rates[0] - rates[1], n, "one of the systems has no human reference"))
