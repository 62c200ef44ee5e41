"""Starting the cascade on request."""

from reviewapp.core.spending import Limit
from reviewapp.grading import runs
from reviewapp.grading.models import Run
from reviewapp.projects.models import Member, Project
from reviewapp.workflows.catch_up import catch_up, queue_again
from reviewapp.workflows.checking import check_some


def start_run(project: Project, limit: Limit, redo: str = "", actor: Member | None = None) -> Run:
    """With `redo`, only those grades are repeated, and candidates that were held back stay so."""
    runs.check_limit(project, limit)
    if not redo:
        return runs.start(project, limit, actor)
    # Started on both sides of the queueing: a worker must neither begin without the budget nor close the run early.
    runs.start(project, limit, actor, release_held=False)
    queue_again(project, redo)
    return runs.open_run(project) or runs.start(project, limit, actor, release_held=False)


def run_checks(project: Project) -> int:
    """All that costs nothing. Returns how many candidates were checked here."""
    catch_up(project)
    return sum(iter(lambda: check_some(project), 0))
