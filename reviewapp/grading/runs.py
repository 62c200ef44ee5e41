"""Starting, stopping and accounting for runs of the judges."""

from datetime import timedelta

from django.db import transaction
from django.db.models import F, Sum
from django.utils import timezone

from reviewapp.core.errors import BadInput
from reviewapp.core.spending import Limit, Spend
from reviewapp.core.text import listed
from reviewapp.grading import pending
from reviewapp.grading.graders import graded_claims, own_judges
from reviewapp.grading.models import DailySpend, Run
from reviewapp.projects import history, marks
from reviewapp.projects.models import Member, Project

BUDGET_RECHECK = timedelta(minutes=1)
State = Run.State


def open_run(project: Project) -> Run | None:
    return project.runs.filter(ended_at=None).first()


def size(project: Project, run: Run) -> int:
    """The candidates that the run has judged, and those that it has yet to."""
    return run.candidates + pending.due(project, pending.Stage.JUDGES).count()


def check_limit(project: Project, limit: Limit) -> None:
    if not (0 <= (limit.cost or 0) < 1e15 and 0 <= (limit.tokens or 0) < 1e15):
        raise BadInput("a budget must be a number, 0 or more")
    unpriced = [judge.claim.key for judge in own_judges(graded_claims(project)) if not judge.price]
    if limit.cost is not None and unpriced:
        raise BadInput(f"a cost budget needs a price on the judge of {listed(unpriced)}; or give a budget in tokens")


@transaction.atomic
def start(project: Project, limit: Limit, actor: Member | None = None, *, release_held: bool = True) -> Run:
    """Start a run, or resume the open one. `limit` is what it may spend from now on; without one, its budget stands."""
    marks.lock_project(project)
    run = open_run(project) or Run(project=project)
    run.state, run.message, run.retry_at = State.RUNNING, "", timezone.now()
    run.automatic, run.started_by = False, actor
    run.cost_limit = run.cost_limit if limit.cost is None else run.cost + limit.cost
    run.token_limit = run.token_limit if limit.tokens is None else run.tokens + limit.tokens
    settings = ["state", "message", "retry_at", "automatic", "started_by", "cost_limit", "token_limit"]
    run.save(update_fields=settings if run.pk else None)
    if release_held:
        marks.release_judging(project)
    history.record(project.id, actor, "run.started", run=run.id, cost=limit.cost, tokens=limit.tokens)
    return run


@transaction.atomic
def start_for_arrivals(project: Project) -> Run | None:
    project = marks.lock_project(project)
    arrived = pending.due(project, pending.Stage.JUDGES).exists()
    return open_run(project) or (project.runs.create(automatic=True) if arrived else None)


@transaction.atomic
def cancel(project: Project, actor: Member | None = None, message: str = "") -> bool:
    """What is left waits until someone resumes it. Later arrivals are judged as usual."""
    marks.lock_project(project)
    run = open_run(project)
    if run:
        stop(run, State.CANCELLED, message)
        history.record(project.id, actor, "run.cancelled", run=run.id)
    return run is not None


@transaction.atomic
def stop(run: Run, state: str, message: str = "", retry_in: timedelta | None = None) -> None:
    marks.lock_project(run.project)
    now = timezone.now()
    stays_open = state in (State.OVER_BUDGET, State.FAILED)
    retry_in = BUDGET_RECHECK if state == State.OVER_BUDGET else retry_in
    changed = Run.objects.filter(pk=run.pk, ended_at=None).update(
        state=state,
        message=message,
        ended_at=None if stays_open else now,
        retry_at=now + retry_in if retry_in else None,
    )
    if changed and state in (State.CANCELLED, State.SPENT):
        hold_judging(run.project)
        pending.forget_redos(run.project)


def hold_judging(project: Project) -> None:
    """Keep the judges off the candidates that are here now, until a run is started."""
    last = (
        project.candidate_set.filter(batch__lte=F("project__published_batch")).order_by("id").values_list("id").last()
    )
    marks.hold_judging_through(project, last[0] if last else 0)


def try_again(state: str, **which: object) -> None:
    """Something has changed that may let the runs in this state go on."""
    Run.objects.filter(state=state, **which).update(state=State.RUNNING, message="", retry_at=timezone.now())


def add_progress(run: Run, spend: Spend, **counts: int) -> None:
    totals = {"tokens": F("tokens") + spend.tokens, "cost": F("cost") + spend.cost}
    Run.objects.filter(pk=run.pk).update(**totals, **{name: F(name) + count for name, count in counts.items()})
    if spend.tokens:
        today = DailySpend.objects.get_or_create(project=run.project, day=timezone.now().date())[0]
        DailySpend.objects.filter(pk=today.pk).update(**totals)


def project_limit(project: Project) -> Limit:
    return Limit(project.policy.budget.tokens, project.policy.budget.cost)


def project_spend(project: Project) -> Spend:
    """In the budget's current day or month."""
    today = timezone.now().date()
    days = DailySpend.objects.filter(
        project=project, day__gte=today if project.policy.budget.per == "day" else today.replace(day=1)
    )
    totals = days.aggregate(all_tokens=Sum("tokens", default=0), all_cost=Sum("cost", default=0.0))
    return Spend(totals["all_tokens"], totals["all_cost"])
