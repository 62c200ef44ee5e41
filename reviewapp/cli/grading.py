import time
from typing import Annotated

import typer

from reviewapp.cli.output import AsJson, ProjectName, print_json, tell
from reviewapp.cli.startup import open_installation


def grade(
    project: ProjectName,
    retry_errors: Annotated[
        bool, typer.Option("--retry-errors", help="Also repeat grades that ended in ERROR.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Grade what is pending and wait, whether or not a server is running."""
    open_installation()
    from reviewapp.core.text import counted
    from reviewapp.grading import grades, pending
    from reviewapp.projects.access import find_project
    from reviewapp.workflows.catch_up import catch_up, queue_errors_again
    from reviewapp.workflows.grading import grade_some

    found = find_project(project)
    catch_up(found)
    if retry_errors:
        queue_errors_again(found)
    total = left = pending.count(found)
    while left:
        pending.end_pause(found)
        if grade_some(found):
            tell(f"{max(0, total - pending.count(found)):,} of {total:,}")
        else:
            time.sleep(0.2)  # The rest is leased to a server's worker.
        left = pending.count(found)
    errors = grades.errors(found)
    failed = errors.count()
    if as_json:
        print_json({"graded": total, "errors": failed})
    else:
        print(f"Graded {counted(total, 'candidate')}." if total else "Nothing was waiting to be graded.")
    if failed:
        tell(f"{counted(failed, 'grade')} ended in ERROR; --retry-errors repeats them. The latest:")
        latest = errors.latest("id")
        tell(f"  {latest.evidence} {latest.raw[:300]}")


def add_endpoint(
    name: Annotated[str, typer.Argument(help="What project files call it.", show_default=False)],
    api: Annotated[str, typer.Option(help="openai, for any OpenAI-compatible chat server.")],
    url: Annotated[str, typer.Option(metavar="BASE_URL", help="Such as http://127.0.0.1:11434/v1.")],
    key_env: Annotated[str, typer.Option(metavar="VARIABLE", help="The environment variable with its key.")] = "",
    concurrency: Annotated[int, typer.Option(help="Calls in flight at once.")] = 8,
    timeout: Annotated[float, typer.Option(help="Seconds allowed for one call.")] = 60,
) -> None:
    """Add an endpoint, or change the one of that name."""
    open_installation()
    from reviewapp.grading.endpoints import save_endpoint

    endpoint = save_endpoint(name, api=api, url=url, key_env=key_env, concurrency=concurrency, timeout=timeout)
    print(f"Endpoint {endpoint.name}: {endpoint.url}")
