"""Who may work in a queue, and the terms that a lead can change after the draw."""

from dataclasses import dataclass, field
from datetime import date

from django.db import transaction
from django.db.models import QuerySet

from reviewapp.core.errors import BadInput, Conflict, Forbidden, NotFound
from reviewapp.core.text import listed, shown, slug
from reviewapp.projects import history, marks
from reviewapp.projects.access import Action, may
from reviewapp.projects.models import Member, Project
from reviewapp.reviews.models import Queue, Reference

MAX_GOLD_SHARE = 0.5


def drawn_queues(project: Project) -> QuerySet[Queue]:
    return project.queues.exclude(state=Queue.State.DRAWING)


def find_queue(project: Project, name: str) -> Queue:
    """For those who manage queues."""
    queue = drawn_queues(project).filter(name=name).first()
    if queue is None:
        raise NotFound(f"this project has no queue {shown(name)}")
    return queue


def access_queue(member: Member, name: str) -> Queue:
    """For labelling. It may be paused or closed."""
    queue = find_queue(member.project, name)
    if not queue.names(member.id):
        raise Forbidden("this queue is for named reviewers, and you are not among them")
    if not queue.admits(member):
        raise Forbidden(f"this queue is for people with the qualification {listed(queue.qualifications)}")
    return queue


def live_queues(project: Project) -> QuerySet[Queue]:
    return project.queues.filter(state__in=Queue.LIVE).prefetch_related("claims")


def queues_of(member: Member) -> list[Queue]:
    """The queues that this person may label in, now or once they are resumed."""
    return [queue for queue in live_queues(member.project) if queue.admits(member)]


@dataclass(frozen=True)
class Terms:
    owner: Member | None = None
    reviewers: list[Member] = field(default_factory=list)
    requires: list[str] = field(default_factory=list)
    due: date | None = None
    gold_share: float = 0

    @classmethod
    def of(cls, queue: Queue) -> "Terms":
        reviewers = list(queue.project.members.filter(id__in=queue.reviewers))
        return cls(queue.owner, reviewers, queue.requires, queue.due, queue.gold_share)

    def columns(self) -> dict[str, object]:
        if self.owner and not may(self.owner, Action.AUDIT):
            raise BadInput(f"the owner must be a lead or an auditor, and {self.owner.name} is not")
        if unable := [member.name for member in self.reviewers if not may(member, Action.LABEL)]:
            raise BadInput(f"{listed(unable)} cannot be named: their role may not label")
        if not 0 <= self.gold_share <= MAX_GOLD_SHARE:
            raise BadInput(f"the share of gold items must be from 0 to {MAX_GOLD_SHARE}")
        return {
            "owner": self.owner,
            "reviewers": sorted({member.id for member in self.reviewers}),
            "requires": sorted({slug(name, "the qualification") for name in self.requires}),
            "due": self.due,
            "gold_share": self.gold_share,
        }


@transaction.atomic
def set_terms(queue: Queue, terms: Terms, actor: Member | None = None) -> None:
    Queue.objects.filter(pk=queue.pk).update(**terms.columns())
    queue.refresh_from_db()
    history.record(queue.project_id, actor, "queue.changed", queue=queue.id)


@transaction.atomic
def set_state(queue: Queue, state: str, actor: Member | None = None) -> None:
    """Follow it with `workflows.catch_up`: once a queue is closed, labels that differ wait for no more."""
    if state not in (*Queue.LIVE, Queue.State.CLOSED):
        raise BadInput(f"a queue can be open, paused or closed, not {shown(state)}")
    if queue.standing and Queue.State.CLOSED in (state, queue.state):
        raise Conflict("a standing queue follows the project's rules, so it can only be paused and resumed")
    if queue.declared:
        raise Conflict("this sample was labelled elsewhere, and has no seats")
    if queue.purpose == Queue.Purpose.AUDIT and queue.state == Queue.State.CLOSED != state:
        raise Conflict("an audit that has been ended stays so, or it could be run until it passed; draw a new round")
    Queue.objects.filter(pk=queue.pk).update(state=state)
    queue.state = state
    history.record(queue.project_id, actor, "queue.state_set", queue=queue.id, state=state)
    waiting = Reference.objects.filter(claim__in=queue.asked, source=Reference.Source.WAITING)
    if state == Queue.State.CLOSED:
        marks.settle_again(queue.project, waiting.values_list("subject__candidate", flat=True))
