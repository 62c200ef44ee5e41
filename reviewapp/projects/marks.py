"""The two marks on a project that say which imports are visible and which candidates are settled."""

from reviewapp.projects.models import Project


def lock_project(project: Project) -> Project:
    """A fresh copy of the project, locked until the transaction ends."""
    return Project.objects.select_for_update(no_key=True).get(pk=project.pk)


def mark_settled_through(project: Project, candidate_id: int) -> None:
    """Candidates after this one are work for `workflows.catch_up`; 0 makes it look at them all again."""
    Project.objects.filter(pk=project.pk).update(settled_through=candidate_id)


def publish_batch(project: Project, batch_id: int) -> None:
    Project.objects.filter(pk=project.pk).update(published_batch=batch_id)
    project.published_batch = batch_id
