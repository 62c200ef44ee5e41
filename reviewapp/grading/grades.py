"""Reading and storing grades."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.db.models import QuerySet

from reviewapp.cases.models import is_current
from reviewapp.core.scale import ERROR
from reviewapp.core.text import storable
from reviewapp.grading.models import Grade, Grader
from reviewapp.projects.models import Project
from reviewapp.storage import bulk
from reviewapp.storage.corrections import import_verdicts


class Held(NamedTuple):
    """The grade that a subject holds from one grader."""

    id: int
    outcome: str


@dataclass(frozen=True)
class Result:
    outcome: str
    evidence: str
    raw: str = ""
    provenance: dict[str, Any] = field(default_factory=dict)


def standing_grades(project: Project, subject_ids: Collection[int]) -> defaultdict[int, dict[int, Held]]:
    """By subject, then by grader."""
    grades: defaultdict[int, dict[int, Held]] = defaultdict(dict)
    rows = Grade.objects.filter(subject__in=subject_ids).in_force(project.published_batch)
    for subject, grader, grade_id, outcome in rows.values_list("subject", "grader", "id", "outcome"):
        grades[subject][grader] = Held(grade_id, outcome)
    return grades


def errors(project: Project) -> QuerySet[Grade]:
    """The grades in force that the project's own checks and judges failed to finish."""
    graders = Grader.objects.filter(claim__project=project, claim__current=True, current=True)
    own = graders.exclude(kind=Grader.Kind.IMPORTED)
    grades = Grade.objects.filter(is_current(project, "subject__candidate__"), grader__in=own, outcome=ERROR)
    return grades.in_force(project.published_batch)


def store_results(project: Project, results: dict[tuple[int, int, int], Result]) -> None:
    """Keys are (subject, grader, the grade being replaced or 0). Call with the candidates locked.

    A result that another worker has already stored is dropped.
    """
    held = standing_grades(project, {subject for subject, _, _ in results})
    rows = [
        (subject, grader, replaces, result.outcome, storable(result.evidence), storable(result.raw), result.provenance)
        for (subject, grader, replaces), result in results.items()
        if held[subject].get(grader, Held(0, "")).id == replaces
    ]
    bulk.insert(Grade, "subject grader replaces outcome evidence raw provenance", rows)


def import_grades(rows: Sequence[tuple[Any, ...]], *, batch: int, known: Collection[int]) -> set[int]:
    values = "outcome score evidence raw"
    return import_verdicts(Grade.objects.all(), "subject grader", values, rows, batch=batch, known=known)


def discard_batch(project: Project, batch: int) -> None:
    bulk.discard(Grade.objects.filter(grader__claim__project=project, batch=batch))
    bulk.discard(Grader.objects.filter(claim__project=project, batch=batch))
