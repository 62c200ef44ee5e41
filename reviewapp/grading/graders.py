"""Grader versions, and which grader decides each claim."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from django.db.models import Max
from django.utils import timezone

from reviewapp.core.claim_spec import ClaimSpec
from reviewapp.core.judge import pinned
from reviewapp.grading.models import Grader, Resolution
from reviewapp.projects import history
from reviewapp.projects.models import ClaimVersion, Project
from reviewapp.projects.rubric import current_claims


@dataclass(frozen=True)
class GradedClaim:
    claim: ClaimVersion
    graders: list[Grader]
    earlier: list[Grader] = field(default_factory=list)  # Replaced versions, where a report asks for them.

    @cached_property
    def own_grader(self) -> Grader | None:
        return next((grader for grader in self.graders if grader.kind != Grader.Kind.IMPORTED), None)

    @cached_property
    def checked(self) -> bool:
        return self.own_grader is not None and self.own_grader.kind == Grader.Kind.CHECK

    @cached_property
    def decider(self) -> Grader | None:
        """Its own check or judge, else the imported grader it names or the only one there is, else nobody."""
        if self.own_grader:
            return self.own_grader
        named = (self.claim.decided_by or "").casefold()
        eligible = [grader for grader in self.graders if not named or grader.name.casefold() == named]
        return eligible[0] if len(eligible) == 1 else None


def graded_claims(project: Project, claims: list[ClaimVersion] | None = None) -> list[GradedClaim]:
    """The current rubric, unless `claims` is given."""
    claims = current_claims(project) if claims is None else claims
    by_id, graders = {claim.id: claim for claim in claims}, defaultdict(list)
    for grader in Grader.objects.filter(claim__in=claims, current=True, batch__lte=project.published_batch):
        grader.claim = by_id[grader.claim_id]
        graders[grader.claim_id].append(grader)
    return [GradedClaim(claim, sorted(graders[claim.id], key=lambda grader: grader.id)) for claim in claims]


def for_people(claims: list[GradedClaim]) -> list[ClaimVersion]:
    """People are asked what code cannot check; if code checks everything, they are asked all of it."""
    return [graded.claim for graded in claims if not graded.checked] or [graded.claim for graded in claims]


def own_judges(claims: list[GradedClaim]) -> list[Grader]:
    return [graded.own_grader for graded in claims if graded.own_grader and not graded.checked]


def save_own_grader(claim: ClaimVersion, spec: ClaimSpec) -> bool:
    """Make the claim's check or judge match `spec`. Returns whether that is another version than before."""
    own = claim.graders.exclude(kind=Grader.Kind.IMPORTED)
    if spec.check:
        settings = spec.check.model_dump(by_alias=True, mode="json")
        kind, config = Grader.Kind.CHECK, {"settings": settings, "implementation": spec.check.implementation()}
    elif spec.judge:
        kind, config = Grader.Kind.JUDGE, pinned(spec, spec.judge)
    else:
        return bool(own.filter(current=True).update(current=False))
    grader = next((version for version in own.filter(kind=kind) if version.config == config), None)
    changed = not (grader and grader.current)
    own.update(current=False)
    grader = grader or Grader(
        claim=claim, kind=kind, name=kind.value, number=_next_number(claim.id, kind), config=config
    )
    grader.current, grader.price = True, spec.judge and spec.judge.price and spec.judge.price.model_dump()
    grader.save()
    if changed:
        history.record(claim.project_id, None, "grader.saved", grader=grader.id)
    return changed


def _next_number(claim_id: int, kind: str) -> int:
    numbers = Grader.objects.filter(claim=claim_id, kind=kind).aggregate(Max("number"), Max("resolutions__number"))
    return max(number or 0 for number in numbers.values()) + 1


def latest_resolutions(judges: list[Grader]) -> dict[int, Resolution]:
    """By grader id: the model that each judge's alias last resolved to."""
    return {
        row.grader_id: row for row in Resolution.objects.filter(grader__in=judges).order_by("last_answered_at", "id")
    }


def resolve(judge: Grader, model: str, *, just_answered: bool) -> Resolution:
    """The version that a grade by `model` belongs to. A model that has not answered before starts a new one."""
    resolution = judge.resolutions.filter(model=model).first()
    if resolution is None:
        number = _next_number(judge.claim_id, judge.kind) if judge.resolutions.exists() else judge.number
        resolution = judge.resolutions.create(model=model, number=number)
        history.record(judge.claim.project_id, None, "judge.resolved", grader=judge.id, version=number)
    elif just_answered:
        judge.resolutions.filter(pk=resolution.pk).update(last_answered_at=timezone.now())
    return resolution


def imported_grader(claim: ClaimVersion, name: str, batch: int) -> Grader:
    known = claim.graders.filter(kind=Grader.Kind.IMPORTED, name__iexact=name).first()
    return known or Grader.objects.create(claim=claim, kind=Grader.Kind.IMPORTED, name=name, batch=batch)
