"""Pending grading, as rows that workers lease. A lease that is not renewed lapses, so a dead worker's rows return."""

from collections.abc import Collection
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from reviewapp.grading.models import PendingGrading
from reviewapp.projects.models import Project
from reviewapp.storage import bulk

LEASE = timedelta(seconds=10)
PAUSE = timedelta(seconds=60)


def enqueue(project: Project, candidate_ids: Collection[int], *, retry_errors: bool = False) -> None:
    """Call with the candidates locked. Rows are replaced, so a worker still using older graders cannot finish them."""
    PendingGrading.objects.filter(candidate__in=candidate_ids).delete()
    rows = [(candidate,) for candidate in candidate_ids]
    bulk.insert(PendingGrading, "candidate", rows, project=project.id, retry_errors=retry_errors)


def count(project: Project) -> int:
    return PendingGrading.objects.filter(project=project).count()


def any_available(project: Project) -> bool:
    return PendingGrading.objects.filter(project=project, available_at__lte=timezone.now()).exists()


@transaction.atomic
def lease(project: Project, worker: str, limit: int) -> list[PendingGrading]:
    now = timezone.now()
    available = PendingGrading.objects.filter(project=project, available_at__lte=now).order_by("available_at")
    rows = list(available.select_for_update(skip_locked=True)[:limit])
    PendingGrading.objects.filter(id__in=[row.id for row in rows]).update(worker=worker, available_at=now + LEASE)
    return rows


def renew(worker: str) -> None:
    _reschedule(worker, LEASE, holder=worker)


def release(worker: str, *, pause: bool) -> None:
    _reschedule(worker, PAUSE if pause else timedelta(0), holder="")


@transaction.atomic
def _reschedule(worker: str, delay: timedelta, holder: str) -> None:
    # A row that someone else has locked is being replaced or taken over; waiting for it could deadlock.
    mine = PendingGrading.objects.filter(worker=worker).select_for_update(skip_locked=True).values_list("id", flat=True)
    PendingGrading.objects.filter(id__in=list(mine)).update(worker=holder, available_at=timezone.now() + delay)


def end_pause(project: Project) -> None:
    now = timezone.now()
    PendingGrading.objects.filter(project=project, worker="", available_at__gt=now).update(available_at=now)


def finish(rows: list[PendingGrading]) -> None:
    PendingGrading.objects.filter(id__in=[row.id for row in rows]).delete()
