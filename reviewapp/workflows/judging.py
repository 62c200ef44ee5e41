"""The second stage of the cascade: judges. The Celery worker and `reviewapp grade` both run this.

Only HTTP calls run in other threads. This one does all the database work, in short transactions that no call spans.
"""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, closing
from datetime import timedelta
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from reviewapp.cases.candidates import lock_candidates
from reviewapp.core.scale import ERROR
from reviewapp.core.spending import Spend
from reviewapp.grading import endpoints, grades, pending, runs
from reviewapp.grading.calls import Call, Planner, record_calls
from reviewapp.grading.cascade import Cascade
from reviewapp.grading.client import Client, EndpointUnusable, Interrupted, MissingKey
from reviewapp.grading.graders import graded_claims, own_judges, resolve
from reviewapp.grading.hearings import Hearing
from reviewapp.grading.models import Run
from reviewapp.grading.protocols import Reply
from reviewapp.projects.models import Project
from reviewapp.reviews.settling import settle
from reviewapp.storage.fields import opaque_id
from reviewapp.workflows.catch_up import is_behind

SAVE_SECONDS = 0.5
# After this many failed calls in a row, the endpoint is down rather than unlucky.
MAX_FAILURES_IN_A_ROW = 200


class Stop(NamedTuple):
    state: str
    message: str
    retry_in: timedelta | None = None


def judge_project(project: Project, carry_on: Callable[[], bool] = lambda: True) -> bool:
    """Judge until nothing is left, the run stops, or `carry_on` (asked twice a second) says no.

    Returns whether any candidate was finished. If this process lacks a key, it raises and leaves the run to others.
    """
    project.refresh_from_db()
    run = runs.open_run(project) or runs.start_for_arrivals(project)
    if run is None or run.retry_at is None or run.retry_at > timezone.now():
        return False
    if run.state != Run.State.RUNNING:
        runs.try_again(run.state, pk=run.pk)
    finished = _drive(project, run, carry_on) if pending.due(project, pending.Stage.JUDGES).exists() else 0
    project.refresh_from_db()
    if not pending.due(project).exists() and not is_behind(project):
        runs.stop(run, Run.State.FINISHED)
    return finished > 0


def _drive(project: Project, run: Run, carry_on: Callable[[], bool]) -> int:
    worker = opaque_id()
    planner = Planner(Cascade(graded_claims(project)))
    with ExitStack() as cleanup:
        try:
            held = endpoints.take({judge.spec.endpoint for judge in planner.judges.values()}, worker)
            if held is None:
                return 0
            cleanup.callback(endpoints.give_back, worker)
            cleanup.callback(pending.release, worker)
            clients = {endpoint.name: cleanup.enter_context(closing(Client(endpoint))) for endpoint in held}
        except MissingKey:
            raise
        except EndpointUnusable as error:
            runs.stop(run, Run.State.FAILED, str(error))
            return 0
        return _Driver(project, run, planner, clients, worker).drive(carry_on)


class _Driver:
    def __init__(self, project: Project, run: Run, planner: Planner, clients: dict[str, Client], worker: str) -> None:
        self._project, self._run, self._planner, self._clients, self._worker = project, run, planner, clients, worker
        # Twice the concurrency is handed to the clients, so that they have work while this thread saves.
        self._window = max(16, 2 * sum(client.endpoint.concurrency for client in clients.values()))
        self._ready: deque[tuple[Hearing, Call]] = deque()
        self._sent: dict[Future[Reply], tuple[Hearing, Call]] = {}
        self._answered: list[Call] = []
        self._heard: list[Hearing] = []
        self._unsaved = Spend()  # What answered calls cost, plus the most that sent ones can.
        self._project_spend = Spend()
        self._failures_in_a_row = 0
        self._taking = self._sending = True
        self._stop: Stop | None = None

    def drive(self, carry_on: Callable[[], bool]) -> int:
        finished, saved_at = self._save(), time.monotonic()
        while True:
            if self._taking and len(self._ready) < self._window:
                self._take_candidates()
            self._send()
            if not self._sent and not (self._sending and (self._taking or self._ready)):
                break
            for future in wait(self._sent, SAVE_SECONDS, FIRST_COMPLETED).done:
                self._receive(future)
            if time.monotonic() - saved_at >= SAVE_SECONDS:
                finished, saved_at = finished + self._save(), time.monotonic()
                if not carry_on():
                    self._halt()
        finished += self._save()
        if self._stop:
            runs.stop(self._run, *self._stop)
        return finished

    def _halt(self, stop: Stop | None = None) -> None:
        self._stop = self._stop or (stop if self._sending else None)
        self._taking = self._sending = False
        for client in self._clients.values():
            client.halt()

    def _take_candidates(self) -> None:
        leased = pending.lease(self._project, pending.Stage.JUDGES, self._worker, self._window)
        # Compared after the lease: a later change of rubric replaces the leased rows, so nothing is left graded stale.
        judges_now = {judge.id for judge in own_judges(graded_claims(self._project))}
        if not leased or judges_now != self._planner.judges.keys():
            self._taking = False
            return
        sheets = grades.load_sheets(self._project, [row.candidate for row in leased])
        records = self._planner.records(sheets)
        self._advance([Hearing(self._planner, row, sheets[row.candidate], records) for row in leased], urgent=False)

    def _advance(self, hearings: list[Hearing], *, urgent: bool) -> None:
        """Queue each hearing's next calls, going straight on wherever the cache answers them all."""
        while hearings:
            waves = [(hearing, hearing.next_calls()) for hearing in hearings]
            self._planner.answer_from_cache([call for _, calls in waves for call in calls])
            self._answered += [call for _, calls in waves for call in calls if call.cached]
            self._heard += [hearing for hearing, calls in waves if not calls]
            unanswered = [(hearing, call) for hearing, calls in waves for call in calls if not call.cached]
            (self._ready.extendleft if urgent else self._ready.extend)(unanswered)
            hearings = [hearing for hearing, calls in waves if calls and hearing.all_answered()]

    def _send(self) -> None:
        while self._sending and self._ready and len(self._sent) < self._window:
            call = self._ready[0][1]
            if over := self._over_budget(self._unsaved + call.worst_case()):
                # Calls in flight usually cost less than was set aside for them, so wait for those first.
                if not self._sent:
                    self._halt(over)
                return
            self._unsaved += call.worst_case()
            self._sent[self._clients[call.judge.spec.endpoint].send(call.request())] = self._ready.popleft()

    def _over_budget(self, more: Spend) -> Stop | None:
        if not self._run.limit.allows(self._run.spend + more):
            return Stop(Run.State.SPENT, f"One more call could exceed this run's budget of {self._run.limit}.")
        limit, period = runs.project_limit(self._project), self._project.policy.budget.per
        if not limit.allows(self._project_spend + more):
            return Stop(
                Run.State.OVER_BUDGET, f"One more call could exceed the project's budget of {limit} a {period}."
            )
        return None

    def _receive(self, future: Future[Reply]) -> None:
        hearing, call = self._sent.pop(future)
        self._unsaved -= call.worst_case()
        try:
            reply = future.result()
        except Interrupted:
            return
        except EndpointUnusable as error:
            self._halt(Stop(Run.State.FAILED, str(error), error.retry_in))
            return
        call.answer(reply)
        self._unsaved += call.spend()
        self._answered.append(call)
        self._failures_in_a_row = self._failures_in_a_row + 1 if reply.fault else 0
        if self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW:
            where = f"endpoint {call.judge.spec.endpoint} failed {MAX_FAILURES_IN_A_ROW} calls in a row"
            self._halt(Stop(Run.State.FAILED, f"{where}. {reply.fault}"))
        if hearing.all_answered():
            self._advance([hearing], urgent=True)

    def _save(self) -> int:
        """Calls, spend, grades, decisions and the end of the pending rows commit together."""
        calls, heard, self._answered, self._heard = self._answered, self._heard, [], []
        spend = sum((call.spend() for call in calls), Spend())
        with transaction.atomic():
            lock_candidates([hearing.row.candidate for hearing in heard])
            new = self._grades(heard, calls)
            record_calls(self._run, calls)
            grades.store_grades(new)
            pending.finish([hearing.row for hearing in heard])
            if heard:
                settle(self._project.id, [hearing.row.candidate for hearing in heard])
            hits, errors = sum(call.cached for call in calls), sum(grade.result.outcome == ERROR for grade in new)
            runs.add_progress(
                self._run, spend, candidates=len(heard), calls=len(calls) - hits, cache_hits=hits, errors=errors
            )
        self._unsaved -= spend
        self._renew()
        return len(heard)

    def _grades(self, heard: list[Hearing], calls: list[Call]) -> list[grades.NewGrade]:
        """Each grade goes under the version of the model that gave it."""
        fresh = {
            (call.step.grader, call.model): None
            for call in calls
            if not call.cached and call.reply and not call.reply.fault
        }
        versions = {key: resolve(*key, just_answered=True) for key in fresh}
        self._planner.cascade.resolutions.update({judge.id: version for (judge, _), version in versions.items()})
        new = []
        for grade, judge, model in (verdict for hearing in heard for verdict in hearing.verdicts):
            if judge and model and (judge, model) not in versions:
                versions[judge, model] = resolve(judge, model, just_answered=False)
            new.append(grade._replace(resolution=versions[judge, model].id) if judge and model else grade)
        return new

    def _renew(self) -> None:
        with transaction.atomic():
            pending.renew(self._worker)
            kept = [
                endpoints.keep(client.endpoint, self._worker, client.next_call_at) for client in self._clients.values()
            ]
        self._run.refresh_from_db()
        self._project = Project.objects.get(pk=self._project.pk)
        self._project_spend = runs.project_spend(self._project)
        if self._run.state != Run.State.RUNNING or not all(kept):
            self._halt()
