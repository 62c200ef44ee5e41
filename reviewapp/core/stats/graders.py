"""How well an automatic grader matches the human reference on one claim."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from reviewapp.core.scale import SKIPPED, Scale
from reviewapp.core.stats.codes import MISSING, NEITHER, Ints, outcome_names, reference_codes, sides, with_unknown
from reviewapp.core.stats.design import Design, Tally
from reviewapp.core.stats.dirichlet import pseudo_cells
from reviewapp.core.stats.figure import NO_PASS_LINE, Figure, undefined
from reviewapp.core.stats.strata import Sizes, Traffic
from reviewapp.core.stats.two_raters import NOTHING_TO_COMPARE, Table, cell_patterns, cell_terms

TRUE_ACCEPT, FALSE_REJECT, FALSE_ACCEPT, TRUE_REJECT = range(4)
NO_FAILS, NO_PASSES = "reviewers failed nothing", "reviewers passed nothing"
_PASS_FAIL_FIGURES = ("precision", "recall", "f1", "false_accept", "false_reject")


def grader_quality(
    rows: pd.DataFrame, scale: Scale, sizes: Sizes | None = None, traffic: Traffic | None = None
) -> dict[str, Any]:
    """`rows` has one row per subject, with the columns case, reference and outcome. Unresolved rows are left out.

    With `sizes` it also has stratum, and the figures are weighted to describe the traffic. `traffic` adds this
    grader's outcomes on all of each stratum, which narrows them.
    """
    design = Design(rows, reference_codes(rows, scale), sizes, scale, traffic)
    size = len(scale.labels)
    cell_of = _cells(scale, size)
    cells = cell_of[design.labels, design.outcomes]
    counts = np.bincount(cells[cells != MISSING], minlength=size * size).reshape(size, size)
    table = _table(design, cell_of, scale)
    mismatches = np.where(cell_of == MISSING, MISSING, cell_of // size != cell_of % size)
    lacks_label = [MISSING if name == SKIPPED else name not in scale.labels for name in outcome_names(scale)]
    coverage = Tally(design, np.tile(lacks_label, (size + 1, 1)), 2)
    figures = {
        **table.kappas(),
        "kappa_with_unknown": _table(design, _cells(scale, size + 1), with_unknown(scale)).kappas()["kappa"],
        "accuracy": Tally(design, mismatches, 2).rate([0], [1], NOTHING_TO_COMPARE),
        **_pass_fail_figures(design, table, scale, compared=counts.any()),
        "coverage": coverage.rate([0], [1], "the grader ran on no reviewed item"),
    }
    confusion: dict[str, Any] = {"labels": list(scale.labels), "rows": counts.tolist()}
    if sizes is not None:
        weighted = design.weighted_counts(cells, size * size).reshape(size, size)
        usable = counts.any() and not design.strata.withheld
        confusion["shares"] = (weighted / weighted.sum()).tolist() if usable else None
    return {**{name: design.checked(figure) for name, figure in figures.items()}, "confusion": confusion}


def error_rates(
    rows: pd.DataFrame, scale: Scale, sizes: Sizes | None = None, traffic: Traffic | None = None
) -> dict[str, Figure]:
    """The false accept and false reject of `grader_quality`, without the cost of the rest."""
    design = Design(rows, reference_codes(rows, scale), sizes, scale, traffic)
    return {name: design.checked(figure) for name, figure in _errors(verdict_tally(design, scale)).items()}


def _errors(verdicts: Tally) -> dict[str, Figure]:
    return {
        "false_accept": verdicts.rate([FALSE_ACCEPT], [TRUE_REJECT], NO_FAILS),
        "false_reject": verdicts.rate([FALSE_REJECT], [TRUE_ACCEPT], NO_PASSES),
    }


def verdict_tally(design: Design, scale: Scale) -> Tally:
    """True and false accepts and rejects."""
    human, grader = sides(with_unknown(scale).labels, scale)[:, None], sides(outcome_names(scale), scale)
    return Tally(design, np.where((human == NEITHER) | (grader == NEITHER), MISSING, 2 * human + grader), 4)


def _cells(scale: Scale, size: int) -> Ints:
    """By reference and outcome, the cell in a table of the first `size` of each."""
    human, grader = np.indices((len(scale.labels) + 1, len(outcome_names(scale))))
    return np.where((human < size) & (grader < size), human * size + grader, MISSING)


def _table(design: Design, cell_of: Ints, scale: Scale) -> Table:
    kept = cell_of[design.labels, design.outcomes] != MISSING
    if not design.weighted:
        return Table.of(cell_patterns(design.labels[kept], design.outcomes[kept], design.cases[kept], scale), scale)
    sums = design.sums(cell_of, partial(cell_terms, scale=scale), pseudo_cells(len(scale.labels)))
    return Table(sums, int(kept.sum()), scale)


def _pass_fail_figures(design: Design, table: Table, scale: Scale, *, compared: np.bool_) -> dict[str, Figure]:
    if not scale.passing or not compared:
        return {name: undefined(NOTHING_TO_COMPARE if scale.passing else NO_PASS_LINE) for name in _PASS_FAIL_FIGURES}
    verdicts = verdict_tally(design, scale)
    return {
        "precision": verdicts.rate([TRUE_ACCEPT], [FALSE_ACCEPT], "the grader passed nothing"),
        "recall": verdicts.rate([TRUE_ACCEPT], [FALSE_REJECT], NO_PASSES),
        "f1": table.f1(),
        **_errors(verdicts),
    }
