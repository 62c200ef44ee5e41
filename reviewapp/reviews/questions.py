"""The questions on an item: each claim once, or once for each element."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from reviewapp.cases.models import Subject
from reviewapp.core.answers import Answer, read_answer
from reviewapp.core.elements import Element
from reviewapp.core.errors import BadInput
from reviewapp.core.text import counted, shown
from reviewapp.projects.models import ClaimVersion, Project
from reviewapp.reviews.models import Lease


class Question(NamedTuple):
    claim: ClaimVersion
    subject: int
    element: Element | None = None

    @property
    def name(self) -> str:
        return f"{self.claim.key}.{self.element.position}" if self.element else self.claim.key

    @property
    def key(self) -> tuple[int, int]:
        return self.subject, self.claim.id


def questions_on(project: Project, claims: Iterable[ClaimVersion], candidate: int, rival: int | None) -> list[Question]:
    subjects = Subject.objects.filter(
        candidate=candidate, rival=rival, retired=False, batch__lte=project.published_batch
    )
    rows = list(subjects.order_by("position").values_list("id", "each", "position", "element"))
    return [
        Question(claim, subject, Element(*element) if path else None)
        for claim in claims
        for subject, path, *element in rows
        if path == claim.each and claim.pairwise == bool(rival)
    ]


def question_about(claim: ClaimVersion, subject: Subject) -> Question:
    return Question(claim, subject.id, Element(subject.position, subject.element) if subject.each else None)


def asked_in(lease: Lease) -> list[Question]:
    """As they were shown, even if the queue has since moved on to a new version of a claim."""
    claims = {claim.id: claim for claim in lease.queue.asked}
    claims |= ClaimVersion.objects.in_bulk({claim for claim, _ in lease.asked} - claims.keys())
    subjects = Subject.objects.filter(id__in=[subject for claim, subject in lease.asked if claims[claim].each])
    elements = {subject: Element(*element) for subject, *element in subjects.values_list("id", "position", "element")}
    return [Question(claims[claim], subject, elements.get(subject)) for claim, subject in lease.asked]


def by_claim(questions: list[Question], values: Iterable[Any]) -> dict[str, Any]:
    """One value for each question, with those of an `each:` claim gathered into a list."""
    gathered: dict[str, Any] = {}
    for question, value in zip(questions, values, strict=True):
        key = question.claim.key
        gathered[key] = [*gathered.get(key, []), value] if question.element else value
    return gathered


def by_question(questions: list[Question], answered: Mapping[str, Any]) -> dict[str, Any]:
    """The reverse of `by_claim`."""
    given = dict(answered)
    for key in {question.claim.key for question in questions if question.element} & given.keys():
        names, answers = [question.name for question in questions if question.claim.key == key], given.pop(key)
        if not isinstance(answers, list) or len(answers) != len(names):
            problem = f"needs a list of {counted(len(names), 'answer')}, one for each of its elements"
            raise BadInput(f"{shown(key)}: {problem}", {key: problem})
        given |= zip(names, answers, strict=True)
    return given


def read_answers(questions: list[Question], given: Mapping[str, Any]) -> list[Answer]:
    """One valid answer for every question, in order, or BadInput naming each one at fault."""
    problems = dict.fromkeys(given.keys() - {question.name for question in questions}, "this queue has no such claim")
    answers = []
    for question in questions:
        try:
            answers.append(read_answer(given.get(question.name), question.claim.scale, question.claim.reason_codes))
        except BadInput as error:
            problems[question.name] = str(error)
    if problems:
        raise BadInput("; ".join(f"{shown(key)}: {problem}" for key, problem in problems.items()), problems)
    return answers
