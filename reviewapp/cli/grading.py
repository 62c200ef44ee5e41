from typing import Annotated

import typer

from reviewapp.cli.output import AsJson, ProjectName, print_json, tell
from reviewapp.cli.startup import open_installation
from reviewapp.core.errors import BadInput

UNFINISHED = 3


def grade(
    project: ProjectName,
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Run the checks, and say what judging would cost.")
    ] = False,
    budget: Annotated[float | None, typer.Option(metavar="COST", help="Stop before spending more.")] = None,
    token_budget: Annotated[int | None, typer.Option(metavar="TOKENS", help="Stop before using more.")] = None,
    retry_errors: Annotated[bool, typer.Option("--retry-errors", help="Repeat only what ended in ERROR.")] = False,
    outdated: Annotated[
        bool, typer.Option("--outdated", help="Repeat only what an alias's earlier model graded.")
    ] = False,
    cancel: Annotated[bool, typer.Option("--cancel", help="Cancel the run that is under way.")] = False,
    as_json: AsJson = False,
) -> None:
    """Grade what is pending and wait, whether or not a server is running. Exits 3 if it stops short."""
    if estimate + retry_errors + outdated + cancel > 1:
        raise BadInput("give only one of --estimate, --retry-errors, --outdated and --cancel")
    open_installation()
    from dataclasses import asdict

    from reviewapp.cli.watching import summary, watch
    from reviewapp.core.spending import Limit
    from reviewapp.grading import pending, previews, runs
    from reviewapp.projects.access import find_project
    from reviewapp.workflows.grading import run_checks, start_run

    found, limit = find_project(project), Limit(token_budget, budget)
    if cancel:
        cancelled = runs.cancel(found)
        return _say({"cancelled": cancelled}, "Cancelled." if cancelled else "No run is under way.", as_json)
    runs.check_limit(found, limit)
    redo = pending.Redo.ERRORS if retry_errors else pending.Redo.OUTDATED if outdated else ""
    waiting = bool(redo) or pending.rows(found).exists()
    run = start_run(found, limit, redo) if waiting and not estimate else None
    checked = run_checks(found)
    tell(*previews.family_warnings(found))
    expected = previews.estimate(found, include_held=not redo)
    if estimate:
        return _say(asdict(expected), str(expected), as_json)
    if expected.candidates:
        tell(str(expected))
    run = watch(found, run or (start_run(found, limit) if pending.rows(found).exists() else None))
    if run and run.state == runs.State.FAILED:
        raise BadInput(f"{run.message}\nNothing is lost: put that right, and run `reviewapp grade {project}` again.")
    _say(*summary(found, run, checked), as_json)
    if run and run.state != runs.State.FINISHED:
        raise typer.Exit(UNFINISHED)


def _say(document: dict[str, object], text: str, as_json: bool) -> None:
    if as_json:
        print_json(document)
    else:
        print(text)


def prompt(
    project: ProjectName,
    case: Annotated[str | None, typer.Option("--id", help="The record's id. Without it, the first candidate.")] = None,
    system: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    run: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    claim: Annotated[str | None, typer.Option(metavar="KEY", help="Only this claim's judge.")] = None,
) -> None:
    """Print what the judges would be sent for one candidate. Nothing is spent."""
    open_installation()
    from reviewapp.cases.models import Candidate, source_id_is
    from reviewapp.cases.scope import Scope
    from reviewapp.grading import previews
    from reviewapp.projects.access import find_project

    found = find_project(project)
    candidates = Candidate.objects.filter(Scope(found, system or "", run or "").matches()).order_by("id")
    candidate = (candidates if case is None else candidates.filter(source_id_is(case))).first()
    if candidate is None:
        raise BadInput("no candidate fits; check --id, --system and --run, or import some first")
    calls = [call for call in previews.prompts(found, candidate.id) if claim in (None, call.step.grader.claim.key)]
    if not calls:
        raise BadInput("no judge would be called for that candidate" + (f" on the claim {claim}" if claim else ""))
    for call in calls:
        order = ", B shown first" if call.ask.swapped else ""
        heading = f"{call.step.grader.claim.key}{order}: {call.judge.spec.model}, about {call.prompt_tokens():,} tokens"
        print(f"=== {heading}", "--- system", call.judge.instructions, "--- user", call.ask.text, "", sep="\n")


def add_endpoint(
    name: Annotated[str, typer.Argument(help="What project files call it.", show_default=False)],
    api: Annotated[str, typer.Option(help="openai (or any server compatible with it), anthropic or ollama.")],
    url: Annotated[str, typer.Option(metavar="BASE_URL", help="Such as http://127.0.0.1:8080/v1.")],
    key_env: Annotated[str, typer.Option(metavar="VARIABLE", help="The environment variable with its key.")] = "",
    concurrency: Annotated[int, typer.Option(help="Calls in flight at once, across all workers.")] = 8,
    rpm: Annotated[int | None, typer.Option(help="Calls a minute, across all workers.")] = None,
    timeout: Annotated[float, typer.Option(help="Seconds allowed for one call.")] = 60,
) -> None:
    """Add an endpoint, or change the one of that name."""
    open_installation()
    from reviewapp.grading.endpoints import save_endpoint

    endpoint = save_endpoint(
        name, api=api, url=url, key_env=key_env, concurrency=concurrency, calls_per_minute=rpm, timeout=timeout
    )
    print(f"Endpoint {endpoint.name}: {endpoint.url}")
