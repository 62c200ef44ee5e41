"""The report: the one set of figures behind the dashboard, the API, the command and the printable file."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import pandas as pd

from reviewapp.cases.models import Candidate
from reviewapp.cases.scope import Scope
from reviewapp.core.errors import BadInput
from reviewapp.core.text import listed, shown, storable
from reviewapp.grading import pending
from reviewapp.grading.graders import GradedClaim, graded_claims
from reviewapp.grading.models import Grader
from reviewapp.projects.models import ClaimVersion, Project
from reviewapp.reports import next_steps, quality
from reviewapp.reports.audits import audits_report
from reviewapp.reports.decisions import decision_counts
from reviewapp.reports.graders import Version, grader_report, versions
from reviewapp.reports.misses import high_risk_errors
from reviewapp.reports.overall import overall_report
from reviewapp.reports.population import Population, current, load_population
from reviewapp.reports.reviewers import read_labels, read_rulings, reviewers_report
from reviewapp.reports.samples import Sample, choose_sample
from reviewapp.reviews.models import Label

EVERY_GRADER = "graders"


@dataclass(frozen=True)
class Request:
    """What a report is to be about: its candidates, its version of each claim, and the two systems to compare."""

    OPTIONS = (*Scope.LIMITS, "version", "compare")

    scope: Scope
    claims: list[GradedClaim]
    compared: tuple[str, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def read(cls, project: Project, given: Mapping[str, list[str]]) -> Self:
        """A version is CLAIM=NUMBER, or `graders` to add the earlier versions of checks and judges."""
        if strays := sorted(given.keys() - cls.OPTIONS):
            raise BadInput(f"a report has no option {listed(map(shown, strays))} (options: {listed(cls.OPTIONS)})")
        options = {name: [storable(v) for v in values if v] for name, values in given.items() if any(values)}
        scope = Scope.read(project, {name: values[-1] for name, values in options.items()})
        compared = tuple(options.get("compare", ()))
        if compared and len(set(compared)) != 2:
            raise BadInput("compare takes two different systems")
        for name in compared:
            Scope.read(project, {"system": name})
        return cls(scope, _claims(project, options.get("version", [])), compared, options)

    @cached_property
    def everything(self) -> Population:
        graders = [grader for graded in self.claims for grader in (*graded.graders, *graded.earlier)]
        return load_population(self.scope.project, graders)

    @cached_property
    def population(self) -> Population:
        return self.everything.narrowed(self.scope)


def _claims(project: Project, wanted: list[str]) -> list[GradedClaim]:
    known = {f"{claim.key}={claim.number}": claim for claim in project.claims.all()}
    if strays := [name for name in wanted if name not in (*known, EVERY_GRADER)]:
        raise BadInput(
            f"there is no version {listed(map(shown, strays))} (there are: {listed([*known, EVERY_GRADER])})"
        )
    chosen = [claim for claim in known.values() if claim.current] + [known[name] for name in wanted if name in known]
    claims = graded_claims(project, list({claim.key: claim for claim in chosen}.values()))
    if EVERY_GRADER not in wanted:
        return claims
    earlier = list(Grader.objects.filter(claim__project=project, current=False).order_by("-id"))
    return [replace(graded, earlier=[old for old in earlier if old.claim_id == graded.claim.id]) for graded in claims]


@dataclass(frozen=True)
class Evidence:
    """Everything that one claim's figures are worked out from."""

    request: Request
    graded: GradedClaim

    @property
    def claim(self) -> ClaimVersion:
        return self.graded.claim

    @cached_property
    def subjects(self) -> pd.DataFrame:
        return self.request.population.of_claim(self.claim)

    @cached_property
    def sample(self) -> Sample:
        return choose_sample(self.claim, self.subjects)

    @cached_property
    def versions(self) -> list[Version]:
        return list(versions(self.graded, self.request.population, self.subjects))

    @cached_property
    def outcomes(self) -> pd.Series:
        """Those of the grader that decides the claim."""
        return self.request.population.grades_on(self.subjects, self.graded.decider)["outcome"]

    @cached_property
    def labels(self) -> pd.DataFrame:
        return read_labels(self.request.scope.project, self.claim, self.subjects)

    @cached_property
    def rulings(self) -> pd.DataFrame:
        return read_rulings(self.request.scope.project, self.claim)

    @property
    def reasons(self) -> pd.DataFrame:
        """A ruling's reason comes first. Among labels, the order of names keeps the choice the same everywhere."""
        return pd.concat([self.rulings, self.labels.sort_values("reviewer")])


def project_report(request: Request) -> dict[str, Any]:
    scope, project = request.scope, request.scope.project
    evidence = [Evidence(request, graded) for graded in request.claims]
    samples = {each.claim.key: each.sample for each in evidence}
    return {
        "project": project.slug,
        "scope": scope.limits,
        "candidates": Candidate.objects.filter(scope.matches()).count(),
        **decision_counts(scope),
        "pending_grading": pending.rows(project).count(),
        "claims": {each.claim.key: _claim_report(each) for each in evidence},
        "overall": overall_report(project.policy, request.population, request.claims, samples, request.compared),
        "high_risk_errors": [error for e in evidence for error in high_risk_errors(e.claim, e.subjects, e.outcomes)],
        "backlog": next_steps.backlog(scope),
        "next_labels": next_steps.next_labels({each.claim: each.sample for each in evidence}),
        "audits": audits_report(project),
    }


def _claim_report(evidence: Evidence) -> dict[str, Any]:
    request, graded, claim = evidence.request, evidence.graded, evidence.claim
    project, subjects, sample, outcomes = request.scope.project, evidence.subjects, evidence.sample, evidence.outcomes
    others = Label.objects.filter(claim__in=project.claims.filter(key=claim.key).exclude(pk=claim.pk))
    report = {
        "version": claim.number,
        **{name: getattr(claim, name) for name in ("kind", "question", "labels", "passing", "hard")},
        "labels_on_other_versions": others.counted(project).count(),
        "sample": sample.summary(),
        "reviewers": reviewers_report(claim, evidence.labels, evidence.rulings, sample),
        "graders": {version.name: grader_report(graded, version, subjects, sample) for version in evidence.versions},
        **quality.pass_rates(subjects, sample, outcomes, claim.scale, request.compared),
    }
    if claim.passing:
        report["reasons"] = quality.failure_reasons(sample, claim.scale, evidence.reasons)
    if claim.pairwise:
        report["win_rates"] = quality.win_rates(subjects, sample, outcomes)
    if claim.passing and graded.decider and request.scope.limits and report["pass_rate"]["value"] is None:
        everywhere = request.everything.of_claim(claim)
        if (measured := choose_sample(claim, everywhere)).describes_traffic:
            all_outcomes = request.everything.grades_on(everywhere, graded.decider)["outcome"]
            today = outcomes.reindex(current(subjects).index)
            report["projection"] = quality.projection(measured, all_outcomes, today, claim.scale)
    return report
