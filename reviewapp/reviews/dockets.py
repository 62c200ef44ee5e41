"""One item as an adjudicator sees it: every question with its labels, but no grade and nobody's name."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from django.db.models import QuerySet

from reviewapp.core.answers import Answer
from reviewapp.core.sampling import personal_order
from reviewapp.projects.models import Member
from reviewapp.projects.rubric import current_claims
from reviewapp.reviews import desk, disputes, reveals
from reviewapp.reviews.models import Dispute, Label, Lesson, Reference, Ruling
from reviewapp.reviews.questions import Question, questions_on
from reviewapp.reviews.references import last_words, rulings_in_force


@dataclass(frozen=True)
class Opinion:
    """`mirrored`: they saw a pair's sides the other way round, so "A" in their note means B here."""

    reviewer: str
    answer: Answer
    own: bool
    mirrored: bool
    extra: bool
    afterthought: Answer | None


@dataclass
class Entry:
    question: Question
    element: Any
    opinions: list[Opinion] = field(default_factory=list)
    dispute: Dispute | None = None
    awaiting_label: bool = False
    reference: Reference | None = None
    ruling: Ruling | None = None
    earlier_rulings: list[tuple[Ruling, bool]] = field(default_factory=list)  # And whether it is still the reference.
    lessons: set[str] = field(default_factory=set)

    @property
    def disputed(self) -> bool:
        return bool(self.dispute and self.dispute.open)


@dataclass(frozen=True)
class Docket:
    """Answers about a pair are in terms of the sides as shown."""

    sides: list[int]
    swapped: bool
    item: dict[str, Any]
    entries: list[Entry]


def questions_to_rule(lead: Member, sides: list[int]) -> list[Question]:
    return questions_on(lead.project, current_claims(lead.project), sides[0], sides[1] if sides[1:] else None)


def open_docket(lead: Member, sides: list[int], *, swapped: bool = False) -> Docket:
    """Records that the lead has seen the labels."""
    project = lead.project
    reveals.reveal(lead, sides)
    questions = questions_to_rule(lead, sides)
    shown = desk.show(project, sides, swapped, questions)
    entries = {
        question.key: Entry(question, element) for question, element in zip(questions, shown.elements, strict=True)
    }
    subjects = {question.subject for question in questions}

    def each_with_entry(rows: QuerySet) -> list[tuple[Any, Entry]]:
        keyed = ((row, (row.subject_id, row.claim_id)) for row in rows.filter(subject__in=subjects))
        return [(row, entries[key]) for row, key in keyed if key in entries]

    for dispute, entry in each_with_entry(Dispute.objects.annotate(awaiting=disputes.awaiting_label())):
        entry.dispute, entry.awaiting_label = dispute, dispute.awaiting
    for reference, entry in each_with_entry(Reference.objects.all()):
        entry.reference = reference
    for lesson, entry in each_with_entry(Lesson.objects.filter(active=True)):
        entry.lessons.add(lesson.kind)
    in_force = rulings_in_force(project, subjects)
    standing = last_words(in_force).values()
    for ruling, entry in each_with_entry(Ruling.objects.filter(batch__lte=project.published_batch).order_by("-id")):
        if ruling in standing:
            entry.ruling = ruling
        else:
            entry.earlier_rulings.append((ruling, ruling.blind and ruling in in_force))
    for key, opinions in _opinions(lead, sides[0], subjects, swapped).items():
        if key in entries:
            entries[key].opinions = opinions
    return Docket(sides, swapped, shown.item, list(entries.values()))


def _opinions(lead: Member, candidate: int, subjects: set[int], swapped: bool) -> dict[Any, list[Opinion]]:
    """Shuffled for each item, so that "Reviewer 1" is one person throughout it and no one in particular."""
    labels = list(Label.objects.filter(subject__in=subjects).counted(lead.project).select_related("lease"))
    labels.sort(key=lambda label: personal_order(lead.id, label.member_id, candidate))
    numbers = {member: number for number, member in enumerate(dict.fromkeys(x.member_id for x in labels), 1)}
    unblinded = Label.objects.filter(subject__in=subjects, standing=Label.Standing.NOT_BLIND).order_by("id")
    later = {(row.subject_id, row.claim_id, row.member_id): row.answer.turned(swapped) for row in unblinded}
    opinions = defaultdict(list)
    for label in labels:
        key, answer = (label.subject_id, label.claim_id), label.answer.turned(swapped)
        afterthought = later.get((*key, label.member_id))
        opinions[key].append(
            Opinion(
                reviewer=f"Reviewer {numbers[label.member_id]}",
                answer=answer,
                own=label.member_id == lead.id,
                mirrored=bool(label.lease and label.lease.sides_swapped) != swapped,
                extra=label.extra,
                afterthought=afterthought if afterthought and afterthought.value != answer.value else None,
            )
        )
    return opinions
