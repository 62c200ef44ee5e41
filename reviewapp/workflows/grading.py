"""Grading pending candidates, then deciding them. The Celery worker and `reviewapp grade` both run this."""

from concurrent.futures import Future, ThreadPoolExecutor, wait

from django.db import transaction

from reviewapp.cases.candidates import contents, lock_candidates, whole_subjects
from reviewapp.grading import grades, pending
from reviewapp.grading.cascade import Cascade
from reviewapp.grading.chat_client import EndpointUnusable
from reviewapp.grading.graders import graded_claims
from reviewapp.grading.grades import Held, Result
from reviewapp.grading.models import PendingGrading
from reviewapp.projects.models import Project
from reviewapp.projects.rubric import current_claims
from reviewapp.reviews.settling import settle
from reviewapp.storage.bulk import CHUNK_SIZE
from reviewapp.storage.fields import opaque_id

# Finished candidates are stored, and the lease renewed, this often.
SAVE_SECONDS = 0.5

Results = dict[tuple[int, int, int], Result]


def grade_some(project: Project) -> int:
    """Grade one batch, and return its size: 0 when nothing is available. No transaction spans a judge call."""
    worker = opaque_id()
    rows = pending.lease(project, worker, CHUNK_SIZE) if pending.any_available(project) else []
    if not rows:
        return 0
    paused = False
    try:
        # Loaded after the lease: a later change of rubric replaces the leased rows, so nothing is graded stale.
        project.refresh_from_db()
        with Cascade(graded_claims(project, current_claims(project))) as cascade:
            _grade_rows(project, cascade, rows, worker)
    except EndpointUnusable:
        paused = True
        raise
    finally:
        pending.release(worker, pause=paused)
    return len(rows)


def _grade_rows(project: Project, cascade: Cascade, rows: list[PendingGrading], worker: str) -> None:
    candidates = [row.candidate_id for row in rows]
    subjects, content = whole_subjects(candidates), contents(candidates)
    held = grades.standing_grades(project, subjects.values())

    def grade(row: PendingGrading) -> Results:
        subject = subjects[row.candidate_id]
        results = cascade.grade(content[row.candidate_id], held[subject], row.retry_errors)
        return {
            (subject, grader, held[subject].get(grader, Held(0, "")).id): result for grader, result in results.items()
        }

    pool = ThreadPoolExecutor(max(1, cascade.concurrency))
    try:
        running: dict[Future[Results], PendingGrading] = {pool.submit(grade, row): row for row in rows}
        while running:
            finished = wait(running, timeout=SAVE_SECONDS).done
            failures = [error for future in finished if (error := future.exception())]
            _store(project, {running.pop(future): future.result() for future in finished if not future.exception()})
            if failures:
                raise failures[0]
            pending.renew(worker)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _store(project: Project, finished: dict[PendingGrading, Results]) -> None:
    """Grades, decisions and the end of the pending rows commit together."""
    if not finished:
        return
    candidates = [row.candidate_id for row in finished]
    with transaction.atomic():
        lock_candidates(candidates)
        grades.store_results(project, {key: result for results in finished.values() for key, result in results.items()})
        pending.finish(list(finished))
        settle(project.id, candidates)
