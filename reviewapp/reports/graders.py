"""Each grader of a claim against the human reference."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd

from reviewapp.core import stats
from reviewapp.core.judge import ORDER_SENSITIVE
from reviewapp.core.scale import NON_LABELS
from reviewapp.core.stats.rates import rate
from reviewapp.grading.graders import GradedClaim
from reviewapp.grading.models import Grader, Resolution
from reviewapp.projects.models import ClaimVersion
from reviewapp.reports.population import Population, current
from reviewapp.reports.quality import grader_pass_rate, main_systems
from reviewapp.reports.samples import Sample


class Version(NamedTuple):
    """`grades` has a row for each subject, empty where this version gave none."""

    name: str
    grader: Grader
    resolution: Resolution | None
    grades: pd.DataFrame


def versions(graded: GradedClaim, population: Population, subjects: pd.DataFrame) -> Iterator[Version]:
    """A judge whose alias has resolved to several models is several versions, and they are never pooled."""
    own = graded.own_grader
    for grader in [*graded.graders, *graded.earlier]:
        imported = grader.kind == Grader.Kind.IMPORTED
        name = f"{grader.name} (imported)" if own and imported and grader.name == own.name else grader.name
        resolutions = list(grader.resolutions.order_by("-last_answered_at", "-id")) if grader.kind == "judge" else []
        grades = population.grades_on(subjects, grader)
        for age, resolution in enumerate(resolutions or [None]):
            # Errors and skips have no model, and stand with the latest version.
            its_own = (grades["resolution"] == getattr(resolution, "id", 0)) | (
                grades["resolution"].isna() & (age == 0)
            )
            its_grades = grades.where(its_own) if len(resolutions) > 1 else grades
            if age == 0 and grader.current:
                yield Version(name, grader, resolution, its_grades)
            elif its_grades["outcome"].notna().any():
                yield Version(f"{name} (version {(resolution or grader).number})", grader, resolution, its_grades)


def grader_report(graded: GradedClaim, version: Version, subjects: pd.DataFrame, sample: Sample) -> dict[str, Any]:
    claim, (_, grader, resolution, grades) = graded.claim, version
    outcomes, rows = grades["outcome"], sample.graded(grades["outcome"])
    report = {
        "kind": grader.kind,
        "version": (resolution or grader).number,
        **({"model": resolution.model} if resolution else {}),
        "decides": bool(claim.passing) and grader == graded.decider,
        "outcomes": _counts(outcomes.reindex(current(subjects).index), claim),
        "sample_outcomes": _counts(rows["outcome"][rows["reference"].notna()], claim),
        "pass_rate": grader_pass_rate(current(subjects), outcomes, claim.scale),
        **stats.grader_quality(rows, claim.scale, sample.sizes, sample.traffic(outcomes)),
    }
    if resolution and claim.pairwise:
        # Counted before a flip becomes a TIE, on the pairs that got a verdict in both orders.
        both = outcomes.isin(claim.labels)
        why = "no pair has a verdict in both orders"
        report["order_agreement"] = rate(grades["flag"][both] != ORDER_SENSITIVE, subjects["case"][both], why)
    scored = rows.assign(score=grades["score"].reindex(rows.index))
    if claim.passing and (scored["score"].notna() & scored["reference"].notna()).any():
        in_use = _threshold(grader, claim)
        report["threshold_curve"] = stats.threshold_curve(scored, claim.scale, sample.sizes, in_use)
        report["threshold_curve"]["threshold"] = in_use[0] if in_use else None
    if report["decides"] and sample.labelled and len(systems := main_systems(subjects)) > 1:
        report["systems"] = {name: _errors_on(sample.within(index), outcomes, claim) for name, index in systems.items()}
    return report


def _counts(outcomes: pd.Series, claim: ClaimVersion) -> dict[str, int]:
    counts = outcomes.value_counts()
    return {outcome: int(counts[outcome]) for outcome in (*claim.labels, *NON_LABELS) if counts.get(outcome)}


def _threshold(grader: Grader, claim: ClaimVersion) -> list[float]:
    if grader.kind == Grader.Kind.JUDGE:
        return [scoring["threshold"]] if (scoring := grader.config["settings"]["score"]) else []
    return [claim.threshold] if claim.kind == "binary" else []


def _errors_on(sample: Sample, outcomes: pd.Series, claim: ClaimVersion) -> dict[str, Any]:
    return stats.error_rates(sample.graded(outcomes), claim.scale, sample.sizes, sample.traffic(outcomes))
