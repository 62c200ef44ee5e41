"""What the graders said about an item's questions, for someone who has chosen to see it."""

from typing import NamedTuple

from reviewapp.core.answers import turned_value
from reviewapp.core.errors import Conflict
from reviewapp.grading.graders import graded_claims
from reviewapp.grading.models import Grade
from reviewapp.projects.models import Project
from reviewapp.reviews.models import Decision, Lease, Reveal
from reviewapp.reviews.questions import Question
from reviewapp.reviews.reveals import reveal


class Said(NamedTuple):
    grader: str
    outcome: str
    reason: str


class Verdicts(NamedTuple):
    """`grades` has one list for each question. A pair has no decision, and its outcomes use the sides as shown."""

    decision: Decision | None
    grades: list[list[Said]]


def verdicts_for_reviewer(lease: Lease, questions: list[Question]) -> Verdicts:
    if not lease.labelled or lease.queue.practice:
        raise Conflict("verdicts are shown once your label is stored, and never in training or a test")
    reveal(lease.member, lease.sides, Reveal.Saw.VERDICTS)
    return verdicts_on(lease.member.project, lease.sides, questions, lease.sides_swapped)


def verdicts_on(project: Project, sides: list[int], questions: list[Question], swapped: bool) -> Verdicts:
    claims = graded_claims(project, list({question.claim for question in questions}))
    graders = {graded.claim.id: [graded.decider] if graded.decider else graded.graders for graded in claims}
    rows = Grade.objects.filter(subject__in=[question.subject for question in questions])
    grades = {(grade.subject_id, grade.grader_id): grade for grade in rows.in_force(project.published_batch)}
    said = [
        [
            Said(grader.name, turned_value(grade.outcome, swapped), grade.evidence)
            for grader in graders[question.claim.id]
            if (grade := grades.get((question.subject, grader.id)))
        ]
        for question in questions
    ]
    return Verdicts(None if sides[1:] else Decision.objects.filter(candidate=sides[0]).first(), said)
