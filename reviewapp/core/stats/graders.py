"""How well an automatic grader matches the human reference on one claim."""

from typing import Any

import numpy as np
import pandas as pd

from reviewapp.core.scale import ABSTAIN, ERROR, SKIPPED, Scale
from reviewapp.core.stats.codes import Ints, id_codes, label_codes, with_unknown
from reviewapp.core.stats.figure import Figure, undefined
from reviewapp.core.stats.rates import rate
from reviewapp.core.stats.two_raters import NOTHING_TO_COMPARE, Table, cell_patterns, passing_labels

_PASS_FAIL_FIGURES = ("precision", "recall", "f1", "false_accept", "false_reject")


def grader_quality(rows: pd.DataFrame, scale: Scale) -> dict[str, Any]:
    """`rows` has one row per subject, with the columns case, reference and outcome."""
    size = len(scale.labels)
    extended = with_unknown(scale)
    outcome_names = (*extended.labels, ABSTAIN, ERROR, SKIPPED)
    cases = id_codes(rows["case"])
    references = label_codes(rows["reference"], extended.labels)
    outcomes = label_codes(rows["outcome"], outcome_names)

    attempted = outcomes != outcome_names.index(SKIPPED)
    answered = outcomes < len(extended.labels)
    compared = (references < size) & (outcomes < size)
    human, grader, compared_cases = references[compared], outcomes[compared], cases[compared]
    table = Table(cell_patterns(human, grader, compared_cases, scale), scale)
    answered_cells = cell_patterns(references[answered], outcomes[answered], cases[answered], extended)
    confusion = np.bincount(human * size + grader, minlength=size * size).reshape(size, size)
    return {
        **table.kappas(),
        "kappa_with_unknown": Table(answered_cells, extended).kappas()["kappa"],
        "accuracy": rate(human == grader, compared_cases, NOTHING_TO_COMPARE),
        **_pass_fail_figures(human, grader, compared_cases, table, scale),
        "coverage": rate(outcomes[attempted] < size, cases[attempted], "the grader ran on no reviewed item"),
        "confusion": {"labels": list(scale.labels), "rows": confusion.tolist()},
    }


def _pass_fail_figures(human: Ints, grader: Ints, cases: Ints, table: Table, scale: Scale) -> dict[str, Figure]:
    if not scale.passing or not len(human):
        why = NOTHING_TO_COMPARE if scale.passing else "no label counts as passing"
        return {name: undefined(why) for name in _PASS_FAIL_FIGURES}
    passing = passing_labels(scale)
    good, accepted = passing[human], passing[grader]
    return {
        "precision": rate(good[accepted], cases[accepted], "the grader passed nothing"),
        "recall": rate(accepted[good], cases[good], "reviewers passed nothing"),
        "f1": table.f1(),
        "false_accept": rate(accepted[~good], cases[~good], "reviewers failed nothing"),
        "false_reject": rate(~accepted[good], cases[good], "reviewers passed nothing"),
    }
