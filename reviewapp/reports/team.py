"""How each person labels: pace, signs of rushing, and answers on gold items, in training and in tests."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import median
from typing import Any

from django.db.models import Count, Q

from reviewapp.core.stats.figure import Figure
from reviewapp.core.stats.rates import rate
from reviewapp.projects.models import Member, Project
from reviewapp.reviews import practice
from reviewapp.reviews.models import Label, Lease, Queue

RECENT = 200
# An item is quick if it took less than this many seconds, or than this share of the others' median in its queue.
QUICK_SECONDS, QUICK_SHARE = 3, 0.25
# Rushing is at least this share of quick items, among at least this many.
RUSHING_SHARE, RUSHING_ITEMS = 0.25, 10


@dataclass(frozen=True)
class Pace:
    """Over the person's recent items."""

    items: int
    median: float
    quick: int

    @property
    def rushing(self) -> bool:
        return self.items >= RUSHING_ITEMS and self.quick >= RUSHING_SHARE * self.items


@dataclass(frozen=True)
class Record:
    member: Member
    labelled: int
    skipped: int
    pace: Pace
    gold: Figure


def team_records(project: Project) -> list[Record]:
    turns = Lease.objects.filter(member__project=project).values_list("member")
    tallies = turns.annotate(Count("seconds"), skips=Count("id", filter=~Q(skip="")))
    counts = {member: (labelled, skipped) for member, labelled, skipped in tallies}
    timed = Lease.objects.exclude(seconds=None).order_by("-id").values_list("queue", "seconds")
    recent: dict[int, list[Any]] = {member: list(timed.filter(member=member)[:RECENT]) for member in counts}
    agreed, items = defaultdict(list), defaultdict(list)
    for label, agrees in practice.marks(project, Label.objects.filter(member__in=list(counts), lease__item=None)):
        agreed[label.member_id].append(agrees)
        items[label.member_id].append(label.lease_id or 0)
    return [
        Record(m, *counts.get(m.id, (0, 0)), _pace(m.id, recent), rate(agreed[m.id], items[m.id], "no gold item met"))
        for m in project.members.order_by("name")
    ]


def _pace(member: int, recent: dict[int, list[tuple[int, float]]]) -> Pace:
    if not (theirs := recent.get(member)):
        return Pace(0, 0, 0)
    others = defaultdict(list)
    for queue, seconds in (turn for other, turns in recent.items() if other != member for turn in turns):
        others[queue].append(seconds)
    limits = {queue: QUICK_SHARE * median(times) for queue, times in others.items() if len(times) >= RUSHING_ITEMS}
    quick = sum(seconds < max(QUICK_SECONDS, limits.get(queue, 0)) for queue, seconds in theirs)
    return Pace(len(theirs), median(seconds for _, seconds in theirs), quick)


def practice_results(member: Member) -> list[tuple[Queue, practice.Result]]:
    queues = member.project.queues.filter(purpose__in=Queue.PRACTICE, leases__member=member).distinct()
    return [(queue, practice.result(queue, member)) for queue in queues]
