"""Keeping leads blind to the items that they may still label or rule on, until they choose otherwise."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from reviewapp.cases.candidates import lock_candidates
from reviewapp.projects import history
from reviewapp.projects.models import Member
from reviewapp.reviews.models import Dispute, Reveal, Seat
from reviewapp.reviews.seats import blind, queues_of, unseated
from reviewapp.storage import bulk


def _blind_seats(member: Member) -> QuerySet[Seat]:
    """The seats that this person holds, or could yet get, on candidates that they have not had revealed."""
    return Seat.objects.filter(
        Q(member=member) | unseated(member),
        blind(member),
        queue__in=queues_of(member),
        state__in=[Seat.State.FREE, Seat.State.HELD],
    )


def still_to_label(member: Member, candidate_ids: Collection[int]) -> set[int]:
    return set(_blind_seats(member).filter(candidate__in=candidate_ids).values_list("candidate", flat=True))


def verdicts_withheld(member: Member) -> Q:
    """Matches the candidates that this lead may still label, or that wait for a ruling, which is made blind too."""
    seen = Reveal.objects.filter(candidate=OuterRef("pk"), member=member, verdicts=True)
    disputed = Dispute.objects.filter(project=member.project_id, open=True).values("subject__candidate")
    return Q(Exists(_blind_seats(member).filter(candidate=OuterRef("pk")))) | (Q(id__in=disputed) & ~Q(Exists(seen)))


def reveal(member: Member, candidate_ids: Collection[int], *, verdicts: bool = False) -> None:
    """Call before showing anyone labels, or with `verdicts` grades too. It keeps them out of later seats as well."""

    def unseen(ids: list[int]) -> list[int]:
        seen = Reveal.objects.filter(member=member, candidate__in=ids, verdicts__in={True, verdicts})
        return sorted(set(ids) - set(seen.values_list("candidate", flat=True)))

    for chunk in filter(unseen, bulk.chunks(candidate_ids)):
        with transaction.atomic():
            lock_candidates(chunk)
            fresh = unseen(chunk)
            bulk.insert(Reveal, "candidate", [(candidate,) for candidate in fresh], member=member.id, verdicts=verdicts)
            held = Seat.objects.filter(candidate__in=fresh, member=member, state=Seat.State.HELD)
            held.update(held_until=timezone.now())
            action = "verdicts.revealed" if verdicts else "labels.revealed"
            history.record(member.project_id, member, action, candidates=fresh)
