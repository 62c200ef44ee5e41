"""Where a claim's wording gives people trouble: its disputes by reason and cause, and the notes that recur."""

from dataclasses import dataclass

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from reviewapp.cases.models import Candidate
from reviewapp.core.answers import takes_reason
from reviewapp.core.themes import Theme, themes
from reviewapp.projects.models import ClaimVersion, Member, Project
from reviewapp.reviews.disputes import current_disputes
from reviewapp.reviews.models import Dispute, Label, Ruling
from reviewapp.reviews.reveals import verdicts_withheld

NOTES_READ = 1000


@dataclass(frozen=True)
class Friction:
    """`causes` and `reasons` count disputes, commonest first."""

    open: int
    settled: int
    causes: list[tuple[str, int]]
    reasons: list[tuple[str, int]]
    themes: list[Theme]


def _shown_to(lead: Member) -> Q:
    return ~Q(Exists(Candidate.objects.filter(verdicts_withheld(lead), pk=OuterRef("subject__candidate"))))


def friction(lead: Member, claim: ClaimVersion) -> Friction:
    """Nothing here rests on an item that is withheld from the lead, but for the count of open disputes."""
    project = lead.project
    disputes = current_disputes(project).filter(claim=claim)
    settled = disputes.filter(_shown_to(lead), open=False).values("subject")
    rulings = Ruling.objects.filter(claim=claim, subject__in=settled).in_force(project.published_batch)
    labels = Label.objects.filter(claim=claim).counted(project)
    failing = [label for label in claim.labels if takes_reason(label, claim.scale)]
    notes = labels.filter(_shown_to(lead), value__in=failing).exclude(note="").order_by("-id")
    return Friction(
        disputes.filter(open=True).count(),
        settled.count(),
        _by(rulings, "cause"),
        _by(labels.filter(subject__in=settled).exclude(reason=""), "reason"),
        themes(list(notes.values_list("note", flat=True)[:NOTES_READ]), claim.reason_codes),
    )


def _by(rows: QuerySet, column: str) -> list[tuple[str, int]]:
    return list(rows.values_list(column).annotate(n=Count("subject", distinct=True)).order_by("-n", column))


def settled_disputes(lead: Member, claim: str, reason: str, cause: str) -> QuerySet[Dispute]:
    """Newest first. Each of the three narrows the list unless it is empty."""
    project: Project = lead.project
    same = {"subject": OuterRef("subject"), "claim": OuterRef("claim")}
    narrowings = {
        Q(claim__key=claim): claim,
        Q(Exists(Label.objects.filter(**same, reason=reason).counted(project))): reason,
        Q(Exists(Ruling.objects.filter(**same, cause=cause).in_force(project.published_batch))): cause,
    }
    chosen = [narrowing for narrowing, given in narrowings.items() if given]
    return current_disputes(project).filter(_shown_to(lead), *chosen, open=False).order_by("-id")
