"""Storing labels."""

import hashlib
import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.utils import timezone

from reviewapp.cases.candidates import lock_candidates, whole_subjects
from reviewapp.core.answers import Answer, read_answer
from reviewapp.core.errors import BadInput, Conflict, NotFound
from reviewapp.core.text import shown, storable
from reviewapp.projects import history
from reviewapp.projects.access import Action, require
from reviewapp.projects.models import ClaimVersion, Project
from reviewapp.reviews import seats
from reviewapp.reviews.models import Label, Lease, Reveal
from reviewapp.reviews.settling import settle
from reviewapp.storage import bulk
from reviewapp.storage.corrections import Imported, import_verdicts

_NOT_COUNTED = {
    Label.Standing.LATE: "Your label is stored, but not counted: the item had passed to someone else.",
    Label.Standing.NOT_BLIND: "Your label is stored, but not counted: you had seen verdicts or labels for that item.",
}


@dataclass(frozen=True)
class Receipt:
    repeat: bool
    notice: str = ""


def access_lease(user: Any, public_id: str) -> Lease:
    leases = Lease.objects.select_related("seat", "member", "queue")
    try:
        lease = leases.get(public_id=storable(public_id), member__user=user.pk)
    except Lease.DoesNotExist:
        raise NotFound("you hold no such seat") from None
    require(lease.member, Action.LABEL)
    return lease


def read_answers(claims: list[ClaimVersion], given: Mapping[str, Any]) -> dict[int, Answer]:
    """One valid answer for every claim, by claim version id, or BadInput naming each one at fault."""
    problems = dict.fromkeys(given.keys() - {claim.key for claim in claims}, "this queue has no such claim")
    answers = {}
    for claim in claims:
        try:
            answers[claim.id] = read_answer(given.get(claim.key), claim.scale, claim.reasons)
        except BadInput as error:
            problems[claim.key] = str(error)
    if problems:
        raise BadInput("; ".join(f"{shown(key)}: {problem}" for key, problem in problems.items()), problems)
    return answers


@transaction.atomic
def submit(lease: Lease, answers: dict[int, Answer]) -> Receipt:
    """The labels, the seat, what follows from them and the history entry commit together."""
    candidate = lease.seat.candidate_id
    lock_candidates([candidate])
    digest = hashlib.sha256(json.dumps(sorted(answers.items())).encode()).hexdigest()
    if not Lease.objects.filter(pk=lease.pk, answers_digest="").update(answers_digest=digest):
        if Lease.objects.filter(pk=lease.pk, answers_digest=digest).exists():
            return Receipt(repeat=True)
        raise Conflict("you have already labelled that item, and your first answers stand")

    blind = not Reveal.objects.filter(candidate=candidate, member=lease.member_id).exists()
    seat = seats.occupy(lease) if blind else None
    standing = Label.Standing.INDEPENDENT if seat else Label.Standing.LATE if blind else Label.Standing.NOT_BLIND
    subject = whole_subjects([candidate])[candidate]
    # Another queue may have asked them some of these claims before; their newer answer then replaces the older.
    earlier = Label.objects.filter(subject=subject, member=lease.member_id, standing=Label.Standing.INDEPENDENT)
    replaces = dict(earlier.order_by("id").values_list("claim", "id")) if seat else {}
    bulk.insert(
        Label,
        "claim value reason note replaces",
        [(claim, *answer, replaces.get(claim, 0)) for claim, answer in answers.items()],
        subject=subject,
        member=lease.member_id,
        seat=seat or lease.seat_id,
        standing=standing.value,
        seconds=(timezone.now() - lease.started_at).total_seconds(),
    )
    project_id = lease.member.project_id
    history.record(project_id, lease.member, "label.added", candidate=candidate, seat=seat, standing=standing)
    settle(project_id, [candidate])
    return Receipt(repeat=False, notice=_NOT_COUNTED.get(standing, ""))


def import_labels(rows: Sequence[tuple[Any, ...]], *, batch: int, known: Collection[int]) -> Imported:
    chains = Label.objects.filter(standing=Label.Standing.INDEPENDENT)
    return import_verdicts(chains, "subject claim member", "value reason note", rows, batch=batch, known=known)


def discard_batch(project: Project, batch: int) -> None:
    bulk.discard(Label.objects.filter(claim__project=project, batch=batch))
