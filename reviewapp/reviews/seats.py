"""Seats: making them, who may take them, and filling them."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Exists, Max, OuterRef, Q, QuerySet
from django.utils import timezone

from reviewapp.cases.models import is_current
from reviewapp.projects.models import Member, Project
from reviewapp.reviews.models import Item, Lease, Lesson, Queue, Reveal, Seat
from reviewapp.storage import bulk


class Place(NamedTuple):
    rank: int
    candidate: int
    rival: int | None
    block: int
    seats: int
    stratum: int | None = None
    probability: float | None = None


def add_items(queue: Queue, places: Sequence[Place]) -> Sequence[int]:
    """Call with the candidates locked."""
    rows = [(*place[:3], place.stratum, place.probability) for place in places]
    items = bulk.insert(Item, "rank candidate rival stratum probability", rows, queue=queue.id)
    examples = shown_as_examples(queue.project_id, min(claim.created_at for claim in queue.asked))
    seats = [
        (item, number, *place[1:4], (Seat.State.FREE if examples.isdisjoint(place[1:3]) else Seat.State.DROPPED).value)
        for item, place in zip(items, places, strict=True)
        for number in range(1, place.seats + 1)
    ]
    bulk.insert(Seat, "item number candidate rival block state", seats, queue=queue.id)
    return items


def add_seat(item: Item, block: int, **fields: Any) -> None:
    """Call with the candidate locked, and call `look_back` if the seat is free."""
    number = (item.seats.aggregate(last=Max("number"))["last"] or 0) + 1
    about = {"queue_id": item.queue_id, "candidate_id": item.candidate_id, "rival_id": item.rival_id}
    item.seats.create(number=number, block=block, **about, **fields)


def look_back(queue_id: int, block: int = 0) -> None:
    """A seat has come free in a block that reviewers may have passed."""
    Lease.objects.filter(queue=queue_id, resume_block__gt=block).update(resume_block=block)


def shown_as_examples(project_id: int, since: datetime | None = None) -> set[int]:
    """The candidates whose ruling every reviewer can read, so that nobody can label them blind.

    With `since`, not those that were examples only for an older wording than that.
    """
    lessons = Lesson.objects.filter(claim__project=project_id, kind=Lesson.Kind.EXAMPLE)
    if since:
        lessons = lessons.filter(Q(created_at__gte=since) | Q(claim__current=True, active=True))
    return {side for sides in lessons.values_list("candidate", "rival") for side in sides if side}


def involving(candidate_ids: Collection[int]) -> Q:
    return Q(candidate__in=candidate_ids) | Q(rival__in=candidate_ids)


def both_current(project: Project, through: str = "") -> Q:
    rival = Q((f"{through}rival", None)) | is_current(project, f"{through}rival__")
    return is_current(project, f"{through}candidate__") & rival


def follow_revisions(project: Project, candidate_ids: list[int]) -> None:
    """A label on a replaced revision would enter no figure, so nobody is asked for one."""
    seats = Seat.objects.filter(involving(candidate_ids))
    current = seats.filter(both_current(project)).values("id")
    seats.filter(state=Seat.State.FREE).exclude(id__in=current).update(state=Seat.State.VOID)
    seats.filter(id__in=current, state=Seat.State.VOID).update(state=Seat.State.FREE)


def drop(seats: QuerySet[Seat]) -> None:
    """Call with the candidates locked."""
    unfilled = seats.filter(state__in=[*Seat.UNFILLED, Seat.State.VOID])
    unfilled.update(state=Seat.State.DROPPED, member=None, held_until=None)


def unseated(member: Member) -> Q:
    """Matches the seats on items that this person has no other seat on."""
    return ~Q(Exists(Seat.objects.filter(item=OuterRef("item"), member=member).exclude(pk=OuterRef("pk"))))


def blind(member: Member, queue: Queue) -> Q:
    """Matches the rows about candidates of which this person has seen nothing that bears on the queue's claims."""
    seen = Reveal.objects.filter(member=member, saw__in=Reveal.UNBLINDING, newest_claim__gte=queue.oldest_claim)
    sides = ("candidate", "rival") if queue.asked[0].pairwise else ("candidate",)
    return Q(*(~Exists(seen.filter(candidate=OuterRef(side))) for side in sides))


def skipped(member: Member, item: str = "item") -> Q:
    return Q(Exists(Lease.objects.filter(item=OuterRef(item), member=member, skip=Lease.Skip.ASIDE)))


def open_to(member: Member, queue: Queue) -> QuerySet[Seat]:
    """Whether or not they have skipped the item, and whatever state the seat is in."""
    return queue.seats.filter(unseated(member), blind(member, queue))


def unheld() -> Q:
    return Q(state=Seat.State.FREE) | Q(state=Seat.State.HELD, held_until__lte=timezone.now())


def occupy(lease: Lease) -> Seat | None:
    """Mark a seat on the lease's item as done by its holder. Call with the candidate locked.

    That is their own seat, or, if it lapsed and passed on, any other that nobody holds.
    """
    seats = Seat.objects.filter(item=lease.item_id)
    theirs = Q(member=lease.member_id, state__in=Seat.WANTED)
    done = {"member": lease.member_id, "state": Seat.State.DONE, "held_until": None}
    if seats.filter(theirs, pk=lease.seat_id or 0).update(**done):
        return lease.seat
    own = seats.filter(member=lease.member_id).first()
    for seat in [own] if own else seats.filter(unheld()):
        if seats.filter(unheld() | theirs, pk=seat.pk).update(**done):
            return seat
    return None
