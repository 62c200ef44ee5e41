"""Grader versions, and which grader decides each claim."""

from collections import defaultdict
from dataclasses import dataclass

from reviewapp.core.judge_prompt import PROMPT_VERSION
from reviewapp.core.project_file import ClaimSpec
from reviewapp.grading.models import Grader
from reviewapp.projects import history
from reviewapp.projects.models import ClaimVersion, Project


@dataclass(frozen=True)
class GradedClaim:
    claim: ClaimVersion
    graders: list[Grader]

    @property
    def own_grader(self) -> Grader | None:
        return next((grader for grader in self.graders if grader.kind != Grader.Kind.IMPORTED), None)

    @property
    def decider(self) -> Grader | None:
        """Its own check or judge, else the imported grader it names or the only one there is, else nobody."""
        if self.own_grader:
            return self.own_grader
        named = (self.claim.decided_by or "").casefold()
        eligible = [grader for grader in self.graders if not named or grader.name.casefold() == named]
        return eligible[0] if len(eligible) == 1 else None


def graded_claims(project: Project, claims: list[ClaimVersion]) -> list[GradedClaim]:
    graders = defaultdict(list)
    for grader in Grader.objects.filter(claim__in=claims, current=True, batch__lte=project.published_batch):
        graders[grader.claim_id].append(grader)
    return [GradedClaim(claim, sorted(graders[claim.id], key=lambda grader: grader.id)) for claim in claims]


def save_own_grader(claim: ClaimVersion, spec: ClaimSpec) -> bool:
    """Make the claim's check or judge match `spec`. Returns whether anything changed."""
    own = claim.graders.exclude(kind=Grader.Kind.IMPORTED)
    if spec.check:
        kind, config = Grader.Kind.CHECK, spec.check.model_dump(by_alias=True)
    elif spec.judge:
        kind, config = Grader.Kind.JUDGE, spec.judge.model_dump() | {"prompt_version": PROMPT_VERSION}
    else:
        return bool(own.filter(current=True).update(current=False))
    versions = list(own.filter(kind=kind))
    grader = next((version for version in versions if version.config == config), None)
    if grader and grader.current:
        return False
    own.update(current=False)
    grader = grader or Grader(claim=claim, kind=kind, name=kind.value, number=len(versions) + 1, config=config)
    grader.current = True
    grader.save()
    history.record(claim.project_id, None, "grader.saved", grader=grader.id)
    return True


def imported_grader(claim: ClaimVersion, name: str, batch: int) -> Grader:
    known = claim.graders.filter(kind=Grader.Kind.IMPORTED, name__iexact=name).first()
    return known or Grader.objects.create(claim=claim, kind=Grader.Kind.IMPORTED, name=name, batch=batch)
