"""Storing labels, and corrections to them."""

import hashlib
import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from reviewapp.cases.candidates import lock_candidates
from reviewapp.core.answers import Answer
from reviewapp.core.errors import Conflict
from reviewapp.projects import history
from reviewapp.projects.models import Project
from reviewapp.reviews import practice, seats
from reviewapp.reviews.models import Label, Lease, Queue, Reveal, Seat
from reviewapp.reviews.reveals import has_seen, is_blind
from reviewapp.reviews.settling import settle
from reviewapp.storage import bulk
from reviewapp.storage.corrections import Imported, import_verdicts

Standing = Label.Standing
_ANSWER_COLUMNS = " ".join(Answer._fields)
_NOT_COUNTED: dict[str, str] = {
    Standing.LATE: "Your label is stored, but not counted: the item had passed to someone else.",
    Standing.NOT_BLIND: "Your label is stored, but not counted: you had seen verdicts or labels for that item.",
}
_NOT_BLIND_CORRECTION = (
    "Your correction is stored, but is not blind: you had seen verdicts or labels for that item. "
    "Your earlier answers still count in the figures."
)


@dataclass(frozen=True)
class Receipt:
    repeat: bool
    notice: str = ""


def _digest(answers: list[Answer]) -> str:
    return hashlib.sha256(json.dumps(answers).encode()).hexdigest()


@transaction.atomic
def submit(lease: Lease, answers: list[Answer]) -> Receipt:
    """`answers` are to the lease's questions, with a pair's sides as they were shown.

    The labels, the seat, what follows from them and the history entry commit together.
    """
    if lease.seat_id:
        lock_candidates([lease.candidate_id])
    digest, seconds = _digest(answers), (timezone.now() - lease.started_at).total_seconds()
    if not Lease.objects.filter(pk=lease.pk, answers_digest="").update(answers_digest=digest, seconds=seconds, skip=""):
        if Lease.objects.filter(pk=lease.pk, answers_digest=digest).exists():
            return Receipt(repeat=True)
        raise Conflict("you have already labelled that item; to change your answers, correct them")
    lease.answers_digest, lease.seconds = digest, seconds
    blind = is_blind(lease)
    seat = seats.occupy(lease) if blind and lease.seat_id else None
    standing = _store(lease, answers, seat, blind, "label.added")
    if lease.queue.practice:
        practice.after_answering(lease)
    return Receipt(repeat=False, notice=_NOT_COUNTED.get(standing, ""))


def why_final(lease: Lease) -> str:
    """Why its answers cannot be corrected, if they cannot."""
    if lease.queue.practice:
        return "answers in training or in a test cannot be changed"
    if lease.queue.state == Queue.State.CLOSED:
        return "this queue is closed, so its labels cannot be changed"
    if Seat.objects.filter(item=lease.item_id or 0, member=lease.member_id, state=Seat.State.RETRACTED).exists():
        return "a lead has retracted these labels"
    return ""


@transaction.atomic
def correct(lease: Lease, answers: list[Answer]) -> Receipt:
    """New rows take the place of the old ones, as long as the person is still blind."""
    lock_candidates([lease.candidate_id])
    this = Lease.objects.filter(pk=lease.pk).exclude(answers_digest="")
    if not this.exists():
        raise Conflict("you have not labelled that item yet, so there is nothing to correct")
    if why := why_final(lease):
        raise Conflict(why)
    if not this.exclude(answers_digest=_digest(answers)).update(answers_digest=_digest(answers)):
        return Receipt(repeat=True)
    blind = not has_seen(lease.member_id, lease.sides, lease.oldest_claim, Reveal.Saw.values)
    blind = blind and seats.shown_as_examples(lease.member.project_id).isdisjoint(lease.sides)
    done = Seat.objects.filter(item=lease.item_id or 0, member=lease.member_id, state=Seat.State.DONE)
    standing = _store(lease, answers, done.first() if blind else None, blind, "label.corrected")
    return Receipt(repeat=False, notice=_NOT_COUNTED.get(standing, "") if blind else _NOT_BLIND_CORRECTION)


def _store(lease: Lease, answers: list[Answer], seat: Seat | None, blind: bool, action: str) -> str:
    if not blind:
        standing = Standing.NOT_BLIND
    else:
        standing = Standing.INDEPENDENT if seat else Standing.LATE if lease.seat_id else Standing.PRACTICE
    # Their last independent answer gives way, whether it was given on this seat or for another queue.
    subjects = [subject for _, subject in lease.asked]
    earlier = Label.objects.filter(subject__in=subjects, member=lease.member_id, standing=Standing.INDEPENDENT)
    rows = earlier.order_by("id").values_list("claim", "subject", "id") if seat else []
    replaces = {(claim, subject): row for claim, subject, row in rows}
    bulk.insert(
        Label,
        f"claim subject {_ANSWER_COLUMNS} replaces",
        [
            (claim, subject, *answer.turned(lease.sides_swapped), replaces.get((claim, subject), 0))
            for (claim, subject), answer in zip(lease.asked, answers, strict=True)
        ],
        member=lease.member_id,
        lease=lease.pk,
        seat=seat.pk if seat else lease.seat_id,
        extra=bool(seat and seat.extra),
        standing=standing.value,
        seconds=lease.seconds,
    )
    project_id = lease.member.project_id
    history.record(project_id, lease.member, action, candidate=lease.candidate_id, lease=lease.pk, standing=standing)
    if seat:
        settle(project_id, [lease.candidate_id])
    return standing


def _rows_of(leases: Collection[Lease]) -> QuerySet[Label]:
    subjects = {subject for lease in leases for _, subject in lease.asked}
    return Label.objects.filter(subject__in=subjects, lease__in=leases).order_by("id")


def caveats(leases: Collection[Lease]) -> dict[int, str]:
    """By lease, where its latest answers do not count. A gold item's look like any other."""
    words = {Standing.LATE.value: "late, so not counted", Standing.NOT_BLIND.value: "not blind, so not counted"}
    latest = dict(_rows_of(leases).values_list("lease", "standing"))
    theirs = {"item__in": [lease.item_id for lease in leases], "member__in": {lease.member_id for lease in leases}}
    retracted = set(Seat.objects.filter(**theirs, state=Seat.State.RETRACTED).values_list("item", flat=True))
    return {x.pk: "retracted" if x.item_id in retracted else words.get(latest.get(x.pk, ""), "") for x in leases}


def given_in(leases: Collection[Lease]) -> dict[int, list[Answer]]:
    """The latest answers, by lease: in the order asked, and with a pair's sides as they were shown."""
    latest = {(label.lease_id, label.claim_id, label.subject_id): label.answer for label in _rows_of(leases)}
    return {
        lease.pk: [latest[lease.pk, claim, subject].turned(lease.sides_swapped) for claim, subject in lease.asked]
        for lease in leases
        if lease.labelled
    }


def import_labels(rows: Sequence[tuple[Any, ...]], *, batch: int, known: Collection[int]) -> Imported:
    chains = Label.objects.filter(standing=Standing.INDEPENDENT)
    return import_verdicts(chains, "subject claim member", _ANSWER_COLUMNS, rows, batch=batch, known=known)


def discard_batch(project: Project, batch: int) -> None:
    bulk.discard(Label.objects.filter(claim__project=project, batch=batch))
