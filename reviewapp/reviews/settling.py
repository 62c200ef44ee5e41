"""Bringing everything that follows from grades, labels and rulings up to date."""

from collections.abc import Collection
from dataclasses import dataclass

from reviewapp.cases.elements import follow_lists
from reviewapp.grading.graders import GradedClaim, graded_claims
from reviewapp.grading.grades import Sheet, load_sheets
from reviewapp.projects.models import Project
from reviewapp.reviews import decisions, escalation, references, reuse
from reviewapp.reviews.panels import load_panels, qualifications


@dataclass(frozen=True)
class Settled:
    """What settling had to read anyway: the current rubric, and each candidate's grades."""

    claims: list[GradedClaim]
    sheets: dict[int, Sheet]


def settle(project_id: int, candidate_ids: Collection[int], *, thorough: bool = False) -> Settled:
    """Seats, references, disputes, decisions and escalations. Call with the candidates locked.

    Escalations are looked at where a decision changed; `thorough` looks at them all.
    """
    # Read under the locks: an import or a new rubric may have landed since the caller loaded the project.
    project = Project.objects.get(pk=project_id)
    versions = {claim.id: claim for claim in project.claims.all()}
    claims = graded_claims(project, [claim for claim in versions.values() if claim.current])
    follow_lists(candidate_ids, {graded.claim.each for graded in claims} - {""}, project.published_batch)
    sheets = load_sheets(project, candidate_ids)
    subjects = [subject for sheet in sheets.values() for subject in sheet.grades]

    panels = load_panels(project, versions, sheets)
    qualified = qualifications(project, versions, panels)
    reuse.fill_seats(panels, qualified)
    said = references.refresh(project, versions, subjects, panels, qualified)
    decided, changed = decisions.refresh(project, claims, sheets, said)
    escalation.sync(project, claims, {c: decided.get(c) for c in (sheets if thorough else changed)})
    return Settled(claims, sheets)
