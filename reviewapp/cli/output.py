"""Results go to standard output; progress and warnings go to standard error."""

import json
import sys
from typing import Annotated, Any

import typer

ProjectName = Annotated[str, typer.Argument(metavar="PROJECT", show_default=False)]
System = Annotated[str, typer.Option(metavar="NAME", help="Only this system's candidates.", show_default=False)]
Run = Annotated[str, typer.Option(metavar="NAME", help="Only this run's candidates.", show_default=False)]
Tag = Annotated[str, typer.Option(metavar="NAME=VALUE", help="Only candidates with this tag.", show_default=False)]
Since = Annotated[str, typer.Option(metavar="DATE", help="From this day or time, in UTC.", show_default=False)]
Until = Annotated[str, typer.Option(metavar="DATE", help="Up to and including this day or time.", show_default=False)]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]


def tell(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr, flush=True)


def print_json(document: Any) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))
