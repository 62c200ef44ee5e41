"""Pending grading, as rows that workers lease. A lease that is not renewed lapses, so a dead worker's rows return."""

from collections.abc import Collection
from datetime import timedelta
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from reviewapp.grading.models import PendingGrading
from reviewapp.projects.models import Project
from reviewapp.storage import bulk

LEASE = timedelta(seconds=10)
Stage, Redo = PendingGrading.Stage, PendingGrading.Redo


class Row(NamedTuple):
    id: int
    candidate: int
    redo: str


def enqueue(project: Project, candidate_ids: Collection[int], redo: str = "") -> None:
    """Call with the candidates locked. Rows are replaced, so a worker still using older graders cannot finish them."""
    old = PendingGrading.objects.filter(candidate__in=candidate_ids)
    asked = dict(old.values_list("candidate", "redo"))
    if asked:
        old.delete()
    rows = [(candidate, str(redo) or asked.get(candidate, "")) for candidate in candidate_ids]
    bulk.insert(PendingGrading, "candidate redo", rows, project=project.id)


def released(held_through: Any) -> Q:
    """The rows that may be worked on. Judging costs money, so it can be held back; checks never are."""
    return Q(stage=Stage.CHECKS) | Q(candidate__gt=held_through) | Q(redo__in=[Redo.ERRORS, Redo.OUTDATED])


def rows(project: Project, stage: str | None = None) -> QuerySet[PendingGrading]:
    every = PendingGrading.objects.filter(project=project)
    return every.filter(stage=stage) if stage else every


def due(project: Project, stage: str | None = None) -> QuerySet[PendingGrading]:
    return rows(project, stage).filter(released(project.held_through))


def lease(project: Project, stage: str, worker: str, limit: int) -> list[Row]:
    now = timezone.now()
    available = due(project, stage).filter(available_at__lte=now).order_by("candidate")
    if not available.exists():
        return []
    with transaction.atomic():
        locked = available.select_for_update(skip_locked=True).values_list("id", "candidate", "redo")[:limit]
        leased = [Row(*row) for row in locked]
        _these(leased).update(worker=worker, available_at=now + LEASE)
    return leased


def _these(leased: Collection[Row]) -> QuerySet[PendingGrading]:
    return PendingGrading.objects.filter(id__in=[row.id for row in leased])


def renew(worker: str) -> None:
    _reschedule(worker, LEASE, holder=worker)


def release(worker: str) -> None:
    _reschedule(worker, timedelta(0), holder="")


@transaction.atomic
def _reschedule(worker: str, delay: timedelta, holder: str) -> None:
    # A row that someone else has locked is being replaced or taken over; waiting for it could deadlock.
    mine = PendingGrading.objects.filter(worker=worker).select_for_update(skip_locked=True).values_list("id", flat=True)
    PendingGrading.objects.filter(id__in=list(mine)).update(worker=holder, available_at=timezone.now() + delay)


def pass_to_judges(leased: Collection[Row]) -> None:
    _these(leased).update(stage=Stage.JUDGES, worker="", available_at=timezone.now())


def finish(leased: Collection[Row]) -> None:
    _these(leased).delete()


def forget_redos(project: Project) -> None:
    """The check stage then drops the rows that were there only to be graded again."""
    redos = rows(project).filter(redo__in=[Redo.ERRORS, Redo.OUTDATED]).select_for_update(skip_locked=True)
    PendingGrading.objects.filter(id__in=redos.values("id")).update(redo="", stage=Stage.CHECKS)
