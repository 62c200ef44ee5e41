"""Finding and leasing a person's next seat."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from reviewapp.cases.candidates import lock_candidates
from reviewapp.cases.models import is_current
from reviewapp.core import sampling
from reviewapp.projects.models import Member, Project
from reviewapp.reviews.models import Item, Lease, Queue, Reveal, Seat
from reviewapp.storage import bulk

LEASE_TIME = timedelta(minutes=15)


def add_items(queue: Queue, places: Sequence[tuple[int, int, int]], **drawn: Any) -> None:
    """Each place is a rank, a candidate and a block. Call with the candidates locked."""
    items = bulk.insert(Item, "rank candidate", [place[:2] for place in places], queue=queue.id, **drawn)
    seats = [
        (item, number, candidate, block)
        for item, (_, candidate, block) in zip(items, places, strict=True)
        for number in range(1, queue.overlap + 1)
    ]
    bulk.insert(Seat, "item number candidate block", seats, queue=queue.id)


def follow_revisions(project: Project, candidate_ids: list[int]) -> None:
    """A label on a replaced revision would enter no figure, so nobody is asked for one."""
    seats, current = Seat.objects.filter(candidate__in=candidate_ids), is_current(project, "candidate__")
    seats.filter(state=Seat.State.FREE).exclude(current).update(state=Seat.State.VOID)
    seats.filter(current, state=Seat.State.VOID).update(state=Seat.State.FREE)


def admits(queue: Queue, member: Member) -> bool:
    return set(queue.requires) <= set(member.qualifications)


def queues_of(member: Member) -> list[Queue]:
    """The open queues that this person may label in."""
    return [queue for queue in Queue.objects.filter(project=member.project_id, open=True) if admits(queue, member)]


def unseated(member: Member) -> Q:
    """Matches the seats on items that this person has no seat on."""
    return ~Q(Exists(Seat.objects.filter(item=OuterRef("item"), member=member)))


def blind(member: Member) -> Q:
    """Matches the seats on candidates that this person has not had revealed."""
    return ~Q(Exists(Reveal.objects.filter(candidate=OuterRef("candidate"), member=member)))


def open_to(member: Member, seats: QuerySet[Seat]) -> QuerySet[Seat]:
    return seats.filter(unseated(member), blind(member))


def unheld() -> Q:
    return Q(state=Seat.State.FREE) | Q(state=Seat.State.HELD, held_until__lte=timezone.now())


def next_lease(queue: Queue, member: Member) -> Lease | None:
    """The lease that this person already holds, else a new one, else None."""
    while True:
        last = Lease.objects.filter(queue=queue, member=member).select_related("seat").order_by("-turn").first()
        if last and not last.answers_digest and _still_held(last):
            return last
        choice = _choose(queue, member, last.resume_block if last else 0)
        if choice is None:
            return None
        try:
            lease = _take(queue, member, *choice, last)
        except IntegrityError:
            # The same person asked twice at once, and their other request won.
            if not Lease.objects.filter(queue=queue, member=member, turn__gt=last.turn if last else 0).exists():
                raise
            continue
        if lease:
            return lease


def _still_held(lease: Lease) -> bool:
    seat, now = lease.seat, timezone.now()
    if seat.member_id != lease.member_id or seat.held_until is None:
        return False
    if seat.held_until - now > LEASE_TIME / 2:
        return True
    mine = Seat.objects.filter(pk=seat.pk, member=lease.member_id, state=Seat.State.HELD)
    revealed = Reveal.objects.filter(candidate=seat.candidate_id, member=lease.member_id).exists()
    return not revealed and bool(mine.update(held_until=now + LEASE_TIME))


def _choose(queue: Queue, member: Member, from_block: int) -> tuple[Seat, int] | None:
    """A lapsed seat if there is one, else one from the earliest unfinished block; and where to look next time."""
    seats = open_to(member, queue.seats.all()).order_by("block")
    limit = sampling.BLOCK_SIZE * queue.overlap
    columns = ("block", "item", "id", "candidate")
    lapsed = list(seats.filter(state=Seat.State.HELD, held_until__lte=timezone.now()).values_list(*columns)[:limit])
    options = lapsed or list(seats.filter(state=Seat.State.FREE, block__gte=from_block).values_list(*columns)[:limit])
    if not options:
        return None
    block, item, seat_id, candidate = min(
        options, key=lambda seat: (seat[0], sampling.personal_order(queue.seed, member.id, seat[1]), seat[2])
    )
    # A standing queue gains items of high risk ahead of where anyone has got to.
    return Seat(id=seat_id, item_id=item, candidate_id=candidate), from_block if lapsed or queue.standing else block


@transaction.atomic
def _take(queue: Queue, member: Member, seat: Seat, resume_block: int, last: Lease | None) -> Lease | None:
    """None if someone else got there first."""
    lock_candidates([seat.candidate_id])
    still_open = open_to(member, Seat.objects.filter(unheld(), pk=seat.pk))
    if not still_open.update(member=member, state=Seat.State.HELD, held_until=timezone.now() + LEASE_TIME):
        return None
    return Lease.objects.create(
        queue=queue,
        member=member,
        seat=seat,
        turn=last.turn + 1 if last else 1,
        labelled_before=labelled_so_far(last),
        resume_block=resume_block,
    )


def labelled_so_far(last: Lease | None) -> int:
    return last.labelled_before + bool(last.answers_digest) if last else 0


def occupy(lease: Lease) -> int | None:
    """Mark a seat on the lease's item as done by its holder, and return its id. Call with the candidate locked.

    That is their own seat, or, if it lapsed and passed on, any other that nobody holds.
    """
    seats = Seat.objects.filter(item=lease.seat.item_id)
    done = {"member": lease.member_id, "state": Seat.State.DONE, "held_until": None}
    if seats.filter(pk=lease.seat_id, member=lease.member_id).update(**done):
        return lease.seat_id
    own = seats.filter(member=lease.member_id).first()
    for seat in [own] if own else seats.filter(unheld()):
        if seats.filter(unheld() | Q(member=lease.member_id), pk=seat.pk).update(**done):
            return seat.pk
    return None
