"""Audits that draw a new round each period, from the accepted traffic that no earlier round covered."""

from dataclasses import asdict, replace
from datetime import datetime

from dateutil.relativedelta import relativedelta
from django.db import IntegrityError, transaction
from django.utils import timezone

from reviewapp.core.errors import BadInput, Conflict
from reviewapp.core.text import listed, shown
from reviewapp.projects import history
from reviewapp.projects.access import Action, may
from reviewapp.projects.models import Member, Project
from reviewapp.reviews.draws import Plan, free_name
from reviewapp.reviews.models import Queue, Schedule
from reviewapp.reviews.queues import Terms
from reviewapp.reviews.sampling import blueprint, draw_queue

_STEPS = {"day": relativedelta(days=1), "week": relativedelta(weeks=1), "month": relativedelta(months=1)}


def start_schedule(project: Project, plan: Plan, every: str, terms: Terms, actor: Member | None = None) -> Queue:
    """Returns its first round, which covers all the accepted traffic so far."""
    if every not in _STEPS or plan.purpose != Queue.Purpose.AUDIT:
        raise BadInput(f"only an audit repeats, and every {listed(_STEPS)}")
    blueprint(project, plan)
    saved = {name: value for name, value in terms.columns().items() if name not in ("owner", "due")}
    try:
        with transaction.atomic():
            schedule = project.schedules.create(
                name=plan.name,
                every=every,
                plan=asdict(replace(plan, seed=None)),
                terms=saved,
                owner=terms.owner,
                next_at=timezone.now() + _STEPS[every],
            )
            history.record(project.id, actor, "schedule.started", schedule=schedule.id)
    except IntegrityError:
        raise Conflict(f"this project already repeats an audit named {plan.name}") from None
    return _draw_round(schedule, schedule.next_at)


def stop_schedule(project: Project, name: str, actor: Member | None = None) -> None:
    """Its rounds stay."""
    with transaction.atomic():
        if not project.schedules.filter(name=name).exclude(next_at=None).update(next_at=None):
            raise BadInput(f"this project does not repeat an audit named {shown(name)}")
        history.record(project.id, actor, "schedule.stopped", name=name)


def draw_due_round(schedule_id: int) -> None:
    """A period that is missed loses nothing: its traffic falls to the next round."""
    now = timezone.now()
    due = Schedule.objects.filter(pk=schedule_id, next_at__lte=now)
    schedule = due.select_related("project", "owner").first()
    if schedule is None or (next_at := schedule.next_at) is None:
        return
    while next_at <= now:
        next_at += _STEPS[schedule.every]
    if due.update(next_at=next_at, problem=""):
        try:
            _draw_round(schedule, next_at)
        except (BadInput, Conflict) as error:
            Schedule.objects.filter(pk=schedule.pk).update(problem=f"No round was drawn on {now.date()}: {error}.")


def _draw_round(schedule: Schedule, due: datetime | None) -> Queue:
    project, saved = schedule.project, schedule.terms
    name = free_name(project, f"{schedule.name[:48]}-{timezone.localdate()}")
    plan = replace(Plan(**schedule.plan), name=name, uncovered=True, schedule=schedule.id)
    # People's roles may have changed since the schedule was made.
    owner = schedule.owner if schedule.owner and may(schedule.owner, Action.AUDIT) else None
    named = [member for member in project.members.filter(id__in=saved["reviewers"]) if may(member, Action.LABEL)]
    return draw_queue(project, plan, Terms(owner, named, saved["requires"], due and due.date(), saved["gold_share"]))
