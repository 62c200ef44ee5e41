"""The marks on a project: which imports are visible, which candidates are settled, and which are held from judges."""

from collections.abc import Iterable

from reviewapp.projects.models import Project


def lock_project(project: Project) -> Project:
    """A fresh copy of the project, locked until the transaction ends."""
    return Project.objects.select_for_update(no_key=True).get(pk=project.pk)


def mark_settled_through(project: Project, candidate_id: int) -> None:
    """Candidates after this one are work for `workflows.catch_up`; 0 makes it look at them all again."""
    Project.objects.filter(pk=project.pk).update(settled_through=candidate_id)


def settle_again(project: Project, candidate_ids: Iterable[int]) -> None:
    if first := min(candidate_ids, default=0):
        Project.objects.filter(pk=project.pk, settled_through__gte=first).update(settled_through=first - 1)


def publish_batch(project: Project, batch_id: int, systems: Iterable[str]) -> None:
    known = list(dict.fromkeys([*lock_project(project).systems, *filter(None, systems)]))[: Project.MAX_SYSTEMS]
    Project.objects.filter(pk=project.pk).update(published_batch=batch_id, systems=known)
    project.published_batch = batch_id


def hold_judging_through(project: Project, candidate_id: int) -> None:
    Project.objects.filter(pk=project.pk).update(held_through=candidate_id)
    project.held_through = candidate_id


def release_judging(project: Project) -> None:
    hold_judging_through(project, 0)
