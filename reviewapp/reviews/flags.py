"""Items that a reviewer has flagged for the leads."""

from django.db import transaction
from django.db.models import QuerySet

from reviewapp.cases.candidates import lock_candidates
from reviewapp.core.answers import read_note
from reviewapp.core.errors import BadInput, NotFound
from reviewapp.projects import history
from reviewapp.projects.models import Member, Project
from reviewapp.reviews import reveals, seats
from reviewapp.reviews.models import Flag, Lease, Seat
from reviewapp.reviews.settling import settle

MAX_FLAGS_PER_TURN = 10


@transaction.atomic
def raise_flag(lease: Lease, given: object) -> bool:
    """Returns False for a repeat."""
    if not (note := read_note(given)):
        raise BadInput("say what is wrong", {"note": "say what is wrong"})
    lock_candidates([lease.candidate_id])
    notes = list(lease.flags.values_list("note", flat=True))
    if note in notes:
        return False
    if len(notes) >= MAX_FLAGS_PER_TURN:
        raise BadInput(f"you have flagged this item {MAX_FLAGS_PER_TURN} times already")
    flag = lease.flags.create(project_id=lease.member.project_id, note=note)
    history.record(flag.project_id, lease.member, "flag.raised", flag=flag.id)
    return True


def open_flags(project: Project) -> QuerySet[Flag]:
    return (
        Flag.objects.filter(project=project, closed_by=None)
        .select_related("lease__queue", "lease__member")
        .order_by("id")
    )


def access_flag(lead: Member, public_id: str) -> tuple[Flag, bool]:
    """Also whether its note is withheld: it may hold an opinion of an item that the lead can still label."""
    flags = Flag.objects.select_related("lease__queue", "lease__member", "closed_by")
    flag = flags.filter(project=lead.project_id, public_id=public_id).first()
    if flag is None:
        raise NotFound("there is no such flag")
    return flag, flag.lease.member_id != lead.id and bool(reveals.still_to_label(lead, flag.lease.sides))


@transaction.atomic
def close_flag(lead: Member, flag: Flag, reply: object, *, withdraw: bool) -> None:
    """With `withdraw`, the queue asks nobody else about the item."""
    lease = flag.lease
    lock_candidates([lease.candidate_id])
    if Flag.objects.filter(pk=flag.pk, closed_by=None).update(closed_by=lead, reply=read_note(reply, "reply")):
        if withdraw:
            seats.drop(Seat.objects.filter(item=lease.item_id or 0))
            settle(lead.project_id, [lease.candidate_id])
        history.record(lead.project_id, lead, "flag.closed", flag=flag.id, withdrawn=withdraw)
