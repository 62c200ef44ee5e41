from datetime import timedelta
from typing import Annotated

import typer

from reviewapp.cli.output import AsJson, ProjectName, print_json
from reviewapp.cli.startup import open_installation


def report(
    project: ProjectName,
    system: Annotated[str | None, typer.Option(metavar="NAME", help="Only this system's candidates.")] = None,
    run: Annotated[str | None, typer.Option(metavar="NAME", help="Only this run's candidates.")] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="From this day or time, in UTC.")] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="Up to and including this day or time.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print how far reviewers agree, and how far each grader agrees with them."""
    open_installation()
    from reviewapp.exchange.records import read_time
    from reviewapp.projects.access import find_project
    from reviewapp.reports.report import project_report
    from reviewapp.reports.scope import Scope
    from reviewapp.reports.text import report_lines

    start = read_time(since, "--since") if since else None
    end = (
        read_time(until, "--until") + (timedelta(microseconds=1) if ":" in until else timedelta(days=1))
        if until
        else None
    )
    scope = Scope(find_project(project), system, run, start, end)
    scope.check_names()
    document = project_report(scope)
    if as_json:
        print_json(document)
    else:
        print(*report_lines(document), sep="\n")
