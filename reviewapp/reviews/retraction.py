"""Taking one person's labels out of every figure and decision. The rows stay."""

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from reviewapp.cases.candidates import lock_candidates
from reviewapp.core.answers import read_note
from reviewapp.core.errors import BadInput
from reviewapp.grading.grades import load_sheets
from reviewapp.projects import history
from reviewapp.projects.models import Member
from reviewapp.reviews import seats
from reviewapp.reviews.models import Label, Queue, Seat
from reviewapp.reviews.panels import load_panels
from reviewapp.reviews.settling import settle
from reviewapp.storage import bulk


def retractable(member: Member, queue: Queue | None = None) -> QuerySet[Label]:
    """With a queue, those that fill one of its seats."""
    labels = Label.objects.filter(claim__project=member.project_id, member=member).counted(member.project)
    if queue is None:
        return labels
    seated = queue.seats.filter(member=member, candidate=OuterRef("subject__candidate"), state=Seat.State.DONE)
    return labels.filter(Exists(seated), claim__key__in=[claim.key for claim in queue.asked])


def retract(member: Member, why: str, queue: Queue | None = None, actor: Member | None = None) -> int:
    """Returns how many labels. If it is interrupted, doing it again finishes it."""
    if not (why := read_note(why, "reason")):
        raise BadInput("say why the labels are retracted")
    total, reopened = 0, set()
    for chunk in bulk.chunks(sorted(set(retractable(member, queue).values_list("subject__candidate", flat=True)))):
        with transaction.atomic():
            lock_candidates(chunk)
            labels = retractable(member, queue).filter(subject__candidate__in=chunk)
            rows = list(labels.values_list("id", "subject", "claim", "value"))
            reopened |= _reopen_seats(member, chunk, {(subject, claim) for _, subject, claim, _ in rows})
            standing = Label.Standing.RETRACTION.value
            bulk.insert(Label, "replaces subject claim value", rows, member=member.id, standing=standing, note=why)
            history.record(member.project_id, actor, "labels.retracted", member=member.id, labels=len(rows))
            settle(member.project_id, chunk)
        total += len(rows)
    for queue_id in reopened:
        seats.look_back(queue_id)
    return total


def _reopen_seats(member: Member, candidates: list[int], questions: set[tuple[int, int]]) -> set[int]:
    """Each seat that the labels filled gives way to a free one, which this person cannot take. Returns the queues."""
    project = member.project
    panels = load_panels(project, project.claims.in_bulk(), load_sheets(project, candidates))
    filled = [
        (seat, max(other.number for other in item.seats) + 1)
        for panel in panels.values()
        for item in panel.items
        for seat in item.seats
        if (seat.member_id, seat.state) == (member.id, Seat.State.DONE) and not questions.isdisjoint(item.questions)
    ]
    Seat.objects.filter(id__in=[seat.id for seat, _ in filled]).update(state=Seat.State.RETRACTED)
    rows = [(s.item_id, s.queue_id, s.candidate_id, s.rival_id, s.block, s.extra, number) for s, number in filled]
    bulk.insert(Seat, "item queue candidate rival block extra number", rows)
    seats.follow_revisions(project, candidates)
    return {seat.queue_id for seat, _ in filled}
