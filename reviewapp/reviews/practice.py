"""Items whose answers are known: gold, training and tests."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

from reviewapp.core import sampling
from reviewapp.core.consensus import consensus
from reviewapp.projects import members
from reviewapp.projects.models import ClaimVersion, Member, Project
from reviewapp.reviews import reveals
from reviewapp.reviews.models import Item, Label, Lease, Lesson, Queue, Reference
from reviewapp.reviews.panels import Key
from reviewapp.reviews.references import last_words, rulings_in_force
from reviewapp.reviews.seats import blind, both_current, involving, shown_as_examples


class Known(NamedTuple):
    value: str
    rationale: str = ""
    swapped: bool = False
    ruling: int | None = None


def known_answers(project: Project, subjects: Collection[int]) -> dict[Key, Known]:
    """The last ruling, else the consensus. One person's label is not enough to mark another's by."""
    agreed = Reference.objects.filter(subject__in=subjects, source=Reference.Source.CONSENSUS)
    known = {(row.subject_id, row.claim_id): Known(row.value or "") for row in agreed}
    rulings = last_words(rulings_in_force(project, subjects))
    return known | {key: Known(r.value, r.rationale, r.sides_swapped, r.id) for key, r in rulings.items()}


def agrees(value: str, known: str, claim: ClaimVersion) -> bool:
    """By the claim's own rule, so a near miss on an ordered scale is no mistake."""
    return consensus([value, known], claim.scale, claim.consensus) is not None


def items_left(queue: Queue, member: Member) -> QuerySet[Item]:
    """In a test, not those that they have met. In training, not those that they may still label for real."""
    done = Lease.objects.filter(item=OuterRef("pk"), member=member).exclude(answers_digest="")
    items = queue.items.exclude(Exists(done))
    if queue.purpose == Queue.Purpose.TEST:
        labelled = Label.objects.filter(subject__candidate=OuterRef("candidate"), member=member, claim__in=queue.asked)
        met = Exists(labelled.exclude(lease__queue=queue))
        return items.filter(blind(member, queue), ~met).exclude(involving(shown_as_examples(queue.project_id)))
    sides = {side for row in items.values_list("candidate", "rival") for side in row if side}
    return items.exclude(involving(reveals.still_to_label(member, sides)))


def gold_for(queue: Queue, member: Member) -> Lesson | None:
    """One that this person has never met, and will not meet as an ordinary item."""
    gold = Lesson.objects.filter(both_current(member.project), kind=Lesson.Kind.GOLD, active=True)
    unmet = gold.filter(
        blind(member, queue),
        ~Exists(Label.objects.filter(subject=OuterRef("subject"), member=member)),
        ~Exists(Lease.objects.filter(candidate=OuterRef("candidate"), member=member)),
        claim__in=queue.asked,
        subject__retired=False,
    )
    lessons = list(unmet.exclude(involving(shown_as_examples(queue.project_id))).order_by("id")[:200])
    ahead = reveals.still_to_label(member, {side for lesson in lessons for side in lesson.sides})
    usable = [lesson for lesson in lessons if ahead.isdisjoint(lesson.sides)]
    return min(usable, key=lambda lesson: sampling.personal_order(queue.seed, member.id, lesson.id), default=None)


def marks(project: Project, labels: QuerySet[Label]) -> list[tuple[Label, bool]]:
    """Each person's last practice answer to each question that has a known one, and whether it agrees."""
    rows = labels.filter(standing=Label.Standing.PRACTICE).select_related("claim").order_by("id")
    latest = {(label.lease_id, label.subject_id, label.claim_id): label for label in rows}
    known = known_answers(project, {subject for _, subject, _ in latest})
    return [
        (label, agrees(label.value, known[subject, claim].value, label.claim))
        for (_, subject, claim), label in latest.items()
        if (subject, claim) in known
    ]


@dataclass(frozen=True)
class Result:
    right: int
    marked: int
    finished: bool
    # Someone who had already seen the answers to most of a test cannot pass on the rest.
    enough: bool
    passed: bool


def result(queue: Queue, member: Member) -> Result:
    marked = marks(member.project, Label.objects.filter(member=member, lease__queue=queue))
    right, finished = sum(agreed for _, agreed in marked), not items_left(queue, member).exists()
    enough = len({label.lease_id for label, _ in marked}) * 2 >= queue.items.count()
    passed = bool(queue.grants) and finished and enough and right / len(marked) >= queue.pass_mark
    return Result(right, len(marked), finished, enough, passed)


def after_answering(lease: Lease) -> None:
    """Training shows the ruling at once. A test shows nothing until its last answer, which may earn its grant."""
    queue, member = lease.queue, lease.member
    if queue.purpose == Queue.Purpose.TRAINING:
        reveals.reveal(member, lease.sides)
    elif (outcome := result(queue, member)).passed and queue.grants not in member.qualifications:
        members.grant(member, queue.grants, f"Passed {queue.name}, with {outcome.right} of {outcome.marked} right.")
