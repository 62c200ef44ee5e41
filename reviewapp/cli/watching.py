"""Seeing a run through in a terminal: doing the work if no worker has it, and showing its progress either way."""

import signal
import time

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from reviewapp.cli.output import tell
from reviewapp.core.spending import money
from reviewapp.core.text import counted
from reviewapp.grading import grades, pending, runs
from reviewapp.grading.models import Run
from reviewapp.projects.models import Project
from reviewapp.workflows.grading import run_checks
from reviewapp.workflows.judging import judge_project

LOG_LINE_SECONDS = 5


def _spent(run: Run) -> str:
    cost = f", cost {money(run.cost)}" if run.cost else ""
    return f"{counted(run.calls, 'call')}, {counted(run.cache_hits, 'cache hit')}, {counted(run.tokens, 'token')}{cost}"


def watch(project: Project, run: Run | None) -> Run | None:
    """Ctrl-C cancels the run, once the calls on the wire are back; a second Ctrl-C does not wait."""
    if run is None:
        return None
    interrupts: list[int] = []

    def on_interrupt(*_: object) -> None:
        interrupts.append(1)
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    console = Console(stderr=True)
    columns = (BarColumn(), TextColumn("{task.description}", markup=False), TimeRemainingColumn())
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    task, logged_at = bar.add_task("", total=None), time.monotonic()

    def show() -> bool:
        nonlocal logged_at
        if interrupts and run.ended_at is None:
            runs.cancel(project)
        run.refresh_from_db()
        total = runs.size(project, run)
        line = f"{run.candidates:,} of {total:,}: {_spent(run)}"
        bar.update(task, completed=run.candidates, total=total, description=line)
        if not console.is_terminal and time.monotonic() - logged_at > LOG_LINE_SECONDS:
            logged_at = time.monotonic()
            tell(line)
        return run.state == Run.State.RUNNING

    before = signal.signal(signal.SIGINT, on_interrupt)
    try:
        with bar:
            while show():
                if not run_checks(project) and not judge_project(project, show) and show():
                    time.sleep(0.2)  # A server's worker has the endpoint, or the last of the rows.
    finally:
        signal.signal(signal.SIGINT, before)
    return run


def summary(project: Project, run: Run | None, checked: int) -> tuple[dict[str, object], str]:
    errors, left = grades.errors(project), pending.rows(project).count()
    failed = errors.count()
    if failed:
        tell(f"{counted(failed, 'grade')} ended in ERROR; --retry-errors repeats them. The latest:")
        latest = errors.latest("id")
        call = latest.subject.judge_calls.filter(grader=latest.grader_id, outcome=latest.outcome).last()
        tell(f"  {latest.evidence} {call.raw[:300] if call else ''}")
    idle = run or Run(state=Run.State.FINISHED)
    figures = {name: getattr(idle, name) for name in ("state", "calls", "cache_hits", "tokens", "cost")}
    document = figures | {"checked": checked, "judged": idle.candidates, "errors": failed, "pending": left}
    if run is None and not checked:
        return document, "Nothing was waiting to be graded."
    checks = f" Checked {counted(checked, 'candidate')}." if checked else ""
    judged = (
        f" Judged {counted(idle.candidates, 'candidate')}: {_spent(idle)}." if idle.candidates or idle.calls else ""
    )
    rest = f" {counted(left, 'candidate')} left for the next `reviewapp grade {project.slug}`." if left else ""
    return document, f"{idle.get_state_display()}. {idle.message}".strip() + checks + judged + rest
