"""Bringing everything that follows from grades, labels and rulings up to date."""

from collections.abc import Collection
from dataclasses import dataclass

from reviewapp.cases.models import Subject
from reviewapp.grading.graders import GradedClaim, graded_claims
from reviewapp.grading.grades import Held, standing_grades
from reviewapp.projects.models import Project
from reviewapp.reviews import decisions, references, reuse
from reviewapp.reviews.panels import load_panels


@dataclass(frozen=True)
class Settled:
    """What settling had to read anyway: the current rubric, and each candidate's grades by grader."""

    claims: list[GradedClaim]
    grades: dict[int, dict[int, Held]]


def settle(project_id: int, candidate_ids: Collection[int]) -> Settled:
    """Seats, references, disputes and decisions. Call with the candidates locked; calling twice changes nothing."""
    # Read under the locks: an import or a new rubric may have landed since the caller loaded the project.
    project = Project.objects.get(pk=project_id)
    versions = {claim.id: claim for claim in project.claims.all()}
    claims = graded_claims(project, [claim for claim in versions.values() if claim.current])
    subjects = list(Subject.objects.filter(candidate__in=candidate_ids).values_list("id", "candidate", "part"))
    candidate_of = {subject: candidate for subject, candidate, _ in subjects}
    whole = {candidate: subject for subject, candidate, part in subjects if not part}

    panels = load_panels(project, candidate_of)
    reuse.fill_seats(panels)
    values = references.refresh(project, versions, candidate_of, panels)
    grades = standing_grades(project, candidate_of.keys())
    decisions.refresh(claims, whole, grades, values)
    return Settled(claims, {candidate: grades[subject] for candidate, subject in whole.items()})
