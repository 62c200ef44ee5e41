"""Everything that a reviewer is sent about a seat. The page and the API both show exactly this."""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from reviewapp.cases.candidates import contents
from reviewapp.cases.models import Candidate
from reviewapp.core.answers import turned_value
from reviewapp.core.blinding import blinded_item
from reviewapp.core.elements import blinded_element
from reviewapp.core.masking import Masker
from reviewapp.projects.models import ClaimVersion, Project
from reviewapp.reviews import practice
from reviewapp.reviews.models import Lease, Queue
from reviewapp.reviews.questions import Question, asked_in, by_claim


class Shown(NamedTuple):
    """`elements` has one entry for each question: its statement or checklist item, or None."""

    item: dict[str, Any]
    elements: list[Any]


def shown_items(project: Project, pairs: Collection[tuple[int, int | None]]) -> dict[Any, dict[str, Any]]:
    """By what is shown first and second. Every page that must keep a person blind gets its material here."""
    return {sides: shown.item for sides, shown in _shown(project, dict.fromkeys(pairs, ())).items()}


def show(project: Project, sides: list[int], swapped: bool, questions: Iterable[Question] = ()) -> Shown:
    first, *second = reversed(sides) if swapped else sides
    [shown] = _shown(project, {(first, second[0] if second else None): questions}).values()
    return shown


def _shown(project: Project, wanted: dict[tuple[int, int | None], Any]) -> dict[Any, Shown]:
    loaded, rules = contents({side for sides in wanted for side in sides if side}), project.policy.blinding
    systems = project.systems
    if len(systems) >= Project.MAX_SYSTEMS:
        systems = [*systems, *Candidate.objects.filter(id__in=list(loaded)).values_list("system", flat=True)]
    shown = {}
    for (first, second), questions in wanted.items():
        item = blinded_item(loaded[first])
        if second:
            other = blinded_item(loaded[second])
            item["rival"] = other["output"]
            item |= {f"rival_{name}": other[name] for name in ("evidence", "trace") if other[name] != item[name]}
        masker = Masker(item, systems, rules.mask, rules.keep)
        elements = [masker.masked(blinded_element(q.element.value)) if q.element else None for q in questions]
        shown[first, second] = Shown(masker.masked_item(), elements)
    return shown


def claim_as_asked(claim: ClaimVersion) -> dict[str, Any]:
    fields = {name: getattr(claim, name) for name in ("key", "kind", "question", "guidance", "labels", "passing")}
    return fields | {"reasons": claim.reason_codes}


def blinded_seat(lease: Lease) -> dict[str, Any]:
    questions = asked_in(lease)
    shown = show(lease.member.project, lease.sides, lease.sides_swapped, questions)
    claims = {question.claim.key: claim_as_asked(question.claim) for question in questions}
    for key, elements in by_claim(questions, shown.elements).items():
        claims[key] |= {} if elements is None else {"elements": elements}
    return {"seat": lease.public_id, "claims": list(claims.values()), "item": shown.item}


class Feedback(NamedTuple):
    value: str
    rationale: str
    agrees: bool
    mirrored: bool  # The rationale was written with a pair's sides the other way round.


def feedback(lease: Lease, questions: list[Question], values: list[str]) -> list[Feedback | None] | None:
    """For a training item that has been answered: one entry for each question, with sides as they were shown."""
    if lease.queue.purpose != Queue.Purpose.TRAINING or not lease.labelled:
        return None
    known = practice.known_answers(lease.member.project, {question.subject for question in questions})

    def marked(question: Question, value: str) -> Feedback:
        answer = known[question.key]
        right, mirrored = turned_value(answer.value, lease.sides_swapped), answer.swapped != lease.sides_swapped
        return Feedback(right, answer.rationale, practice.agrees(value, right, question.claim), mirrored)

    return [marked(q, value) if q.key in known else None for q, value in zip(questions, values, strict=True)]
