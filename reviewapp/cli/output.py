"""Results go to standard output; progress and warnings go to standard error."""

import json
import sys
from typing import Annotated, Any

import typer

ProjectName = Annotated[str, typer.Argument(metavar="PROJECT", show_default=False)]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]


def tell(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr, flush=True)


def print_json(document: Any) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))
