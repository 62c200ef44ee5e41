"""A scoring judge's errors at each threshold. A score at or above the threshold passes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from reviewapp.core.scale import Scale
from reviewapp.core.stats.codes import MISSING, NEITHER, Floats, reference_codes, sides, with_unknown
from reviewapp.core.stats.design import Design
from reviewapp.core.stats.dirichlet import summarise, summarise_share
from reviewapp.core.stats.figure import NO_PASS_LINE, undefined
from reviewapp.core.stats.graders import NO_FAILS, NO_PASSES
from reviewapp.core.stats.strata import Sizes

MOST_THRESHOLDS = 50


def threshold_curve(
    rows: pd.DataFrame, scale: Scale, sizes: Sizes | None = None, include: Sequence[float] = ()
) -> dict[str, Any]:
    """`rows` has the columns case, reference, score (missing where there is none) and, with `sizes`, stratum.

    The thresholds are scores that occur, and those in `include`, such as the one in use.
    """
    references, scores = reference_codes(rows, scale), rows["score"].to_numpy(dtype=float, na_value=np.nan)
    side = sides(with_unknown(scale).labels, scale)[references]
    resolved = references != MISSING
    scored = resolved & (side != NEITHER) & ~np.isnan(scores)
    if not scored.any():
        return {"auc": undefined("no item has a score and a label" if scale.passing else NO_PASS_LINE), "points": []}
    distinct, ranks = np.unique(scores[scored], return_inverse=True)
    places = np.linspace(0, len(distinct) - 1, min(MOST_THRESHOLDS, len(distinct))).round().astype(np.intp)
    thresholds = np.union1d(distinct[places], include)

    # A row's kind is its side and the number of thresholds that it clears.
    bins = len(thresholds) + 1
    kinds = np.where(scored, side * bins + np.searchsorted(thresholds, scores, side="right"), 2 * bins)
    design = Design(rows, np.where(resolved, kinds, MISSING), sizes)
    if design.strata.withheld:
        return {"auc": undefined(design.strata.withheld, len(ranks)), "points": []}
    # Pseudo-items below and above all scores give the table at each threshold half an item per cell.
    pseudo = np.zeros((2, bins))
    pseudo[:, [0, -1]] = 0.5
    one_hot, kind_of = np.eye(2 * bins), np.append(np.arange(2 * bins), MISSING)[:, None]
    good, bad = np.split(design.sums(kind_of, lambda kinds: one_hot[kinds], pseudo.ravel()), 2)
    good_count, bad_count = np.bincount(side[scored], minlength=2).tolist()
    good_below, bad_above = good.cumsum(axis=0), bad[::-1].cumsum(axis=0)[::-1]
    points = [
        {
            "threshold": threshold,
            "false_accept": summarise_share(bad_above[place + 1], bad_above[0], bad_count, NO_FAILS),
            "false_reject": summarise_share(good_below[place], good_below[-1], good_count, NO_PASSES),
        }
        for place, threshold in enumerate(thresholds.tolist())
    ]

    # The draws know only the bins, so they are moved by what binning costs the estimate.
    exact_kinds = np.full(len(rows), MISSING)
    exact_kinds[scored] = side[scored] * len(distinct) + ranks
    exact = _auc(*design.weighted_counts(exact_kinds[resolved], 2 * len(distinct)).reshape(2, -1))
    binned = _auc(good, bad)
    auc = summarise(np.clip(binned - binned[0] + exact, 0, 1), len(ranks), NO_PASSES if bad_count else NO_FAILS)
    return {"auc": auc, "points": points}


@np.errstate(invalid="ignore")
def _auc(good: Floats, bad: Floats) -> Floats:
    """The chance that a good item outscores a bad one, from their counts by rising score. A tie counts half."""
    return (good * (bad.cumsum(axis=0) - bad / 2)).sum(axis=0) / (good.sum(axis=0) * bad.sum(axis=0))
