"""The first stage of the cascade: checks, which cost nothing and so never wait for a budget or an endpoint."""

import time

from django.db import transaction

from reviewapp.cases.candidates import grading_records, lock_candidates
from reviewapp.grading import grades, pending
from reviewapp.grading.cascade import Cascade
from reviewapp.grading.graders import graded_claims
from reviewapp.projects.models import Project
from reviewapp.reviews.settling import settle
from reviewapp.storage.bulk import CHUNK_SIZE
from reviewapp.storage.fields import opaque_id

# An installed check may be slow, and what is done must be stored well within the lease.
SLICE_SECONDS = 2


def check_some(project: Project) -> int:
    """Check one chunk of candidates, and return its size: 0 when none is available."""
    worker = opaque_id()
    leased = pending.lease(project, pending.Stage.CHECKS, worker, CHUNK_SIZE)
    if not leased:
        return 0
    # Loaded after the lease: a later change of rubric replaces the leased rows, so nothing is left graded stale.
    project.refresh_from_db()
    cascade = Cascade(graded_claims(project))
    candidates = [row.candidate for row in leased]
    sheets = grades.load_sheets(project, candidates)
    records = grading_records(candidates if cascade.checks else [])

    new: list[grades.NewGrade] = []
    finished: list[pending.Row] = []
    for_judges: list[pending.Row] = []
    deadline = time.monotonic() + SLICE_SECONDS
    for row in leased:
        sheet = sheets[row.candidate]
        new += cascade.run_checks(sheet, records.get(row.candidate, {}), row.redo)
        new += cascade.skip_judges(sheet, row.redo)
        (for_judges if cascade.judge_steps(sheet, row.redo) else finished).append(row)
        if time.monotonic() > deadline:
            break

    done = [row.candidate for row in finished + for_judges]
    with transaction.atomic():
        lock_candidates(done)
        grades.store_grades(new)
        pending.finish(finished)
        pending.pass_to_judges(for_judges)
        if new:
            settle(project.id, done)
    if len(done) < len(leased):
        pending.release(worker)
    return len(done)
