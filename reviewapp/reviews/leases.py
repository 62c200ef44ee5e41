"""Choosing a person's next item, holding it for them, and letting it go."""

from datetime import timedelta
from typing import Any, NamedTuple

from django.db import IntegrityError, transaction
from django.utils import timezone

from reviewapp.cases.candidates import lock_candidates
from reviewapp.core import sampling
from reviewapp.core.errors import Conflict, NotFound
from reviewapp.core.text import storable
from reviewapp.projects import history
from reviewapp.projects.access import Action, require
from reviewapp.projects.models import Member
from reviewapp.reviews import practice, seats
from reviewapp.reviews.models import Lease, Queue, Seat
from reviewapp.reviews.questions import questions_on
from reviewapp.reviews.reveals import is_blind

LEASE_TIME = timedelta(minutes=15)


class Choice(NamedTuple):
    candidate: int
    rival: int | None
    item: int | None = None
    seat: int | None = None
    resume_block: int = 0


def access_lease(user: Any, public_id: str, project: str | None = None) -> Lease:
    leases = Lease.objects.select_related("seat", "member__project", "queue")
    lease = leases.filter(public_id=storable(public_id), member__user=user.pk).first()
    if lease is None or project not in (None, lease.member.project.slug):
        raise NotFound("you hold no such seat")
    require(lease.member, Action.LABEL)
    return lease


def last_lease(queue: Queue, member: Member) -> Lease | None:
    return queue.leases.filter(member=member).select_related("seat").order_by("-turn").first()


def last_labelled(last: Lease | None) -> str:
    """The public id to go back to, once `last` is over."""
    return "" if last is None else last.public_id if last.labelled else last.previous


def labelled_so_far(last: Lease | None) -> int:
    return last.labelled_before + last.labelled if last else 0


def next_lease(queue: Queue, member: Member) -> Lease | None:
    """The lease that this person already holds, else a new one, else None."""
    while queue.state == Queue.State.OPEN:
        last = last_lease(queue, member)
        if last and hold(last):
            return last
        choice = _choose(queue, member, last)
        if choice is None:
            break
        try:
            lease = _take(queue, member, choice, last)
        except IntegrityError:
            # The same person asked twice at once, and their other request won.
            if not queue.leases.filter(member=member, turn__gt=last.turn if last else 0).exists():
                raise
            continue
        if lease:
            return lease
    return None


def hold(lease: Lease) -> bool:
    """Whether it is still theirs to label. If so, it is kept for them a while longer."""
    if lease.labelled or lease.skip:
        return False
    seat, now = lease.seat, timezone.now()
    if seat is None:
        return is_blind(lease)
    if seat.member_id != lease.member_id or seat.held_until is None:
        return False
    if seat.held_until - now > LEASE_TIME / 2:
        return True
    mine = Seat.objects.filter(pk=seat.pk, member=lease.member_id, state=Seat.State.HELD)
    return is_blind(lease) and bool(mine.update(held_until=now + LEASE_TIME))


def _choose(queue: Queue, member: Member, last: Lease | None) -> Choice | None:
    if queue.practice:
        items = practice.items_left(queue, member).exclude(seats.skipped(member, "pk"))
        rows = items.values_list("candidate", "rival", "id")
        row = min(rows, key=lambda row: _shuffled(queue, member, *row[:2]), default=None)
        return Choice(*row) if row else None
    from_block = last.resume_block if last else 0
    # The second look finds a seat that came free behind them just as they moved on.
    choice = _seat(queue, member, from_block) or (_seat(queue, member, 0) if from_block else None)
    if choice and sampling.chance(queue.seed, member.id, f"gold {last.turn if last else 0}") < queue.gold_share:
        gold = practice.gold_for(queue, member)
        return Choice(gold.candidate_id, gold.rival_id, resume_block=from_block) if gold else choice
    return choice


def _shuffled(queue: Queue, member: Member, candidate: int, rival: int | None) -> bytes:
    return sampling.personal_order(queue.seed, member.id, f"{candidate} {rival}")


def _seat(queue: Queue, member: Member, from_block: int) -> Choice | None:
    """A lapsed seat if there is one, else one from the earliest unfinished block."""
    theirs = seats.open_to(member, queue).exclude(seats.skipped(member)).order_by("block")
    rows, limit = theirs.values_list("block", "candidate", "rival", "item", "id"), sampling.BLOCK_SIZE * queue.overlap
    lapsed = list(rows.filter(state=Seat.State.HELD, held_until__lte=timezone.now())[:limit])
    options = lapsed or list(rows.filter(state=Seat.State.FREE, block__gte=from_block)[:limit])
    if not options:
        return None
    block, *found = min(options, key=lambda row: (row[0], _shuffled(queue, member, *row[1:3]), row[4]))
    # A standing queue gains items of high risk ahead of where anyone has got to.
    return Choice(*found)._replace(resume_block=from_block if lapsed or queue.standing else block)


@transaction.atomic
def _take(queue: Queue, member: Member, choice: Choice, last: Lease | None) -> Lease | None:
    """None if someone else got there first."""
    if choice.seat:
        lock_candidates([choice.candidate])
        still_open = seats.open_to(member, queue).filter(seats.unheld(), pk=choice.seat)
        if not still_open.update(member=member, state=Seat.State.HELD, held_until=timezone.now() + LEASE_TIME):
            return None
    questions = questions_on(member.project, queue.asked, choice.candidate, choice.rival)
    side = sampling.chance(queue.seed, member.id, f"side {choice.candidate} {choice.rival}")
    return Lease.objects.create(
        queue=queue,
        member=member,
        candidate_id=choice.candidate,
        rival_id=choice.rival,
        item_id=choice.item,
        seat_id=choice.seat,
        asked=[[question.claim.id, question.subject] for question in questions],
        sides_swapped=bool(choice.rival) and side < 0.5,
        turn=last.turn + 1 if last else 1,
        labelled_before=labelled_so_far(last),
        previous=last_labelled(last),
        resume_block=choice.resume_block,
    )


@transaction.atomic
def skip(lease: Lease) -> None:
    """The seat is open to others at once. The person meets the item again only if they ask to."""
    lock_candidates([lease.candidate_id])
    unlabelled = Lease.objects.filter(pk=lease.pk, answers_digest="")
    if not unlabelled.exists():
        raise Conflict("you have already labelled that item")
    if unlabelled.filter(skip="").update(skip=Lease.Skip.ASIDE):
        mine = Seat.objects.filter(pk=lease.seat_id or 0, member=lease.member_id, state=Seat.State.HELD)
        mine.update(held_until=timezone.now())
        history.record(lease.member.project_id, lease.member, "item.skipped", candidate=lease.candidate_id)


def recall_skipped(queue: Queue, member: Member) -> None:
    queue.leases.filter(member=member, skip=Lease.Skip.ASIDE).update(skip=Lease.Skip.RECALLED)
