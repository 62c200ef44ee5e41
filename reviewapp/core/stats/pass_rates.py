"""The share of the traffic that people would pass."""

from typing import Any

import numpy as np
import pandas as pd

from reviewapp.core.scale import Scale
from reviewapp.core.stats.codes import FAILING, MISSING, NEITHER, PASSING, Ints, reference_codes, sides, with_unknown
from reviewapp.core.stats.design import Design, Tally
from reviewapp.core.stats.dirichlet import VERDICT_STREAM, draw_count, summarise
from reviewapp.core.stats.figure import NO_PASS_LINE, Figure, undefined
from reviewapp.core.stats.graders import NO_FAILS, NO_PASSES, verdict_tally
from reviewapp.core.stats.strata import Sizes, Traffic

NO_REFERENCE = "no item has a human reference"
_ASSUMPTION = "the grader errs as often on this traffic as on the labelled items"


def corrected_pass_rate(
    rows: pd.DataFrame, scale: Scale, sizes: Sizes | None = None, traffic: Traffic | None = None
) -> dict[str, Any]:
    """`rows` has the columns case and reference; with `sizes` also stratum, and with `traffic` also outcome.

    UNKNOWN and unresolved rows are outside `pass_rate`. `if_all_fail` and `if_all_pass` count them either way.
    """
    references = reference_codes(rows, scale)
    side = sides(with_unknown(scale).labels, scale)
    unresolved = int(np.count_nonzero(references == MISSING))
    graded = scale if traffic else None
    resolved = Design(rows, references, sizes, graded, traffic)
    as_unknown = np.where(references == MISSING, len(scale.labels), references)
    reached = Design(rows, as_unknown, sizes, graded, traffic) if unresolved else resolved

    def share(design: Design, kind_of: Ints) -> Figure:
        return Tally(design, kind_of[:, None], 2).rate([0], [1], NO_REFERENCE)

    def pass_rate(design: Design, unknown_as: int) -> Figure:
        return share(design, np.where(side == NEITHER, unknown_as, side)) if scale.passing else undefined(NO_PASS_LINE)

    estimate = pass_rate(resolved, MISSING)
    in_doubt = (as_unknown == len(scale.labels)).any()
    return {
        "pass_rate": estimate,
        "if_all_fail": pass_rate(reached, FAILING) if in_doubt else estimate,
        "if_all_pass": pass_rate(reached, PASSING) if in_doubt else estimate,
        "unknown_rate": share(resolved, (np.arange(len(side)) < len(scale.labels)).astype(np.intp)),
        "unresolved": unresolved,
    }


def projected_pass_rate(
    rows: pd.DataFrame,
    scale: Scale,
    passed: int,
    failed: int,
    sizes: Sizes | None = None,
    traffic: Traffic | None = None,
) -> dict[str, Any]:
    """Rogan–Gladen, for unlabelled traffic of which the grader `passed` and `failed` so many.

    The other arguments measure its error rates, as in `grader_quality`.
    """
    design = Design(rows, reference_codes(rows, scale), sizes, scale, traffic)
    figure = _rogan_gladen(design, scale, passed, failed) if scale.passing else undefined(NO_PASS_LINE)
    return {"projection": design.checked(figure), "assumes": _ASSUMPTION}


@np.errstate(invalid="ignore", divide="ignore")
def _rogan_gladen(design: Design, scale: Scale, passed: int, failed: int) -> Figure:
    n = int(np.count_nonzero(np.maximum(design.labels, design.outcomes) < len(scale.labels)))
    true_accepts, false_rejects, false_accepts, true_rejects = verdict_tally(design, scale).totals
    false_accept = false_accepts / (false_accepts + true_rejects)
    recall = true_accepts / (true_accepts + false_rejects)
    separation = summarise(recall - false_accept, n, NO_FAILS if np.isnan(false_accept[0]) else NO_PASSES)
    if separation["low"] is None or separation["high"] is None:
        return separation
    if separation["low"] <= 0 <= separation["high"]:
        return undefined("the grader is not shown to tell passes from failures", n)
    passes, fails = (
        draw_count(count, count + 0.5, VERDICT_STREAM, side) for side, count in enumerate((passed, failed))
    )
    projection = (passes / (passes + fails) - false_accept) / (recall - false_accept)
    return summarise(np.clip(projection, 0, 1), n, "the grader gave no verdict on this traffic")
