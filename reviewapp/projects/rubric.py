"""Creating projects and versioning their claims."""

from reviewapp.core.claim_spec import ClaimSpec
from reviewapp.core.project_file import Policy, ProjectSpec
from reviewapp.core.text import slug
from reviewapp.projects import history
from reviewapp.projects.models import ClaimVersion, Project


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
        return set(version.labels) <= set(spec.labels)
    return all(getattr(version, name) == getattr(spec, name) for name in ClaimVersion.ASKED)


def retire_claims(project: Project, *, keep: list[str]) -> list[str]:
    """Take claims out of the rubric. Their grades and labels stay."""
    retired = project.claims.filter(current=True).exclude(key__in=keep)
    keys = [claim.key for claim in retired]
    if keys:
        retired.update(current=False)
        history.record(project.id, None, "claim.retired", keys=keys)
    return keys
