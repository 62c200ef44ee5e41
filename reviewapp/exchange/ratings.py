"""A table of one claim's labels, with a column per rater, read without a project."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache

import pandas as pd

from reviewapp.core.claim_spec import MAX_LABELS
from reviewapp.core.errors import BadInput
from reviewapp.core.scale import ABSTAIN, ERROR, FAIL, NON_LABELS, SKIPPED, Metric, Scale, spelling
from reviewapp.core.text import listed, read_name, shown
from reviewapp.exchange.files import Row, SourceFile

_BINARY = Scale()
# A comma before three digits may mark thousands, so it does not make a number.
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*|,\d\d?)?|\.\d+)([eE][+-]\d\d?)?", re.ASCII)
_BLANKS = {"na", "n/a", "#n/a", "nan", "null"}


@dataclass(frozen=True)
class Columns:
    raters: Sequence[str]
    judge: str | None = None
    final: str | None = None

    @property
    def people(self) -> list[str]:
        return [*self.raters, *filter(None, [self.final])]

    @property
    def names(self) -> list[str]:
        return [*self.people, *filter(None, [self.judge])]


@dataclass(frozen=True)
class Rubric:
    """What the user has said about the labels. The rest is inferred."""

    metric: Metric | None = None
    order: Sequence[str] = ()
    passing: Sequence[str] = ()


@dataclass(frozen=True)
class RatingsTable:
    """`cells` has the named columns, holding the scale's own spellings. `notes` tell what was assumed."""

    cells: pd.DataFrame
    scale: Scale
    notes: list[str]


def read_ratings(source: SourceFile, columns: Columns, rubric: Rubric) -> RatingsTable:
    if repeated := _repeated(columns.names):
        raise BadInput(f"the column {shown(repeated)} is named twice")
    declared = {_key(label) for label in rubric.order}
    first_seen: dict[str, tuple[str, str]] = {}  # By label: how it was first written, and where.
    rows: list[list[str]] = []
    by_people, blanks = set(), set()
    for place, texts in _texts(source, columns.names):
        rows.append([])
        for column, text in zip(columns.names, texts, strict=True):
            key, human = _key(text), column != columns.judge
            if (key in _BLANKS and key not in declared) or (human and key in (ABSTAIN, ERROR, SKIPPED)):
                blanks.add(text)
                key = ""
            rows[-1].append(key)
            if key and key not in NON_LABELS:
                first_seen.setdefault(key, (text, f"{place}, column {shown(column)}"))
                if human:
                    by_people.add(key)
    if not by_people:
        raise BadInput(f"{source.path}: there are no labels in {listed(map(shown, columns.people))}")

    scale, names = _infer_scale(first_seen, by_people, rubric)
    notes = [f"Read as blank: {listed(map(shown, sorted(blanks)))}."] if blanks else []
    if scale.labels != _BINARY.labels and not rubric.order:
        notes += _inference_notes(scale, first_seen, by_people)
    names |= {name: name for name in NON_LABELS}
    cells = pd.DataFrame([[names.get(key) for key in keys] for keys in rows], columns=columns.names, dtype="str")
    return RatingsTable(cells, scale, notes)


def _inference_notes(scale: Scale, first_seen: dict[str, tuple[str, str]], by_people: set[str]) -> Iterator[str]:
    """An inferred scale takes any slip of the keyboard for a label, so point at the likely ones."""
    yield f"Read as {scale.metric} labels: {listed(scale.labels)}. To list them yourself, give --order."
    nearly_binary = {_BINARY.read(key) for key in by_people} >= set(_BINARY.labels)
    for key, (text, place) in first_seen.items():
        if key not in by_people:
            yield f"{place}: only the judge gave {shown(text)}."
        elif nearly_binary and not _BINARY.read(key) and not _NUMBER.fullmatch(key):
            yield f"{place}: {shown(text)} is neither a pass nor a fail, so the claim is not binary."


def _texts(source: SourceFile, names: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    """Each row's place, and its text in the named columns."""
    wanted = [_key(name) for name in names]
    seen: dict[str, str] = {}
    for row in _rows(source, names):
        if not isinstance(row.values, dict):
            raise BadInput(f"{row.place}: must be an object with a field for each column")
        values = {_key(column): value for column, value in row.values.items()}
        seen |= {_key(column): column for column in row.values}
        try:
            yield row.place, [read_name(values.get(key), "a label") for key in wanted]
        except BadInput as error:
            raise BadInput(f"{row.place}: {error}") from error
    if not seen:
        raise BadInput(f"{source.path}: has no rows of labels")
    if not seen.keys() >= set(wanted):
        raise _lacks_columns(source, names, list(seen.values()))


def _rows(source: SourceFile, names: Sequence[str]) -> Iterator[Row]:
    wanted, not_headers = {_key(name) for name in names}, []
    found = False

    def is_header(cells: list[str]) -> bool:
        nonlocal found
        found = wanted <= set(map(_key, cells))
        not_headers.append(cells)
        return found

    try:
        yield from source.rows(is_header)
    except BadInput:
        if found or not any(map(any, not_headers)):
            raise
        # The reader's own advice is about importing. Show the first line that is most like the header sought.
        nearest = max(not_headers, key=lambda cells: (len(wanted & set(map(_key, cells))), sum(map(bool, cells)) > 1))
        raise _lacks_columns(source, names, nearest) from None


def _lacks_columns(source: SourceFile, names: Sequence[str], header: list[str]) -> BadInput:
    lacking = [name for name in names if _key(name) not in map(_key, header)]
    return BadInput(
        f"{source.path}: has no column {listed(map(shown, lacking))}; its columns are {listed(map(shown, header[:30]))}"
    )


def _infer_scale(
    first_seen: dict[str, tuple[str, str]], by_people: set[str], rubric: Rubric
) -> tuple[Scale, dict[str, str]]:
    """The scale, and its label for each key that the table holds."""
    metric = rubric.metric or ("ordinal" if rubric.order else "nominal")
    passing = [_key(label) for label in rubric.passing]
    numbered = metric != "nominal" and all(map(_NUMBER.fullmatch, by_people))
    # With --passing no, the table's own words are kept: calling that label FAIL would mislead.
    if not (rubric.order or numbered or FAIL in map(_BINARY.read, passing)) and all(map(_BINARY.read, by_people)):
        scale = _BINARY
        names = {key: label for key in (*first_seen, *passing) if (label := scale.read(key))}
    else:
        names = _declared(rubric.order, metric) if rubric.order else _inferred(first_seen, metric)
        scale = Scale(tuple(names.values()), metric, frozenset())
    for key, (text, place) in first_seen.items():
        if key not in names:
            advice = "correct it, or list every label with --order"
            raise BadInput(f"{place}: {shown(text)} is not one of {listed(scale.labels)}; {advice}")
    if strays := [label for label in rubric.passing if names.get(_key(label)) not in scale.labels]:
        raise BadInput(f"--passing {shown(strays[0])} is not one of the labels {listed(scale.labels)}")
    return replace(scale, passing=scale.passing | {names[key] for key in passing}), names


def _declared(order: Sequence[str], metric: Metric) -> dict[str, str]:
    if _repeated(order) or not 2 <= len(order) <= MAX_LABELS or any(_key(label) in NON_LABELS for label in order):
        raise BadInput(f"--order needs 2 to {MAX_LABELS} different labels, other than {listed(NON_LABELS)}")
    if metric == "interval" and not all(map(_NUMBER.fullmatch, order)):
        raise BadInput("--scale interval needs numbers in --order")
    return {_key(label): _label(label) for label in order}


def _inferred(first_seen: dict[str, tuple[str, str]], metric: Metric) -> dict[str, str]:
    if len(first_seen) > MAX_LABELS:
        text, place = list(first_seen.values())[MAX_LABELS]
        raise BadInput(
            f"{place}: {shown(text)} makes more than {MAX_LABELS} different labels; is this the right column?"
        )
    words = [key for key in first_seen if not _NUMBER.fullmatch(key)]
    if words and metric != "nominal":
        text, place = first_seen[words[0]]
        advice = "give the labels from lowest to highest with --order" if metric == "ordinal" else "correct it"
        raise BadInput(f"{place}: {shown(text)} is not a number, which --scale {metric} needs; {advice}")
    numbers = sorted(first_seen.keys() - words, key=Decimal)
    if metric == "ordinal" and not any("." in number for number in numbers):
        # A point that nobody used is still a step, unless the numbers are too sparse to be a run of points.
        lowest, highest = int(numbers[0]), int(numbers[-1])
        if highest - lowest < min(2 * len(numbers) - 1, MAX_LABELS):
            numbers = [str(point) for point in range(lowest, highest + 1)]
    return {number: number for number in numbers} | {key: _label(first_seen[key][0]) for key in sorted(words)}


def _label(text: str) -> str:
    return _key(text) if _NUMBER.fullmatch(text) else " ".join(text.split())


@cache
def _key(text: str) -> str:
    """Equal for two ways of typing one label or column name. An outcome that is no label keeps its own name."""
    text = " ".join(text.split())
    if _NUMBER.fullmatch(text):
        return f"{(Decimal(text.replace(',', '.')) + 0).normalize():f}"
    return text.upper() if text.upper() in NON_LABELS else spelling(text)


def _repeated(names: Sequence[str]) -> str | None:
    keys = [_key(name) for name in names]
    return next((name for name, key in zip(names, keys, strict=True) if keys.count(key) > 1), None)
