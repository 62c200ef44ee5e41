"""Reading and storing grades."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from reviewapp.cases.models import Subject, is_current
from reviewapp.core.elements import Element
from reviewapp.core.judge import Result
from reviewapp.core.scale import ERROR
from reviewapp.core.text import storable
from reviewapp.grading.graders import graded_claims, latest_resolutions, own_judges
from reviewapp.grading.models import Grade, Grader, Resolution
from reviewapp.projects.models import ClaimVersion, Project
from reviewapp.storage import bulk
from reviewapp.storage.corrections import Imported, import_verdicts


class Held(NamedTuple):
    """The grade that a subject holds from one grader."""

    id: int
    outcome: str
    flag: str
    resolution: int | None


@dataclass(slots=True)
class Sheet:
    """A candidate's subjects, and the grades in force on each, by grader."""

    subject: int = 0
    rivals: dict[int, int] = field(default_factory=dict)  # By the subject of each current pair.
    elements: dict[int, tuple[str, Element]] = field(default_factory=dict)  # By subject, each with its list's path.
    grades: dict[int, dict[int, Held]] = field(default_factory=dict)

    def subjects_of(self, claim: ClaimVersion) -> list[int]:
        if claim.each:
            return [subject for subject, (path, _) in self.elements.items() if path == claim.each]
        return list(self.rivals) if claim.pairwise else [self.subject]

    def is_graded_by(self, grader: Grader) -> bool:
        return all(grader.id in self.grades[subject] for subject in self.subjects_of(grader.claim))

    def element(self, subject: int) -> Element | None:
        return self.elements[subject][1] if subject in self.elements else None


class NewGrade(NamedTuple):
    subject: int
    grader: int
    replaces: int
    result: Result
    resolution: int | None = None


def load_sheets(project: Project, candidate_ids: Collection[int]) -> dict[int, Sheet]:
    published = project.published_batch
    sheets: defaultdict[int, Sheet] = defaultdict(Sheet)
    grades: dict[int, dict[int, Held]] = {}
    subjects = Subject.objects.filter(candidate__in=candidate_ids, batch__lte=published)
    columns = ("id", "candidate", "rival", "rival__replaced_in", "each", "retired", "position", "element")
    for subject, candidate, rival, replaced_in, path, retired, *element in subjects.values_list(*columns):
        sheet = sheets[candidate]
        sheet.grades[subject] = grades[subject] = {}
        if path:
            if not retired:
                sheet.elements[subject] = (path, Element(*element))
        elif rival is None:
            sheet.subject = subject
        elif not 0 < replaced_in <= published:
            sheet.rivals[subject] = rival
    # In id order, so that the last grade of each chain is the one that stays.
    rows = Grade.objects.filter(subject__in=list(grades), batch__lte=published).order_by("id")
    for subject, grader, grade, outcome, flag, resolution in rows.values_list(
        "subject", "grader", "id", "outcome", "flag", "resolution"
    ):
        grades[subject][grader] = Held(grade, outcome, flag, resolution)
    return sheets


def store_grades(new: Sequence[NewGrade]) -> None:
    """Call with the candidates locked. A grade that another worker has already stored is dropped."""
    stored = Grade.objects.filter(subject__in={grade.subject for grade in new})
    taken = set(stored.values_list("subject", "grader", "replaces"))
    rows = [
        (subject, grader, replaces, resolution, result.outcome, result.score, result.flag, storable(result.evidence))
        for subject, grader, replaces, result, resolution in new
        if (subject, grader, replaces) not in taken
    ]
    bulk.insert(Grade, "subject grader replaces resolution outcome score flag evidence", rows)


def _own_grades(project: Project, which: Q) -> QuerySet[Grade]:
    current = Grade.objects.filter(is_current(project, "subject__candidate__"), which, subject__retired=False)
    return current.in_force(project.published_batch)


def errors(project: Project) -> QuerySet[Grade]:
    """The grades in force that the project's own checks and judges failed to finish."""
    own = [graded.own_grader for graded in graded_claims(project) if graded.own_grader]
    return _own_grades(project, Q(grader__in=own, outcome=ERROR))


def outdated(project: Project) -> QuerySet[Grade]:
    """The grades in force from a model that its judge's alias no longer resolves to."""
    judges = own_judges(graded_claims(project))
    latest = [resolution.id for resolution in latest_resolutions(judges).values()]
    earlier = Resolution.objects.filter(grader__in=judges).exclude(id__in=latest)
    return _own_grades(project, Q(resolution__in=list(earlier)))


def import_grades(rows: Sequence[tuple[Any, ...]], *, batch: int, known: Collection[int]) -> Imported:
    values = "outcome score evidence raw"
    return import_verdicts(Grade.objects.all(), "subject grader", values, rows, batch=batch, known=known)


def discard_batch(project: Project, batch: int) -> None:
    bulk.discard(Grade.objects.filter(grader__claim__project=project, batch=batch))
    bulk.discard(Grader.objects.filter(claim__project=project, batch=batch))
