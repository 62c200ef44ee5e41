"""The report: the one set of figures behind the dashboard, the API and the command."""

from typing import Any

import pandas as pd

from reviewapp.cases.models import Candidate
from reviewapp.core.stats.figure import Figure, undefined
from reviewapp.core.stats.rates import rate
from reviewapp.core.stats.reviewers import reviewer_agreement
from reviewapp.grading import pending
from reviewapp.grading.graders import GradedClaim, graded_claims
from reviewapp.projects.models import ClaimVersion
from reviewapp.reports.decisions import decision_counts
from reviewapp.reports.graders import Outcomes, grader_reports, outcome_counts
from reviewapp.reports.samples import Sample, choose_sample, only_hand_picked
from reviewapp.reports.scope import Scope
from reviewapp.reviews.models import Label


def project_report(scope: Scope) -> dict[str, Any]:
    project = scope.project
    candidates = Candidate.objects.filter(scope.matches()).count()
    claims = graded_claims(project)
    outcomes = outcome_counts(scope, claims)
    return {
        "project": project.slug,
        "candidates": candidates,
        **decision_counts(scope),
        "pending_grading": pending.rows(project).count(),
        "claims": {graded.claim.key: _claim_report(scope, graded, candidates, outcomes) for graded in claims},
    }


def _claim_report(scope: Scope, graded: GradedClaim, candidates: int, outcomes: Outcomes) -> dict[str, Any]:
    claim = graded.claim
    sample = choose_sample(scope, claim, candidates)
    earlier = Label.objects.filter(claim__in=scope.project.claims.filter(key=claim.key, current=False))
    return {
        "version": claim.number,
        **{name: getattr(claim, name) for name in ("kind", "question", "labels", "passing", "hard")},
        "labels_on_other_versions": earlier.counted(scope.project).count(),
        "sample": sample.summary(),
        "reviewers": reviewer_agreement(_labels(scope, claim), claim.scale),
        "graders": grader_reports(scope, graded, sample, outcomes),
        "pass_rate": _pass_rate(claim, sample),
    }


def _labels(scope: Scope, claim: ClaimVersion) -> pd.DataFrame:
    rows = Label.objects.filter(scope.subjects(pairs=claim.pairwise), claim=claim, extra=False)
    rows = rows.exclude(only_hand_picked(claim)).counted(scope.project)
    return pd.DataFrame(
        list(rows.values_list("subject", "subject__candidate__case", "member__name", "value")),
        columns=["item", "case", "reviewer", "value"],
    )


def _pass_rate(claim: ClaimVersion, sample: Sample) -> Figure:
    if not claim.passing:
        return undefined("the claim has no passing labels")
    labelled = sample.settled[sample.settled["reference"].isin(claim.labels)]
    if len(labelled) and not sample.describes_traffic:
        return undefined("the labelled items are not a random sample", len(labelled))
    return rate(labelled["reference"].isin(claim.passing), labelled["case"], "no item has a human reference")
