"""Creating or updating a project from its file."""

from dataclasses import dataclass

from django.db import transaction

from reviewapp.core.project_file import ProjectSpec
from reviewapp.core.text import counted, listed
from reviewapp.grading.graders import save_own_grader
from reviewapp.grading.models import Endpoint
from reviewapp.projects import marks, rubric
from reviewapp.projects.models import ClaimVersion, Project
from reviewapp.workflows.catch_up import catch_up


@dataclass(frozen=True)
class Applied:
    project: Project
    changes: list[str]
    warnings: list[str]


def apply_project(spec: ProjectSpec) -> Applied:
    changes, warnings = [], []
    with transaction.atomic():
        project = marks.lock_project(rubric.ensure_project(spec.project))
        rubric.describe_project(project, spec)
        before = {claim.key: claim for claim in rubric.current_claims(project)}
        for position, claim_spec in enumerate(spec.claims):
            claim, changed = rubric.save_claim(project, claim_spec, position)
            old = before.get(claim.key)
            if save_own_grader(claim, claim_spec) or changed:
                changes.append(f"{claim.key}: {'updated' if old else 'added'}, version {claim.number}")
            if old and old != claim:
                warnings += _left_behind(old)
        changes += [
            f"{key}: retired" for key in rubric.retire_claims(project, keep=[claim.key for claim in spec.claims])
        ]
        if changes:
            marks.mark_settled_through(project, 0)
    catch_up(project)
    wanted = {claim.judge.endpoint for claim in spec.claims if claim.judge}
    for name in sorted(wanted - set(Endpoint.objects.values_list("name", flat=True))):
        warnings.append(f"There is no endpoint {name} yet, so grading will wait for `reviewapp endpoint add {name}`.")
    return Applied(project, changes, warnings)


def _left_behind(old: ClaimVersion) -> list[str]:
    warnings = []
    if labels := old.given_labels.count():
        warnings.append(
            f"{old.key} now asks something else, so its figures start afresh; "
            f"version {old.number} keeps its {counted(labels, 'label')}."
        )
    if queues := [queue.name for queue in old.queues.all()]:
        warnings.append(f"These queues still ask version {old.number} of {old.key}: {listed(queues)}.")
    return warnings
