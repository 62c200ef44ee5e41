"""Each grader of a claim against the human reference."""

from collections import Counter, defaultdict
from typing import Any

import pandas as pd
from django.db.models import Count

from reviewapp.core.judge import ORDER_SENSITIVE
from reviewapp.core.scale import NON_LABELS
from reviewapp.core.stats.graders import grader_quality
from reviewapp.core.stats.rates import rate
from reviewapp.grading.graders import GradedClaim
from reviewapp.grading.models import Grade, Grader
from reviewapp.reports.samples import Sample
from reviewapp.reports.scope import Scope

# By grader: counts of (resolution, outcome).
Outcomes = dict[int, Counter[tuple[int | None, str]]]


def outcome_counts(scope: Scope, claims: list[GradedClaim]) -> Outcomes:
    counts: Outcomes = defaultdict(Counter)
    for pairs in {graded.claim.pairwise for graded in claims if graded.graders}:
        grades = Grade.objects.filter(scope.subjects(pairs=pairs)).in_force(scope.project.published_batch)
        for grader, resolution, outcome, count in grades.values_list("grader", "resolution", "outcome").annotate(
            Count("id")
        ):
            counts[grader][resolution, outcome] = count
    return counts


def grader_reports(scope: Scope, graded: GradedClaim, sample: Sample, outcomes: Outcomes) -> dict[str, Any]:
    """A judge whose alias has resolved to several models is several versions, and they are never pooled."""
    claim, own = graded.claim, graded.own_grader
    reports = {}
    for grader in graded.graders:
        name = f"{grader.name} (imported)" if own and grader != own and grader.name == own.name else grader.name
        resolutions = list(grader.resolutions.order_by("-last_answered_at", "-id")) if grader == own else []
        paired = _beside_references(scope, grader, sample)
        for age, resolution in enumerate(resolutions or [None]):
            # Errors and skips have no model, and stand with the latest version.
            ids = {resolution.id if resolution else 0} | ({0} if age == 0 else set())
            counts = Counter[str]()
            for (resolution_id, outcome), count in outcomes[grader.id].items():
                counts[outcome] += count * ((resolution_id or 0) in ids)
            number = resolution.number if resolution else grader.number
            if age and not counts.total():
                continue
            reports[f"{name} (version {number})" if age else name] = {
                "kind": grader.kind,
                "version": number,
                **({"model": resolution.model} if resolution else {}),
                "decides": bool(claim.passing) and grader == graded.decider,
                "outcomes": {outcome: counts[outcome] for outcome in (*claim.labels, *NON_LABELS) if counts[outcome]},
                **grader_quality(paired[paired["resolution"].isin(ids)], claim.scale),
                **(_order_agreement(scope, grader, resolution.id) if resolution and claim.pairwise else {}),
            }
    return reports


def _beside_references(scope: Scope, grader: Grader, sample: Sample) -> pd.DataFrame:
    referenced = grader.claim.reference_set.values("subject")
    rows = Grade.objects.filter(grader=grader, subject__in=referenced).in_force(scope.project.published_batch)
    grades = pd.DataFrame(
        list(rows.values_list("subject", "outcome", "resolution")), columns=["subject", "outcome", "resolution"]
    )
    return sample.settled.merge(grades.fillna({"resolution": 0}), on="subject")


def _order_agreement(scope: Scope, judge: Grader, resolution: int) -> dict[str, Any]:
    """Counted before a flip becomes a TIE, on the pairs that got a verdict in both orders."""
    grades = Grade.objects.filter(scope.subjects(pairs=True), resolution=resolution, outcome__in=judge.claim.labels)
    rows = list(grades.in_force(scope.project.published_batch).values_list("flag", "subject__candidate__case"))
    same = [flag != ORDER_SENSITIVE for flag, _ in rows]
    return {"order_agreement": rate(same, [case for _, case in rows], "no pair has a verdict in both orders")}
