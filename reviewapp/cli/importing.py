from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from reviewapp.cli.output import AsJson, ProjectName, print_json, tell
from reviewapp.cli.startup import open_installation


def import_files(
    project: ProjectName,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", show_default=False)],
    maps: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="FIELD=PATH", help="Take a field from a column or a JMESPath expression."),
    ] = None,
    sets: Annotated[
        list[str] | None, typer.Option("--set", metavar="FIELD=VALUE", help="Give a field one value in every record.")
    ] = None,
    format: Annotated[
        str | None, typer.Option(metavar="NAME", help="csv, json or jsonl, if the file's name does not say.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="For text that is not Unicode: cp1252.")] = None,
    rows: Annotated[str | None, typer.Option(metavar="PATH", help="Where a JSON file keeps its records.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check and count, but store nothing.")] = False,
    random_sample: Annotated[
        bool, typer.Option("--random-sample", help="The labelled records were chosen at random from the traffic.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Import CSV, JSON or JSONL files: every row, or none."""
    open_installation()
    from reviewapp.exchange.files import SourceFile
    from reviewapp.exchange.mapping import Mapping
    from reviewapp.exchange.staging import Source
    from reviewapp.workflows.importing import run_import

    mapping = Mapping(maps or (), sets or ())
    sources = [
        Source(str(path), partial(SourceFile(path, format, encoding, rows).rows, mapping.is_header)) for path in files
    ]
    receipt = run_import(project, sources, mapping, dry_run=dry_run, random_sample=random_sample)
    tell(*receipt.notes)
    if as_json:
        print_json(receipt.counts)
    else:
        summary = ", ".join(f"{receipt.counts[name]:,} {name}" for name in ("added", "updated", "unchanged"))
        print(f"Dry run, nothing stored: {summary}." if dry_run else f"Candidates: {summary}.")
