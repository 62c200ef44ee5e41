"""Where the grader that decides a claim and the human reference disagree."""

from dataclasses import dataclass, replace

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, Subquery, When

from reviewapp.cases.models import Candidate
from reviewapp.core.decision import RISKS, priority
from reviewapp.grading.graders import GradedClaim, graded_claims
from reviewapp.grading.models import Grade
from reviewapp.projects.access import Action, members_who_may
from reviewapp.projects.models import Member
from reviewapp.reviews.models import Queue, Reference, Ruling, Seat
from reviewapp.reviews.references import last_words, rulings_in_force
from reviewapp.reviews.reveals import verdicts_withheld
from reviewapp.reviews.seats import both_current
from reviewapp.storage.paging import Page, page_of


@dataclass(frozen=True)
class Conflict:
    reference: Reference
    outcome: str
    second_look: Ruling | None

    @property
    def false_accept(self) -> bool:
        return bool(self.reference.claim.scale.passes(self.outcome))


def _opposed(graded: GradedClaim, grades: QuerySet[Grade]) -> Q:
    """Across the pass line where the claim has one, else on the label."""
    claim = graded.claim
    failing = [label for label in claim.labels if label not in claim.passing]
    camps = [claim.passing, failing] if claim.passing else [[label] for label in claim.labels]
    said = grades.filter(grader=graded.decider, outcome__in=claim.labels)
    ways = (Q(Exists(said.exclude(outcome__in=camp)), value__in=camp) for camp in camps)
    return Q(claim=claim) & Q(*ways, _connector=Q.OR)


def not_yet_showable(member: Member) -> Q:
    """Matches the withheld candidates, and those that others have yet to label, which may yet be disputed."""
    if not members_who_may(member.project, Action.LABEL).exclude(pk=member.pk).exists():
        return verdicts_withheld(member)
    unfilled = Seat.objects.filter(candidate=OuterRef("pk"), state__in=Seat.UNFILLED, queue__state__in=Queue.LIVE)
    return verdicts_withheld(member) | Q(Exists(unfilled))


def conflict_page(lead: Member, claim_key: str, *, looked_at: bool, page: int) -> Page:
    """Of Conflicts, highest risk first."""
    project = lead.project
    claims = [graded for graded in graded_claims(project) if graded.decider and claim_key in ("", graded.claim.key)]
    if not claims:
        return Page([])
    grades = Grade.objects.filter(subject=OuterRef("subject")).in_force(project.published_batch)
    second_looks = Exists(Ruling.objects.filter(subject=OuterRef("subject"), claim=OuterRef("claim"), blind=False))
    hidden = Candidate.objects.filter(not_yet_showable(lead))
    rows = Reference.objects.filter(
        Q(*(_opposed(graded, grades) for graded in claims), _connector=Q.OR),
        both_current(project, "subject__"),
        second_looks if looked_at else ~second_looks,
        *(~Exists(hidden.filter(pk=OuterRef(side))) for side in ("subject__candidate", "subject__rival")),
        subject__retired=False,
    )
    deciding = grades.filter(grader__in=[graded.decider for graded in claims], grader__claim=OuterRef("claim"))
    by_risk = Case(*(When(subject__candidate__risk=risk, then=priority(risk)) for risk in ("", *RISKS)))
    ordered = rows.annotate(outcome=Subquery(deciding.values("outcome")[:1])).order_by(by_risk, "subject", "claim")
    found = page_of(ordered.select_related("claim", "subject__candidate"), page)
    looks = last_words(r for r in rulings_in_force(project, [row.subject_id for row in found.rows]) if not r.blind)
    return replace(found, rows=[Conflict(r, r.outcome, looks.get((r.subject_id, r.claim_id))) for r in found.rows])
