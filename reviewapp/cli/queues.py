from typing import Annotated

import typer

from reviewapp.cli.output import ProjectName
from reviewapp.cli.startup import open_installation


def add_queue(
    project: ProjectName,
    name: Annotated[str, typer.Argument(help="Reviewers see it.", show_default=False)],
    purpose: Annotated[
        str, typer.Option(help="calibration (any candidate), audit (accepted ones) or escalation (undecided ones).")
    ],
    size: Annotated[int | None, typer.Option(help="Without it, every candidate that fits the purpose.")] = None,
    overlap: Annotated[int, typer.Option(help="Labels per item, each from a different person.")] = 2,
    claims: Annotated[
        list[str] | None, typer.Option("--claim", help="Ask only this claim. Without it, all that no check decides.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="To repeat a draw.")] = None,
) -> None:
    """Draw a random sample for blind review."""
    open_installation()
    from reviewapp.projects.access import find_project
    from reviewapp.reviews.queues import describe_draw, draw_queue

    found = find_project(project)
    queue = draw_queue(found, name, purpose=purpose, size=size, overlap=overlap, claim_keys=claims, seed=seed)
    print(*describe_draw(queue), f"Reviewers open /p/{project}/queues/{name}/review/", sep="\n")
