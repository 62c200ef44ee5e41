"""The report: the one set of figures behind the dashboard, the API and the command."""

from collections import defaultdict
from typing import Any

import pandas as pd
from django.db.models import Count

from reviewapp.cases.models import Candidate
from reviewapp.core.decision import DECISIONS
from reviewapp.core.scale import NON_LABELS
from reviewapp.core.stats.figure import Figure, undefined
from reviewapp.core.stats.graders import grader_quality
from reviewapp.core.stats.rates import rate
from reviewapp.core.stats.reviewers import reviewer_agreement
from reviewapp.grading import pending
from reviewapp.grading.graders import GradedClaim, graded_claims
from reviewapp.grading.models import Grade, Grader
from reviewapp.projects.models import ClaimVersion
from reviewapp.projects.rubric import current_claims
from reviewapp.reports.samples import Sample, choose_sample
from reviewapp.reports.scope import Scope
from reviewapp.reviews.models import Decision, Label

_FROM_SUBJECT = "subject__candidate__"


def project_report(scope: Scope) -> dict[str, Any]:
    project = scope.project
    candidates = Candidate.objects.filter(scope.matches()).count()
    decisions = Decision.objects.filter(scope.matches("candidate__")).values_list("automatic", "final")
    automatic, final = dict.fromkeys(DECISIONS, 0), dict.fromkeys(DECISIONS, 0)
    for by_graders, with_people, count in decisions.annotate(Count("id")):
        automatic[by_graders] += count
        final[with_people] += count
    claims = graded_claims(project, current_claims(project))
    outcomes = _outcome_counts(scope)
    return {
        "project": project.slug,
        "candidates": candidates,
        "decisions": final,
        "automatic_decisions": automatic,
        "pending_grading": pending.count(project),
        "claims": {graded.claim.key: _claim_report(scope, graded, candidates, outcomes) for graded in claims},
    }


def _outcome_counts(scope: Scope) -> dict[int, dict[str, int]]:
    grades = Grade.objects.filter(scope.matches(_FROM_SUBJECT)).in_force(scope.project.published_batch)
    counts: dict[int, dict[str, int]] = defaultdict(dict)
    for grader, outcome, count in grades.values_list("grader", "outcome").annotate(Count("id")):
        counts[grader][outcome] = count
    return counts


def _claim_report(
    scope: Scope, graded: GradedClaim, candidates: int, outcomes: dict[int, dict[str, int]]
) -> dict[str, Any]:
    claim = graded.claim
    sample = choose_sample(scope, claim, candidates)
    own_name = graded.own_grader.name if graded.own_grader else None
    graders = {}
    for grader in graded.graders:
        name = f"{grader.name} (imported)" if grader.name == own_name and grader != graded.own_grader else grader.name
        counts = outcomes[grader.id]
        graders[name] = {
            "kind": grader.kind,
            "version": grader.number,
            "decides": bool(claim.passing) and grader == graded.decider,
            "outcomes": {outcome: counts[outcome] for outcome in (*claim.labels, *NON_LABELS) if outcome in counts},
            **grader_quality(_paired(scope, grader, sample), claim.scale),
        }
    earlier = Label.objects.filter(claim__in=scope.project.claims.filter(key=claim.key, current=False))
    return {
        "version": claim.number,
        **{name: getattr(claim, name) for name in ("kind", "question", "labels", "passing", "hard")},
        "labels_on_other_versions": earlier.counted(scope.project).count(),
        "sample": sample.summary(),
        "reviewers": reviewer_agreement(_labels(scope, claim), claim.scale),
        "graders": graders,
        "pass_rate": _pass_rate(claim, sample),
    }


def _labels(scope: Scope, claim: ClaimVersion) -> pd.DataFrame:
    rows = Label.objects.filter(scope.matches(_FROM_SUBJECT), claim=claim).counted(scope.project)
    return pd.DataFrame(
        list(rows.values_list("subject", "subject__candidate__case", "member__name", "value")),
        columns=["item", "case", "reviewer", "value"],
    )


def _paired(scope: Scope, grader: Grader, sample: Sample) -> pd.DataFrame:
    """The sample's references, each beside this grader's outcome."""
    referenced = grader.claim.reference_set.values("subject")
    rows = Grade.objects.filter(grader=grader, subject__in=referenced).in_force(scope.project.published_batch)
    grades = pd.DataFrame(list(rows.values_list("subject", "outcome")), columns=["subject", "outcome"])
    return sample.settled.merge(grades, on="subject")


def _pass_rate(claim: ClaimVersion, sample: Sample) -> Figure:
    if not claim.passing:
        return undefined("the claim has no passing labels")
    labelled = sample.settled[sample.settled["reference"].isin(claim.labels)]
    if len(labelled) and not sample.describes_traffic:
        return undefined("the labelled items are not a random sample", len(labelled))
    return rate(labelled["reference"].isin(claim.passing), labelled["case"], "no item has a human reference")
