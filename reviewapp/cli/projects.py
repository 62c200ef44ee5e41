from pathlib import Path
from typing import Annotated

import typer

from reviewapp.cli.output import tell
from reviewapp.cli.startup import open_installation
from reviewapp.core.errors import BadInput


def apply(file: Annotated[Path, typer.Argument(metavar="PROJECT.yaml", show_default=False)]) -> None:
    """Create or update a project from its file."""
    open_installation()
    from reviewapp.core.project_file import MAX_FILE_BYTES, parse_project_file
    from reviewapp.workflows.applying import apply_project

    try:
        with file.open("rb") as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise BadInput(f"{file}: {error.strerror}") from error
    applied = apply_project(parse_project_file(content, str(file)))
    print(
        f"Project {applied.project.slug}:" if applied.changes else f"Project {applied.project.slug}: no claim changed."
    )
    for change in applied.changes:
        print(f"  {change}")
    tell(*applied.warnings)
