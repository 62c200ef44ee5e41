"""Keeping leads blind to the items that they may still label, until they choose otherwise."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from reviewapp.cases.candidates import lock_candidates
from reviewapp.projects import history
from reviewapp.projects.models import Member
from reviewapp.reviews.models import Reveal, Seat
from reviewapp.reviews.seats import open_to


def still_to_label(member: Member, candidate_ids: Collection[int]) -> set[int]:
    """Those of the candidates on which this person holds, or could yet get, a blind seat."""
    unfinished = Seat.objects.filter(candidate__in=candidate_ids).exclude(state=Seat.State.DONE)
    theirs = unfinished.filter(Q(member=member) | Q(id__in=open_to(member, unfinished)))
    return set(theirs.values_list("candidate", flat=True)) - _revealed(member, candidate_ids)


def _revealed(member: Member, candidate_ids: Collection[int]) -> set[int]:
    return set(Reveal.objects.filter(member=member, candidate__in=candidate_ids).values_list("candidate", flat=True))


def reveal(member: Member, candidate_ids: Collection[int]) -> None:
    """Call before showing anyone other people's labels. It also keeps them out of later queues' seats."""
    if not set(candidate_ids) - _revealed(member, candidate_ids):
        return
    with transaction.atomic():
        lock_candidates(candidate_ids)
        fresh = sorted(set(candidate_ids) - _revealed(member, candidate_ids))
        Reveal.objects.bulk_create(Reveal(member=member, candidate_id=candidate) for candidate in fresh)
        Seat.objects.filter(candidate__in=fresh, member=member, state=Seat.State.HELD).update(held_until=timezone.now())
        history.record(member.project_id, member, "labels.revealed", candidates=fresh)
