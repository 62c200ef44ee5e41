"""Asking about an item again: for one more label on a dispute, or under a new version of a claim."""

from collections import Counter
from dataclasses import replace

from django.db import transaction
from django.db.models import Count, Q, QuerySet

from reviewapp.cases.candidates import lock_candidates
from reviewapp.core import sampling
from reviewapp.core.errors import BadInput, Conflict
from reviewapp.projects import history
from reviewapp.projects.access import Action, may, members_who_may
from reviewapp.projects.models import ClaimVersion, Member, Project
from reviewapp.reviews import disputes, draws, seats
from reviewapp.reviews.models import Dispute, Item, Label, Queue, Reference, Seat
from reviewapp.reviews.queues import Terms, live_queues, set_state
from reviewapp.reviews.reveals import has_seen, reveal

# Reviewers see the name, so it does not say that a tie is being broken.
MORE = "assorted"


def ask_one_more(lead: Member, dispute: Dispute) -> None:
    """For every open dispute on its item."""
    still_open = disputes.open_disputes(lead.project).filter(id__in=disputes.on_item_of(dispute))
    for each in list(still_open) or [dispute]:
        _ask_one_more(lead, each)


def _ask_one_more(lead: Member, dispute: Dispute) -> None:
    """On the item that the others labelled where there is one, so that the new reviewer can tell it from no other."""
    subject, claim = dispute.subject, dispute.claim
    this = Dispute.objects.filter(pk=dispute.pk, open=True)
    if this.filter(disputes.awaiting_label()).exists():
        return
    voices = {member for _, asked, member in disputes.labellers(lead.project, [subject.id]) if asked == claim.id}
    items = Item.objects.filter(candidate=subject.candidate_id, rival=subject.rival_id, queue__claims=claim)
    terms = _terms_of(Queue.objects.filter(items__in=items).exclude(purpose__in=Queue.PRACTICE), lead)
    needed = {*terms.requires, *filter(None, [claim.requires])}
    people = members_who_may(lead.project, Action.LABEL).exclude(id__in=[lead.id, *voices])
    able = [p for p in people if needed <= p.qualifications.keys() and not has_seen(p.id, subject.sides, claim.id)]
    if not able or not seats.shown_as_examples(lead.project_id, claim.created_at).isdisjoint(subject.sides):
        raise Conflict(f"nobody else in the project {'is qualified to' if needed else 'could'} label this item blind")
    open_items = items.filter(queue__state=Queue.State.OPEN).exclude(queue__purpose__in=Queue.PRACTICE)
    item = next((item for item in open_items if _could_take(item, able)), None)
    # The named reviewers have all spoken, so this goes to anyone with the qualifications.
    queue = item.queue if item else _queue_for_more(claim, replace(terms, reviewers=[]))
    with transaction.atomic():
        lock_candidates(subject.sides)
        if not this.exists():
            raise Conflict("this dispute has already been settled")
        disputes.refuse_if_held(lead, this)
        if this.filter(disputes.awaiting_label()).exists():
            return
        reveal(lead, subject.sides)
        if item is None:
            place = seats.Place(subject.id, subject.candidate_id, subject.rival_id, 0, 0)
            item = items.filter(queue=queue).first() or Item.objects.get(pk=seats.add_items(queue, [place])[0])
        block = item.seats.values_list("block", flat=True).first() or 0
        # With a seat of their own, those who have spoken cannot be given the new one.
        for member in voices - set(item.seats.values_list("member", flat=True)):
            seats.add_seat(item, block, member_id=member, state=Seat.State.BARRED)
        seats.add_seat(item, block, extra=True)
        seats.look_back(queue.id, block)
        disputes.let_go(lead)
        history.record(lead.project_id, lead, "label.requested", candidate=subject.candidate_id, queue=queue.id)


def _could_take(item: Item, people: list[Member]) -> bool:
    seated = set(item.seats.values_list("member", flat=True))
    return any(item.queue.admits(person) and person.id not in seated for person in people)


def _terms_of(queues: QuerySet[Queue], owner: Member | None) -> Terms:
    """Whoever follows up on these queues needs what their reviewers needed."""
    terms = [Terms.of(queue) for queue in queues]
    named = {member for each in terms for member in each.reviewers if may(member, Action.LABEL)}
    requires = sorted({name for each in terms for name in each.requires})
    return Terms(owner, list(named) if all(each.reviewers for each in terms) else [], requires)


def _queue_for_more(claim: ClaimVersion, terms: Terms) -> Queue:
    queues = claim.queues.filter(purpose=Queue.Purpose.FOLLOW_UP, state=Queue.State.OPEN, name__startswith=MORE)
    return queues.filter(reviewers=[], requires=terms.requires).first() or draws.fill_queue(
        _start(MORE, Queue.Purpose.FOLLOW_UP, claim, 1, terms), [], terms.owner
    )


def _start(stem: str, purpose: str, claim: ClaimVersion, overlap: int, terms: Terms) -> Queue:
    plan = draws.Plan(draws.free_name(claim.project, stem), purpose, overlap=overlap)
    return draws.start_queue(claim.project, plan, [claim], terms)


def _earlier_versions(claim: ClaimVersion) -> QuerySet[ClaimVersion]:
    versions = claim.project.claims.filter(key=claim.key, current=False)
    return versions.filter(kind="pairwise") if claim.pairwise else versions.exclude(kind="pairwise")


def queues_behind(claim: ClaimVersion) -> QuerySet[Queue]:
    """The drawn queues that still ask an earlier version of it."""
    queues = Queue.objects.filter(claims__in=_earlier_versions(claim), standing=False)
    # An audit's verdict is about the rubric that it began with.
    return queues.exclude(purpose__in=[*Queue.PRACTICE, Queue.Purpose.AUDIT]).exclude(state=Queue.State.DRAWING)


def affected(claim: ClaimVersion, *, disputed_only: bool = False) -> dict[draws.Sides, int]:
    """The items labelled under an earlier version and not yet asked under this one, with the labels that each needs."""
    project, earlier = claim.project, list(_earlier_versions(claim))
    labels = Label.objects.filter(seats.both_current(project, "subject__"), claim__in=earlier).counted(project)
    if disputed_only:
        labels = labels.filter(subject__in=Dispute.objects.filter(claim__in=earlier).values("subject"))
    counts = labels.filter(extra=False).values_list("subject__candidate", "subject__rival")
    needed = {(candidate, rival): n for candidate, rival, n in counts.annotate(n=Count("member", distinct=True))}
    planned = Seat.objects.filter(queue__in=queues_behind(claim), state__in=Seat.WANTED, extra=False)
    planned = planned.exclude(Q(queue__state=Queue.State.CLOSED) & ~Q(state=Seat.State.DONE))
    for (_, *sides), size in Counter(planned.values_list("item", "candidate", "rival")).items() if needed else ():
        if tuple(sides) in needed:
            needed[sides[0], sides[1]] = max(needed[sides[0], sides[1]], size)
    answered = Reference.objects.filter(claim=claim).values_list("subject__candidate", "subject__rival")
    again = claim.queues.filter(purpose__in=[Queue.Purpose.FOLLOW_UP, Queue.Purpose.PICKED], state__in=Queue.LIVE)
    covered = {*answered, *Item.objects.filter(queue__in=again).values_list("candidate", "rival")} if needed else set()
    return {sides: min(n, sampling.MAX_OVERLAP) for sides, n in needed.items() if sides not in covered}


def requeue(claim: ClaimVersion, actor: Member | None = None, *, disputed_only: bool = False) -> Queue | None:
    """Ask the current version of this one claim wherever an earlier version was answered.

    Samples then move on to it, and stay random. The disputed items alone are no sample, so they count as hand-picked.
    """
    needed, behind = affected(claim, disputed_only=disputed_only), [] if disputed_only else list(queues_behind(claim))
    if not (needed or behind):
        raise BadInput(f"nothing that was labelled under an earlier version of {claim.key} is left to ask again")
    queue = None
    if needed:
        purpose = Queue.Purpose.PICKED if disputed_only else Queue.Purpose.FOLLOW_UP
        terms = _terms_of(queues_behind(claim), actor)
        queue = _start(f"{claim.key[:50]}-v{claim.number}", purpose, claim, max(needed.values()), terms)
        ranked = enumerate(sampling.draw(sorted(needed), None, queue.seed))
        places = [seats.Place(rank, *sides, rank // sampling.BLOCK_SIZE, needed[sides]) for rank, sides in ranked]
        draws.fill_queue(queue, places, actor)
    with transaction.atomic():
        for old in behind:
            old.earlier_claims += [other.id for other in old.asked if other.key == claim.key]
            old.save(update_fields=["earlier_claims"])
            old.claims.set([claim, *(other for other in old.asked if other.key != claim.key)])
        history.record(claim.project_id, actor, "claim.requeued", claim=claim.id, moved=[old.id for old in behind])
    return queue


def stop_asking_retired(project: Project) -> list[str]:
    """Take retired claims out of the drawn queues, and close those that ask nothing else. Returns the closed ones."""
    current, closed = set(project.claims.filter(current=True).values_list("key", flat=True)), []
    for queue in live_queues(project).filter(standing=False).exclude(purpose=Queue.Purpose.AUDIT):
        retired = [claim for claim in queue.asked if claim.key not in current]
        if len(retired) == len(queue.asked):
            set_state(queue, Queue.State.CLOSED)
            closed.append(queue.name)
        elif retired:
            queue.earlier_claims += [claim.id for claim in retired]
            queue.save(update_fields=["earlier_claims"])
            queue.claims.remove(*retired)
    return closed
