import sys
from collections.abc import Callable
from importlib.metadata import version
from typing import Annotated

import typer

from reviewapp.cli import agreement, grading, importing, people, projects, queues, reporting, serving
from reviewapp.cli.output import tell
from reviewapp.core.errors import Refusal

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def options(show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    """Review and adjudicate LLM outputs, and learn how far your automatic graders can be trusted."""
    if show_version:
        print(version("reviewapp"))
        raise typer.Exit


app.command()(serving.demo)
app.command()(serving.serve)
app.command()(projects.apply)
app.command("import")(importing.import_files)
app.command()(grading.grade)
app.command()(grading.prompt)
app.command()(reporting.report)
app.command()(agreement.agreement)
app.command()(people.token)


def _group(name: str, summary: str, **commands: Callable[..., None]) -> None:
    group = typer.Typer(help=summary, no_args_is_help=True)
    for verb, command in commands.items():
        group.command(verb)(command)
    app.add_typer(group, name=name)


_group("endpoint", "The servers that judges are called at.", add=grading.add_endpoint)
_group(
    "queue",
    "Samples for people to label.",
    add=queues.add_queue,
    set=queues.set_queue,
    list=queues.list_queues,
    extend=queues.extend_queue,
    stop=queues.stop_audit,
    again=queues.queue_again,
)
_group("user", "People, their roles and their labels.", add=people.add_user, retract=people.retract_labels)


def main() -> None:
    try:
        app(prog_name="reviewapp")
    except Refusal as error:
        tell(f"Error: {error}")
        sys.exit(2)
    except Exception as error:
        from django.db import OperationalError

        if not isinstance(error, OperationalError):
            raise
        tell(f"Error: the database cannot be used: {str(error).strip()}")
        sys.exit(1)
