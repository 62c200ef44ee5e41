"""Creating projects and versioning their claims."""

import re

from django.db import transaction

from reviewapp.core.claim_spec import MAX_LABELS, ClaimSpec
from reviewapp.core.errors import BadInput, NotFound
from reviewapp.core.project_file import Policy, ProjectSpec
from reviewapp.core.scale import spelling
from reviewapp.core.text import listed, read_name, shown, slug
from reviewapp.core.wording_changes import Piece, changes
from reviewapp.projects import history
from reviewapp.projects.models import ClaimVersion, Member, Project


def ensure_project(name: str) -> Project:
    project, created = Project.objects.get_or_create(slug=slug(name, "the project name"), defaults={"name": name})
    if created:
        history.record(project.id, None, "project.created")
    return project


def describe_project(project: Project, spec: ProjectSpec) -> list[str]:
    """Returns the project-wide sections that changed."""
    changed = [name for name in Policy.model_fields if getattr(spec, name) != getattr(project.policy, name)]
    project.name, project.description = spec.name or spec.project, spec.description
    project.policy_settings = spec.model_dump(include=set(Policy.model_fields))
    project.save(update_fields=["name", "description", "policy_settings"])
    if changed:
        history.record(project.id, None, "policy.saved", **project.policy_settings)
    return changed


def current_claims(project: Project) -> list[ClaimVersion]:
    return list(project.claims.filter(current=True))


def find_claim(project: Project, key: str) -> ClaimVersion:
    claims = {claim.key: claim for claim in current_claims(project)}
    if key not in claims:
        raise NotFound(f"there is no claim {shown(key)} (claims: {listed(claims)})")
    return claims[key]


def save_claim(
    project: Project, spec: ClaimSpec, position: int, *, inferred: bool = False
) -> tuple[ClaimVersion, bool]:
    """The version that `spec` describes, now current, and whether anything changed.

    Going back to an earlier wording brings back that version, and its labels with it.
    """
    versions = list(project.claims.filter(key=spec.key))
    claim = next((version for version in versions if _asks_the_same(version, spec)), None)
    claim = claim or ClaimVersion(project=project, key=spec.key, number=len(versions) + 1)
    wanted = {name: getattr(spec, name) for name in (*ClaimVersion.ASKED, *ClaimVersion.POLICY)}
    wanted |= {"current": True, "position": position, "inferred": inferred}
    wanted["examples"] = [example.model_dump(exclude_unset=True) for example in spec.examples]
    wanted["learned_reasons"] = next((version for version in versions if version.current), claim).learned_reasons
    if claim.pk and all(getattr(claim, name) == value for name, value in wanted.items()):
        return claim, False
    project.claims.filter(key=spec.key, current=True).update(current=False)
    for name, value in wanted.items():
        setattr(claim, name, value)
    claim.save()
    policy = {name: wanted[name] for name in ClaimVersion.POLICY}
    history.record(project.id, None, "claim.saved", claim=claim.id, **policy)
    return claim, True


def _asks_the_same(version: ClaimVersion, spec: ClaimSpec) -> bool:
    if version.inferred:
        # An import could only guess at the claim, so the project file completes it and keeps its labels.
        return set(version.labels) <= set(spec.labels) and not spec.each
    return all(getattr(version, name) == getattr(spec, name) for name in ClaimVersion.ASKED)


@transaction.atomic
def learn_reason(claim: ClaimVersion, wording: str, actor: Member) -> str:
    code = re.sub(r"\W+", "_", read_name(wording, "the reason", limit=60).casefold()).strip("_")
    if not code:
        raise BadInput("a reason code needs a word or two")
    claim = ClaimVersion.objects.select_for_update(no_key=True).get(pk=claim.pk)
    if len(claim.reason_codes) >= MAX_LABELS:
        raise BadInput(f"a claim may have {MAX_LABELS} reason codes")
    if code not in map(spelling, claim.reason_codes):
        _set_learned(claim, [*claim.learned_reasons, code], actor)
    return code


@transaction.atomic
def forget_reason(claim: ClaimVersion, code: str, actor: Member) -> None:
    """Labels that gave it keep it."""
    claim = ClaimVersion.objects.select_for_update(no_key=True).get(pk=claim.pk)
    _set_learned(claim, [learned for learned in claim.learned_reasons if learned != code], actor)


def _set_learned(claim: ClaimVersion, codes: list[str], actor: Member) -> None:
    ClaimVersion.objects.filter(pk=claim.pk).update(learned_reasons=codes)
    history.record(claim.project_id, actor, "claim.reasons_learned", claim=claim.id, reasons=codes)


def differences(old: ClaimVersion, new: ClaimVersion) -> dict[str, list[Piece]]:
    """For each part of what is asked that differs."""
    pairs = {name: [getattr(version, name) for version in (old, new)] for name in ClaimVersion.ASKED}
    return {
        name: changes(*(listed(part) if isinstance(part, list) else part for part in pair))
        for name, pair in pairs.items()
        if pair[0] != pair[1]
    }


def retire_claims(project: Project, *, keep: list[str]) -> list[str]:
    """Take claims out of the rubric. Their grades and labels stay."""
    retired = project.claims.filter(current=True).exclude(key__in=keep)
    keys = [claim.key for claim in retired]
    if keys:
        retired.update(current=False)
        history.record(project.id, None, "claim.retired", keys=keys)
    return keys
