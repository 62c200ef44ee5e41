"""How far along a queue is, for the team and for one person."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Exists, OuterRef
from django.utils import timezone

from reviewapp.core.text import counted, listed
from reviewapp.projects.access import Action, members_who_may
from reviewapp.projects.models import Member
from reviewapp.reviews import practice
from reviewapp.reviews.models import Lease, Queue, Seat
from reviewapp.reviews.seats import blind, open_to, skipped, unheld, unseated

# Counting further would make every page that lists a long queue slow.
COUNT_UP_TO = 1000
# With this many more people than seats, somebody can take each.
SPARE_PEOPLE = 10


@dataclass(frozen=True)
class Progress:
    done: int
    total: int


def progress(queues: list[Queue]) -> dict[int, Progress]:
    """Seats filled, by queue id."""
    done, total = Counter[int](), Counter[int]()
    seats = Seat.objects.filter(queue__in=queues, state__in=Seat.WANTED)
    for queue, state, count in seats.values_list("queue", "state").annotate(Count("id")):
        total[queue] += count
        done[queue] += count * (state == Seat.State.DONE)
    return {queue.id: Progress(done[queue.id], total[queue.id]) for queue in queues}


def describe_draw(queue: Queue) -> list[str]:
    items, frame = queue.items.count(), sum(queue.strata.values_list("size", flat=True))
    noun = "ruled item" if queue.practice else "pair" if queue.asked[0].pairwise else "candidate"
    size = f"{items:,} of {counted(frame, noun)}" if frame else counted(items, noun)
    if queue.declared:
        return [f"Sample {queue.name} has {size}. It was labelled elsewhere, and declared random on import."]
    if queue.practice:
        return [f"Queue {queue.name} has {size}, and everyone does them all."]
    seats = f"{counted(queue.overlap, 'seat')} each"
    if queue.overlap > 1 and queue.overlap_share < 1:
        seats = f"{queue.overlap} seats on {queue.seats.filter(number=2).count():,} of them and 1 on the rest"
    sentences, filled = [f"Queue {queue.name} has {size}, with {seats}."], progress([queue])[queue.id]
    if queue.purpose == Queue.Purpose.AUDIT and (decoys := queue.items.filter(stratum__verdict=False).count()):
        sentences.append(f"That includes {decoys:,} that the graders rejected, so that nobody can tell the verdict.")
    if filled.done:
        sentences.append(f"Earlier labels already fill {counted(filled.done, 'seat')}.")
    if queue.qualifications:
        sentences.append(f"It is for people with the qualification {listed(queue.qualifications)}.")
    return [*sentences, *filter(None, [short_handed(queue, filled)])]


def short_handed(queue: Queue, filled: Progress) -> str:
    """Why the people whom it admits cannot finish it, if they cannot."""
    if filled.done == filled.total or queue.state not in Queue.LIVE:
        return ""
    people = [member for member in members_who_may(queue.project, Action.LABEL) if queue.admits(member)]
    if len(people) < queue.overlap:
        return f"Finishing it takes {counted(queue.overlap, 'reviewer')}, and it has {len(people)}."
    if len(people) > queue.overlap + SPARE_PEOPLE or filled.total - filled.done > 10 * COUNT_UP_TO:
        return ""
    unfilled = queue.seats.filter(state__in=Seat.UNFILLED)
    stranded = unfilled.filter(*(~(unseated(member) & blind(member, queue)) for member in people)).count()
    why = "everyone has labelled those items already, or has seen their labels or verdicts"
    return f"Nobody can take {counted(stranded, 'seat')}: {why}." if stranded else ""


@dataclass(frozen=True)
class Outlook:
    """What one person can still do in a queue, in items. `available` is exact up to COUNT_UP_TO."""

    available: int
    skipped: int
    held_by_others: int = 0
    next_free_at: datetime | None = None


def outlook(queue: Queue, member: Member) -> Outlook:
    if queue.practice:
        items = practice.items_left(queue, member)
        aside = items.filter(skipped(member, "pk")).count()
        return Outlook(items.count() - aside, aside)
    theirs, now = open_to(member, queue).exclude(skipped(member)), timezone.now()
    free = theirs.filter(state=Seat.State.FREE).order_by("block").values_list("item", flat=True)
    takeable = set(free[: (COUNT_UP_TO + 1) * queue.overlap])
    with_free_seat = Exists(Seat.objects.filter(item=OuterRef("item"), state=Seat.State.FREE))
    held = theirs.filter(state=Seat.State.HELD).annotate(others_free=with_free_seat)
    rows = list(held.values_list("item", "held_until", "member", "others_free"))
    takeable |= {item for item, until, holder, _ in rows if holder == member.id or (until and until <= now)}
    blocked = [(item, until) for item, until, _, others_free in rows if until and not others_free]
    blocked = [(item, until) for item, until in blocked if item not in takeable]
    set_aside = queue.leases.filter(member=member, skip=Lease.Skip.ASIDE).values("item")
    # Starting from the seats would read every free one.
    takeable_seat = open_to(member, queue).filter(unheld(), item=OuterRef("item"))
    aside = set_aside.filter(Exists(takeable_seat)).distinct().count()
    next_free_at = min((until for _, until in blocked), default=None)
    return Outlook(len(takeable), aside, len({item for item, _ in blocked}), next_free_at)
