"""The scheduler sweeps every few seconds for projects with work, so a lost message only delays it."""

import time

from django.utils import timezone

from reviewapp.config.celery import app
from reviewapp.grading import runs
from reviewapp.grading.client import MissingKey
from reviewapp.projects.models import Project
from reviewapp.reviews.models import Schedule
from reviewapp.workflows.catch_up import catch_up_chunk, projects_with_work
from reviewapp.workflows.checking import check_some
from reviewapp.workflows.judging import judge_project

# How long one project keeps the worker, and its endpoints, while others wait.
TURN_SECONDS = 20


@app.task(name="reviewapp.sweep")
def sweep() -> None:
    for project_id in projects_with_work().values_list("id", flat=True):
        _wake(project_id)
    for schedule_id in Schedule.objects.filter(next_at__lte=timezone.now()).values_list("id", flat=True):
        draw_audit.apply_async([schedule_id])


@app.task(name="reviewapp.draw_audit")
def draw_audit(schedule_id: int) -> None:
    # Imported here, since drawing needs pandas and most workers never do.
    from reviewapp.reviews.schedules import draw_due_round

    draw_due_round(schedule_id)


@app.task(name="reviewapp.work")
def work(project_id: int) -> None:
    project = Project.objects.get(pk=project_id)
    turn_ends = time.monotonic() + TURN_SECONDS

    def carry_on() -> bool:
        return time.monotonic() < turn_ends or not projects_with_work().exclude(pk=project_id).exists()

    if catch_up_chunk(project) or check_some(project):
        _wake(project_id)
        return
    try:
        # If its turn ends, the next sweep brings it back after the projects that were waiting.
        judge_project(project, carry_on)
    except MissingKey as error:
        if run := runs.open_run(project):
            runs.stop(run, runs.State.FAILED, f"{error}, where the server runs")


def _wake(project_id: int) -> None:
    work.apply_async([project_id])
