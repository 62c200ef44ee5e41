from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from reviewapp.cli.output import ProjectName, Run, Since, System, Tag, Until
from reviewapp.cli.startup import open_installation

if TYPE_CHECKING:
    from reviewapp.projects.models import Project

QueueName = Annotated[str, typer.Argument(help="Reviewers see it.", show_default=False)]
Owner = Annotated[str | None, typer.Option(metavar="NAME", help="The lead whom reviewers can ask.")]
Reviewers = Annotated[list[str] | None, typer.Option("--reviewer", metavar="NAME", help="Only the people named.")]
Requires = Annotated[list[str] | None, typer.Option(metavar="NAME", help="A qualification that reviewers need.")]
Due = Annotated[str | None, typer.Option(metavar="DATE", help="Shown to reviewers.")]
GoldShare = Annotated[float | None, typer.Option(help="The share of hidden gold items, up to 0.5.")]


def _terms(project: "Project", **given: Any) -> dict[str, Any]:
    """Those that were given. An empty value clears one."""
    from reviewapp.core.times import read_time
    from reviewapp.projects.members import find_member

    readers: dict[str, Any] = {
        "owner": lambda name: find_member(project, name) if name else None,
        "reviewers": lambda names: [find_member(project, name) for name in names if name],
        "requires": lambda names: [name for name in names if name],
        "due": lambda text: read_time(text, "--due").date() if text else None,
        "gold_share": float,
    }
    return {name: readers[name](value) for name, value in given.items() if value is not None}


def add_queue(
    project: ProjectName,
    name: QueueName,
    purpose: Annotated[
        str,
        typer.Option(
            help="calibration (any candidate), audit (accepted ones), discovery (rare and new slices), "
            "escalation (undecided ones), or training or test (ruled ones)."
        ),
    ],
    size: Annotated[int | None, typer.Option(help="Without it, every candidate that fits the purpose.")] = None,
    overlap: Annotated[int, typer.Option(help="Labels per item, each from a different person.")] = 2,
    overlap_share: Annotated[float, typer.Option(help="The random share that overlaps; the rest get one label.")] = 1,
    claims: Annotated[
        list[str] | None, typer.Option("--claim", help="Ask only this claim. Without it, all that no check decides.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="To repeat a draw.")] = None,
    strata: Annotated[
        str, typer.Option(metavar="BY", help="For calibration: decision, a claim's key for its verdict, or none.")
    ] = "decision",
    by_tag: Annotated[str, typer.Option(metavar="NAME", help="Divide it by this tag's values too.")] = "",
    system: System = "",
    run: Run = "",
    tag: Tag = "",
    since: Since = "",
    until: Until = "",
    uncovered: Annotated[bool, typer.Option("--uncovered", help="Only traffic that no earlier sample covers.")] = False,
    limit: Annotated[
        float | None, typer.Option(help="For an audit: the most that may be bad, such as 0.02. It sets the size.")
    ] = None,
    every: Annotated[str, typer.Option(metavar="PERIOD", help="Repeat an audit each day, week or month.")] = "",
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the strata and precision, but draw nothing.")
    ] = False,
    grants: Annotated[str, typer.Option(metavar="NAME", help="The qualification that a test earns.")] = "",
    pass_mark: Annotated[float, typer.Option(help="The share of a test's answers that must be right.")] = 0.8,
    owner: Owner = None,
    reviewers: Reviewers = None,
    requires: Requires = None,
    due: Due = None,
    gold_share: GoldShare = None,
) -> None:
    """Draw a random sample for blind review."""
    open_installation()
    from reviewapp.projects.access import find_project
    from reviewapp.reports.previews import preview_lines
    from reviewapp.reviews.draws import Plan
    from reviewapp.reviews.progress import describe_draw
    from reviewapp.reviews.queues import Terms
    from reviewapp.reviews.sampling import blueprint, draw_queue
    from reviewapp.reviews.schedules import start_schedule

    found = find_project(project)
    terms = _terms(found, owner=owner, reviewers=reviewers, requires=requires, due=due, gold_share=gold_share)
    limits = {"system": system, "run": run, "tag": tag, "since": since, "until": until}
    plan = Plan(name, purpose, size, overlap, overlap_share, claims or [], seed, grants, pass_mark)
    scope = {name: value for name, value in limits.items() if value}
    plan = replace(plan, scope=scope, uncovered=uncovered, strata=strata, by_tag=by_tag, limit=limit)
    if dry_run:
        print(*preview_lines(plan, blueprint(found, plan)), sep="\n")
        return
    queue = start_schedule(found, plan, every, Terms(**terms)) if every else draw_queue(found, plan, Terms(**terms))
    print(*describe_draw(queue), f"Reviewers open /p/{project}/queues/{queue.name}/review/", sep="\n")


def extend_queue(
    project: ProjectName, name: QueueName, size: Annotated[int, typer.Option(help="How many items to add.")]
) -> None:
    """Add to a calibration sample, where it narrows the intervals most."""
    open_installation()
    from reviewapp.projects.access import find_project
    from reviewapp.reviews import sampling
    from reviewapp.reviews.progress import describe_draw
    from reviewapp.reviews.queues import find_queue

    queue = find_queue(find_project(project), name)
    print(f"Added {sampling.extend_queue(queue, size):,}.", describe_draw(queue)[0])


def stop_audit(project: ProjectName, name: Annotated[str, typer.Argument(show_default=False)]) -> None:
    """Stop repeating an audit. Its rounds stay."""
    open_installation()
    from reviewapp.projects.access import find_project
    from reviewapp.reviews.schedules import stop_schedule

    stop_schedule(find_project(project), name)
    print(f"No more rounds of {name} will be drawn.")


def set_queue(
    project: ProjectName,
    name: QueueName,
    state: Annotated[Literal["open", "paused", "closed"] | None, typer.Option(case_sensitive=False)] = None,
    owner: Owner = None,
    reviewers: Reviewers = None,
    requires: Requires = None,
    due: Due = None,
    gold_share: GoldShare = None,
) -> None:
    """Pause, close or reopen a queue, or change its terms. An empty value, as in --due '', clears one."""
    open_installation()
    from reviewapp.projects.access import find_project
    from reviewapp.reviews import queues
    from reviewapp.workflows.catch_up import catch_up

    found = find_project(project)
    queue = queues.find_queue(found, name)
    if terms := _terms(found, owner=owner, reviewers=reviewers, requires=requires, due=due, gold_share=gold_share):
        queues.set_terms(queue, replace(queues.Terms.of(queue), **terms))
    if state:
        queues.set_state(queue, state)
        catch_up(found)
    print(f"Queue {name} is {queue.state}.")


def list_queues(project: ProjectName) -> None:
    """Print each queue's purpose, state and progress."""
    open_installation()
    from reviewapp.projects.access import find_project
    from reviewapp.reviews.progress import progress
    from reviewapp.reviews.queues import drawn_queues

    queues = list(drawn_queues(find_project(project)))
    filled = progress(queues)
    for queue in queues:
        seats = "" if queue.practice else f"{filled[queue.id].done:,} of {filled[queue.id].total:,} seats"
        due = f", due {queue.due}" if queue.due else ""
        print(f"{queue.name:<28} {queue.purpose:<12} {queue.state:<7} {seats}{due}".rstrip())


def queue_again(
    project: ProjectName,
    claim: Annotated[str, typer.Argument(metavar="CLAIM", show_default=False)],
    disputed: Annotated[bool, typer.Option("--disputed", help="Only what was disputed, which is no sample.")] = False,
) -> None:
    """Ask a claim's new version wherever an earlier one was labelled."""
    open_installation()
    from reviewapp.projects.access import find_project
    from reviewapp.projects.rubric import find_claim
    from reviewapp.reviews.follow_ups import requeue
    from reviewapp.reviews.progress import describe_draw

    found = find_claim(find_project(project), claim)
    queue = requeue(found, disputed_only=disputed)
    print(*(describe_draw(queue) if queue else [f"Its queues now ask version {found.number}."]), sep="\n")
