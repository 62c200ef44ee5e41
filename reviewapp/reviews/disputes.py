"""The open disputes: their order, and which lead has each in hand."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from reviewapp.cases.candidates import lock_candidates
from reviewapp.core.errors import BadInput, Conflict, NotFound
from reviewapp.core.text import storable
from reviewapp.projects.access import Action, members_who_may, require
from reviewapp.projects.models import Member, Project
from reviewapp.reviews import reveals
from reviewapp.reviews.leases import LEASE_TIME
from reviewapp.reviews.models import Dispute, Label, Queue, Reveal, Seat
from reviewapp.reviews.panels import Key
from reviewapp.reviews.seats import both_current

PAGE_SIZE = 50


def current_disputes(project: Project) -> QuerySet[Dispute]:
    """Those that still bear on a figure or a decision."""
    current = both_current(project, "subject__") & Q(claim__current=True, subject__retired=False)
    return Dispute.objects.filter(current, project=project).select_related("claim", "subject")


def open_disputes(project: Project) -> QuerySet[Dispute]:
    """Highest risk first, then oldest."""
    return current_disputes(project).filter(open=True).order_by("priority", "id")


def _after(dispute: Dispute) -> Q:
    return Q(priority__gt=dispute.priority) | Q(priority=dispute.priority, id__gt=dispute.id)


def awaiting_label() -> Exists:
    extra = Seat.objects.filter(extra=True, state__in=Seat.UNFILLED, queue__state__in=Queue.LIVE)
    return Exists(extra.filter(candidate=OuterRef("subject__candidate"), queue__claims=OuterRef("claim")))


def dispute_page(project: Project, after: str = "") -> tuple[list[Dispute], str | None]:
    """The open disputes that follow the one with the public id `after`, and the cursor for the page after that."""
    disputes = open_disputes(project).annotate(awaiting=awaiting_label()).select_related("held_by")
    if after:
        last = Dispute.objects.filter(project=project, public_id=after).first() if after.isalnum() else None
        if last is None:
            raise BadInput("the cursor is not one that this list gave out")
        disputes = disputes.filter(_after(last))
    page: list[Dispute] = list(disputes[: PAGE_SIZE + 1])
    return page[:PAGE_SIZE], page[PAGE_SIZE - 1].public_id if len(page) > PAGE_SIZE else None


def access_dispute(user: Any, public_id: str, project: str | None = None) -> tuple[Member, Dispute]:
    dispute = Dispute.objects.select_related("claim", "subject").filter(public_id=storable(public_id)).first()
    members = Member.objects.select_related("project").filter(user=user.pk)
    lead = members.filter(project=dispute.project_id).first() if dispute else None
    if dispute is None or lead is None or project not in (None, lead.project.slug):
        raise NotFound("there is no such dispute")
    require(lead, Action.RULE)
    return lead, dispute


def withheld(lead: Member, disputes: Collection[Dispute]) -> set[int]:
    """The ids of those on an item that the lead could still label blind."""
    ahead = reveals.still_to_label(lead, {side for dispute in disputes for side in dispute.subject.sides})
    return {dispute.id for dispute in disputes if not ahead.isdisjoint(dispute.subject.sides)}


def listable(lead: Member, disputes: Collection[Dispute]) -> list[Dispute]:
    """Those whose item may be shown. Learning that their own label is disputed tells a lead what another said."""
    hidden = withheld(lead, disputes)
    visible = [dispute for dispute in disputes if dispute.id not in hidden]
    reveals.reveal(lead, reveals.labelled_by(lead, {dispute.subject.candidate_id for dispute in visible}))
    return visible


def labellers(project: Project, subjects: Collection[int]) -> set[tuple[int, int, int]]:
    """Subject, claim and member of each label that counts."""
    return set(Label.objects.filter(subject__in=subjects).counted(project).values_list("subject", "claim", "member"))


def better_left_to_others(lead: Member, questions: dict[Key, int], disputed: Collection[Key]) -> dict[Key, str]:
    """Why another lead should rule instead, for those questions where one should. `questions` gives candidates."""
    others = list(members_who_may(lead.project, Action.RULE).exclude(pk=lead.pk))
    if not others:
        return {}
    labelled = labellers(lead.project, {subject for subject, _ in questions})
    looks = Reveal.objects.filter(candidate__in=list(questions.values()), saw=Reveal.Saw.VERDICTS)
    seen_at, reasons = list(looks.values_list("candidate", "member", "newest_claim")), {}
    for key, candidate in questions.items():
        seen = {(looked_at, member) for looked_at, member, newest in seen_at if newest >= key[1]}
        neutral = [other for other in others if (*key, other.id) not in labelled]
        unaware = [other for other in neutral if (candidate, other.id) not in seen]
        if (*key, lead.id) in labelled and neutral:
            reasons[key] = f"you labelled this yourself, so {neutral[0].name} or another lead must rule on it"
        elif key in disputed and (candidate, lead.id) in seen and unaware:
            reasons[key] = f"you have seen the graders' verdicts, and {unaware[0].name} can still rule blind"
    return reasons


def not_theirs(lead: Member, disputes: Collection[Dispute]) -> dict[Key, str]:
    questions = {(dispute.subject_id, dispute.claim_id): dispute.subject.candidate_id for dispute in disputes}
    return better_left_to_others(lead, questions, questions)


def held_by_another(lead: Member) -> Q:
    return Q(held_until__gt=timezone.now()) & ~Q(held_by=lead)


def refuse_if_held(lead: Member, disputes: QuerySet[Dispute]) -> None:
    if held := disputes.filter(held_by_another(lead), open=True).values_list("held_by__name", flat=True).first():
        raise Conflict(f"{held} has this dispute in hand; it comes free after 15 minutes without a ruling")


def on_item_of(dispute: Dispute) -> QuerySet[Dispute]:
    """A lead rules on all of an item's disputes together."""
    return Dispute.objects.filter(
        subject__candidate=dispute.subject.candidate_id, subject__rival=dispute.subject.rival_id
    )


@transaction.atomic
def take(lead: Member, dispute: Dispute) -> None:
    """Lease the open disputes on its item, and let go of any other. Conflict if another lead holds them."""
    lock_candidates([dispute.subject.candidate_id])
    refuse_if_held(lead, on_item_of(dispute))
    let_go(lead)
    on_item_of(dispute).filter(open=True).update(held_by=lead, held_until=timezone.now() + LEASE_TIME)


def let_go(lead: Member) -> None:
    Dispute.objects.filter(held_by=lead).update(held_by=None, held_until=None)


def take_next(lead: Member, after: Dispute | None = None) -> Dispute | None:
    """The first that this lead can rule on now; or the first after `after`, going round to the start."""
    ready = open_disputes(lead.project).exclude(held_by_another(lead)).exclude(awaiting_label())
    if after:
        ready = ready.exclude(id__in=on_item_of(after))
    for stretch in [ready.filter(_after(after)), ready.exclude(_after(after))] if after else [ready]:
        for dispute in _theirs(lead, stretch):
            with suppress(Conflict):
                take(lead, dispute)
                return dispute
    let_go(lead)
    return None


def _theirs(lead: Member, disputes: QuerySet[Dispute]) -> Iterator[Dispute]:
    rest = disputes
    while some := list(rest[:PAGE_SIZE]):
        hidden, others = withheld(lead, some), not_theirs(lead, some)
        yield from (d for d in some if d.id not in hidden and (d.subject_id, d.claim_id) not in others)
        rest = disputes.filter(_after(some[-1]))
