"""Creating or updating a project from its file."""

from dataclasses import dataclass

from django.db import transaction

from reviewapp.core.project_file import ProjectSpec
from reviewapp.core.text import counted, listed
from reviewapp.core.wording_changes import marked
from reviewapp.grading import pending, runs
from reviewapp.grading.graders import save_own_grader
from reviewapp.grading.models import Endpoint, Run
from reviewapp.grading.previews import family_warnings
from reviewapp.projects import marks, rubric
from reviewapp.projects.models import ClaimVersion, Project
from reviewapp.reviews import escalation, follow_ups
from reviewapp.workflows.catch_up import catch_up


@dataclass(frozen=True)
class Applied:
    project: Project
    changes: list[str]
    warnings: list[str]


def apply_project(spec: ProjectSpec) -> Applied:
    changes: list[str] = []
    warnings = []
    with transaction.atomic():
        project = marks.lock_project(rubric.ensure_project(spec.project))
        changes += [f"{section}: updated" for section in rubric.describe_project(project, spec)]
        before = {claim.key: claim for claim in rubric.current_claims(project)}
        keys = [claim.key for claim in spec.claims]
        costly = any(claim.hard and claim.key not in keys for claim in before.values())
        for position, claim_spec in enumerate(spec.claims):
            claim, changed = rubric.save_claim(project, claim_spec, position)
            old = before.get(claim.key)
            new_grader = save_own_grader(claim, claim_spec)
            if new_grader or changed:
                # A hard claim that changes may release the judges that it had spared.
                costly |= bool(new_grader and claim_spec.judge) or bool(old and old.hard)
                changes.append(f"{claim.key}: {'updated' if old else 'added'}, version {claim.number}")
            if old and old != claim:
                changes += [f"  {part}: {marked(pieces)}" for part, pieces in rubric.differences(old, claim).items()]
                warnings += _left_behind(old, claim)
        changes += [f"{key}: retired" for key in rubric.retire_claims(project, keep=keys)]
        changes += [f"queue {name}: closed, with no claim left" for name in follow_ups.stop_asking_retired(project)]
        if costly and any(claim.judge for claim in spec.claims):
            # Judging all that is here already could cost a lot, so a lead sees the estimate first.
            runs.cancel(project, message="The project file changed.")
            runs.hold_judging(project)
        if changes:
            marks.mark_settled_through(project, 0)
            escalation.keep_queues_current(project)
            runs.try_again(Run.State.OVER_BUDGET, project=project)
    catch_up(project)
    wanted = {claim.judge.endpoint for claim in spec.claims if claim.judge}
    for name in sorted(wanted - set(Endpoint.objects.values_list("name", flat=True))):
        warnings.append(f"There is no endpoint {name} yet, so grading will wait for `reviewapp endpoint add {name}`.")
    if project.held_through and pending.rows(project).exists():
        warnings.append(
            f"Judges wait for you: see the cost with `reviewapp grade {project.slug} --estimate`, then start them "
            f"with `reviewapp grade {project.slug}` or on the Grading page."
        )
    return Applied(project, changes, warnings + family_warnings(project))


def _left_behind(old: ClaimVersion, new: ClaimVersion) -> list[str]:
    warnings = []
    if labels := old.given_labels.count():
        warnings.append(
            f"{old.key} now asks something else, so its figures start afresh; "
            f"version {old.number} keeps its {counted(labels, 'label')}."
        )
    if queues := [queue.name for queue in follow_ups.queues_behind(new)]:
        warnings.append(f"These queues still ask version {old.number} of {old.key}: {listed(queues)}.")
    if examples := old.lessons.filter(active=True).count():
        warnings.append(f"Its {counted(examples, 'ruling')} used as examples or gold stay with version {old.number}.")
    if warnings:
        command = f"reviewapp queue again {new.project.slug} {new.key}"
        warnings.append(f"To ask version {new.number} in its place, use the Rubric page or `{command}`.")
    return warnings
