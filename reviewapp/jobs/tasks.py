"""The scheduler sweeps every few seconds for projects with work, so a lost message only delays it."""

import logging

from reviewapp.config.celery import SWEEP_SECONDS, app
from reviewapp.grading.chat_client import EndpointUnusable
from reviewapp.projects.models import Project
from reviewapp.workflows.catch_up import catch_up_chunk, projects_with_work
from reviewapp.workflows.grading import grade_some

logger = logging.getLogger(__name__)


@app.task(name="reviewapp.sweep")
def sweep() -> None:
    for project_id in projects_with_work().values_list("id", flat=True):
        _wake(project_id)


@app.task(name="reviewapp.work")
def work(project_id: int) -> None:
    """One chunk at a time, so that projects take turns."""
    project = Project.objects.get(pk=project_id)
    try:
        if catch_up_chunk(project) or grade_some(project):
            _wake(project_id)
    except EndpointUnusable as error:
        logger.warning("Grading of %s is paused: %s", project.slug, error)


def _wake(project_id: int) -> None:
    work.apply_async([project_id], expires=10 * SWEEP_SECONDS)
