from pathlib import Path
from typing import Annotated

import typer

from reviewapp.cli.output import AsJson, ProjectName, Run, Since, System, Tag, Until, print_json, tell
from reviewapp.cli.startup import open_installation
from reviewapp.core.errors import BadInput


def report(
    project: ProjectName,
    system: System = "",
    run: Run = "",
    tag: Tag = "",
    since: Since = "",
    until: Until = "",
    version: Annotated[
        list[str] | None,
        typer.Option(metavar="CLAIM=N", help="An earlier version of a claim; or `graders`, for those of its graders."),
    ] = None,
    compare: Annotated[list[str] | None, typer.Option(metavar="SYSTEM", help="Give it twice: two to compare.")] = None,
    as_json: AsJson = False,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write one printable file.")] = None,
) -> None:
    """Print how far reviewers agree, how far each grader can be trusted, and how good the systems are."""
    open_installation()
    from reviewapp.projects.access import find_project
    from reviewapp.reports.document import html_document
    from reviewapp.reports.report import Request, project_report
    from reviewapp.reports.text import report_lines

    limits = {"system": system, "run": run, "tag": tag, "since": since, "until": until}
    options = {name: [value] for name, value in limits.items()} | {"version": version or [], "compare": compare or []}
    request = Request.read(find_project(project), options)
    document = project_report(request)
    if html:
        try:
            html.write_text(html_document(request, document), encoding="utf-8")
        except OSError as error:
            raise BadInput(f"{html} cannot be written: {error.strerror}") from error
        tell(f"Wrote {html}.")
    if as_json:
        print_json(document)
    elif not html:
        print(*report_lines(document), sep="\n")
