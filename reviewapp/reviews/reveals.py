"""Keeping people blind to the items that they may still label or rule on, until they choose otherwise."""

from collections import defaultdict
from collections.abc import Collection

from django.db import transaction
from django.db.models import Exists, Max, OuterRef, Q, QuerySet
from django.utils import timezone

from reviewapp.cases.candidates import lock_candidates
from reviewapp.projects import history
from reviewapp.projects.models import ClaimVersion, Member
from reviewapp.reviews.models import Dispute, Label, Lease, Queue, Reveal, Ruling, Seat
from reviewapp.reviews.queues import queues_of
from reviewapp.reviews.seats import blind, involving, unseated
from reviewapp.storage import bulk

Saw = Reveal.Saw


def has_seen(
    member_id: int, candidate_ids: Collection[int], claim: int, what: Collection[str] = Reveal.UNBLINDING
) -> bool:
    """Since that claim version has existed."""
    seen = Reveal.objects.filter(member=member_id, candidate__in=candidate_ids, saw__in=what)
    return seen.filter(newest_claim__gte=claim).exists()


def is_blind(lease: Lease) -> bool:
    """Training is for learning the answers, so it does not mind who has seen them."""
    training = lease.seat_id is None and lease.queue.purpose == Queue.Purpose.TRAINING
    return training or not has_seen(lease.member_id, lease.sides, lease.oldest_claim)


def _blind_seats(member: Member, queues: list[Queue]) -> QuerySet[Seat]:
    """The seats that this person holds, or could yet get, on candidates that they have not had revealed."""
    alike = defaultdict(list)
    for queue in queues:
        alike[queue.oldest_claim].append(queue)
    unrevealed = Q(*(Q(queue__in=group) & blind(member, group[0]) for group in alike.values()), _connector=Q.OR)
    return Seat.objects.filter(unseated(member), unrevealed, queue__in=queues, state__in=Seat.UNFILLED)


def still_to_label(member: Member, candidate_ids: Collection[int]) -> set[int]:
    seats = _blind_seats(member, queues_of(member)).filter(involving(candidate_ids))
    return {side for sides in seats.values_list("candidate", "rival") for side in sides} & set(candidate_ids)


def verdicts_withheld(member: Member) -> Q:
    """Matches the candidates that this lead may still label, or that wait for a ruling, which is made blind too."""
    queues = queues_of(member)
    withheld = Q(Exists(_blind_seats(member, queues).filter(candidate=OuterRef("pk"))))
    if of_pairs := [queue for queue in queues if queue.asked[0].pairwise]:
        withheld |= Q(Exists(_blind_seats(member, of_pairs).filter(rival=OuterRef("pk"))))
    disputes = Dispute.objects.filter(project=member.project_id, open=True, claim__current=True, subject__retired=False)
    seen = Reveal.objects.filter(member=member, saw=Saw.VERDICTS, newest_claim__gte=OuterRef("claim"))
    for side in ("subject__candidate", "subject__rival"):
        unseen = disputes.filter(~Exists(seen.filter(candidate=OuterRef(side))), Q((f"{side}__isnull", False)))
        withheld |= Q(id__in=unseen.values(side))
    return withheld


def reveal(member: Member, candidate_ids: Collection[int], saw: str = Saw.LABELS) -> None:
    """Call before showing anyone labels or verdicts. It keeps them out of later seats as well."""
    if not candidate_ids:
        return
    newest = ClaimVersion.objects.filter(project=member.project_id).aggregate(id=Max("id"))["id"] or 0

    def unseen(ids: list[int]) -> list[int]:
        seen = Reveal.objects.filter(member=member, candidate__in=ids, saw__in={Saw.VERDICTS, saw}, newest_claim=newest)
        return sorted(set(ids) - set(seen.values_list("candidate", flat=True)))

    for chunk in filter(unseen, bulk.chunks(sorted(candidate_ids))):
        with transaction.atomic():
            lock_candidates(chunk)
            fresh = unseen(chunk)
            bulk.insert(
                Reveal,
                "candidate",
                [(candidate,) for candidate in fresh],
                member=member.id,
                saw=str(saw),
                newest_claim=newest,
            )
            if saw in Reveal.UNBLINDING:
                held = Seat.objects.filter(involving(fresh), member=member, state=Seat.State.HELD)
                held.update(held_until=timezone.now())
            history.record(member.project_id, member, f"{saw}.revealed", candidates=fresh)


def labelled_by(member: Member, candidate_ids: Collection[int]) -> set[int]:
    labels = Label.objects.filter(subject__candidate__in=candidate_ids, member=member, batch=0)
    return set(labels.values_list("subject__candidate", flat=True))


def note_decisions_shown(lead: Member, candidate_ids: Collection[int]) -> None:
    """Call before listing decisions: whoever has seen one cannot correct a label or a ruling on it blind."""
    ruled = Ruling.objects.filter(subject__candidate__in=candidate_ids, subject__disputes__open=False)
    correctable = labelled_by(lead, candidate_ids) | set(ruled.values_list("subject__candidate", flat=True))
    reveal(lead, correctable, Saw.DECISION)
