from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from reviewapp.cli.output import AsJson, print_json, tell
from reviewapp.core.consensus import consensus
from reviewapp.core.errors import BadInput
from reviewapp.core.scale import NON_LABELS, SKIPPED, Metric, Scale
from reviewapp.core.text import counted

if TYPE_CHECKING:
    from reviewapp.exchange.ratings import Columns, RatingsTable

_SOURCES = RULING, CONSENSUS, LONE, DISPUTED = "ruling", "consensus", "lone", "disputed"


def agreement(
    file: Annotated[Path, typer.Argument(metavar="FILE", show_default=False)],
    raters: Annotated[str, typer.Option(metavar="COL,COL...", help="The columns of people's independent labels.")],
    judge: Annotated[str | None, typer.Option(metavar="COL", help="The column of a grader's verdicts.")] = None,
    final: Annotated[str | None, typer.Option(metavar="COL", help="The column of rulings.")] = None,
    scale: Annotated[Metric | None, typer.Option(help="Nominal by default, or ordinal with --order.")] = None,
    order: Annotated[str, typer.Option(metavar="A,B,C", help="Every label, from lowest to highest.")] = "",
    passing: Annotated[
        list[str] | None, typer.Option(metavar="LABEL", help="A label that counts as a pass. Repeat it for several.")
    ] = None,
    random: Annotated[bool, typer.Option("--random", help="The labelled rows are a random sample of all.")] = False,
    format: Annotated[
        str | None, typer.Option(metavar="NAME", help="csv, json or jsonl, if the file's name does not say.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="For text that is not Unicode: cp1252.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print one claim's report from a table of labels, with no project or server."""
    from reviewapp.exchange.files import SourceFile
    from reviewapp.exchange.ratings import Columns, Rubric, read_ratings
    from reviewapp.reports.text import INTERVAL_NOTE, claim_lines

    if not _names(raters):
        raise BadInput("--raters needs one or more column names, with commas between them")
    columns = Columns(_names(raters), judge and judge.strip(), final and final.strip())
    rubric = Rubric(scale, _names(order), [label for given in passing or () for label in _names(given)])
    table = read_ratings(SourceFile(file, format, encoding), columns, rubric)
    tell(*table.notes)
    block = _claim_block(table, columns, random=random)
    if as_json:
        print_json(block)
    else:
        print(f"{file.name}: {counted(len(table.cells), 'row')}", *claim_lines(block), INTERVAL_NOTE, sep="\n")


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _claim_block(table: "RatingsTable", columns: "Columns", *, random: bool) -> dict[str, Any]:
    import pandas as pd

    from reviewapp.core import stats
    from reviewapp.core.stats.figure import undefined

    cells, scale = table.cells.fillna(""), table.scale
    labels = cells[list(columns.raters)].stack().rename_axis(["item", "reviewer"]).reset_index(name="value")
    finals = cells[columns.final] if columns.final else [""] * len(cells)
    given = zip(cells[list(columns.raters)].to_numpy().tolist(), finals, strict=True)
    rows = pd.DataFrame([_reference(values, final, scale) for values, final in given], columns=["source", "reference"])
    verdicts = cells[columns.judge] if columns.judge else pd.Series("", index=cells.index)
    rows = rows.assign(case=rows.index, stratum="", outcome=verdicts.replace("", SKIPPED))
    reached, sources, outcomes = rows[rows["source"].notna()], Counter(rows["source"]), Counter(verdicts)

    kind = "all" if len(reached) == len(rows) else "random" if random else "labelled"
    draw = ({"": len(rows)}, {"": Counter(rows["outcome"])}) if kind == "random" else ()
    pass_rate = stats.corrected_pass_rate(reached, scale, *draw)["pass_rate"]
    if kind == "labelled" and pass_rate["value"] is not None:
        pass_rate = undefined("the labelled rows are not known to be a random sample (see --random)", pass_rate["n"])
    description = {
        "all": f"all {counted(len(rows), 'row')}",
        "random": f"a random sample of {len(reached):,} of the {len(rows):,} rows",
        "labelled": f"the {counted(len(reached), 'labelled row')} of {len(rows):,}",
    }[kind]
    if sources[DISPUTED]:
        description += f", leaving out {counted(sources[DISPUTED], 'disagreement')} with no final label"
    graders = {}
    if columns.judge:
        counts = {name: outcomes[name] for name in (*scale.labels, *NON_LABELS) if outcomes[name]}
        graders[columns.judge] = {"outcomes": counts, **stats.grader_quality(reached, scale, *draw)}
    return {
        "kind": "binary" if scale == Scale() else "nominal" if scale.metric == "nominal" else "ordinal",
        "labels": list(scale.labels),
        "passing": [label for label in scale.labels if label in scale.passing],
        "sample": {
            "kind": kind,
            "description": description,
            "provisional": bool(sources[DISPUTED]),
            "references": {source: sources[source] for source in _SOURCES},
        },
        "reviewers": stats.reviewer_agreement(labels.assign(case=labels["item"])[labels["value"] != ""], scale),
        "graders": graders,
        "pass_rate": pass_rate,
    }


def _reference(cells: list[str], final: str, scale: Scale) -> tuple[str | None, str | None]:
    """A row's source and reference, by the consensus rule that a claim on this scale has by default."""
    values = [value for value in cells if value]
    if final:
        return RULING, final
    if len(values) < 2:
        return (LONE, values[0]) if values else (None, None)
    agreed = consensus(values, scale, "unanimous" if scale.metric == "nominal" else "median")
    return DISPUTED if agreed is None else CONSENSUS, agreed
