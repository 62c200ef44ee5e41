"""Turning rulings into anchored examples and gold items, and showing a claim's examples."""

from typing import Any, NamedTuple

from django.db import transaction

from reviewapp.cases.candidates import lock_candidates
from reviewapp.cases.models import Subject
from reviewapp.core.answers import turned_value
from reviewapp.core.blinding import blinded_item
from reviewapp.core.claim_spec import Example
from reviewapp.core.errors import BadInput, NotFound
from reviewapp.core.text import listed, shown
from reviewapp.projects import history
from reviewapp.projects.models import ClaimVersion, Member
from reviewapp.reviews import desk, practice, seats
from reviewapp.reviews.models import Lesson, Ruling, Seat
from reviewapp.reviews.questions import question_about
from reviewapp.reviews.settling import settle

MAX_EXAMPLES = 30


def access_ruling(lead: Member, ruling_id: int) -> Ruling:
    rulings = Ruling.objects.filter(claim__project=lead.project_id, batch__lte=lead.project.published_batch)
    ruling = rulings.select_related("subject", "claim").filter(pk=ruling_id).first()
    if ruling is None:
        raise NotFound("there is no such ruling")
    return ruling


@transaction.atomic
def set_lesson(lead: Member, subject: Subject, claim: ClaimVersion, kind: str, *, active: bool) -> None:
    """It follows the ruling in force, so it changes if that is superseded."""
    if kind not in Lesson.Kind.values:
        raise BadInput(f"{shown(kind)} is not one of {listed(Lesson.Kind.values)}")
    lock_candidates(subject.sides)
    this: dict[str, Any] = {"subject": subject, "claim": claim, "kind": kind}
    if active:
        _check_room(subject, claim, kind)
        about = {"candidate_id": subject.candidate_id, "rival_id": subject.rival_id}
        Lesson.objects.update_or_create(**this, defaults=about | {"active": True})
    else:
        Lesson.objects.filter(**this).update(active=False)
    if active and kind == Lesson.Kind.EXAMPLE:
        Lesson.objects.filter(seats.involving(subject.sides), kind=Lesson.Kind.GOLD).update(active=False)
        seats.drop(Seat.objects.filter(seats.involving(subject.sides)))
        settle(lead.project_id, subject.sides)
    history.record(lead.project_id, lead, "lesson.set", subject=subject.id, claim=claim.id, kind=kind, active=active)


def _check_room(subject: Subject, claim: ClaimVersion, kind: str) -> None:
    if kind == Lesson.Kind.GOLD and not seats.shown_as_examples(claim.project_id).isdisjoint(subject.sides):
        raise BadInput("this item has been shown as an example, so reviewers may know its answer")
    if kind == Lesson.Kind.EXAMPLE and claim.lessons.filter(kind=kind, active=True).count() >= MAX_EXAMPLES:
        raise BadInput(f"a claim may have {MAX_EXAMPLES} examples from rulings; remove one on the Rubric page")


class Anchor(NamedTuple):
    label: str
    why: str
    item: dict[str, Any]
    element: Any = None
    boundary: bool = False
    ruling: int | None = None


def anchors(member: Member, claim: ClaimVersion) -> list[Anchor]:
    """The project file's examples, then those from rulings."""
    found = []
    for example in map(Example.model_validate, claim.examples):
        item = blinded_item(example.record() | {"output": example.output})
        item |= {"rival": example.rival} if claim.pairwise else {}
        found.append(Anchor(example.label, example.why, item, example.element, example.boundary))
    lessons = claim.lessons.filter(kind=Lesson.Kind.EXAMPLE, active=True).select_related("subject").order_by("id")
    known = practice.known_answers(member.project, [lesson.subject_id for lesson in lessons])
    for subject in (lesson.subject for lesson in lessons):
        value, why, swapped, ruling = known[subject.id, claim.id]
        material = desk.show(member.project, subject.sides, swapped, [question_about(claim, subject)])
        found.append(Anchor(turned_value(value, swapped), why, material.item, material.elements[0], ruling=ruling))
    return found
