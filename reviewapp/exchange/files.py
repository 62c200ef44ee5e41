"""Reading CSV, JSON and JSONL files as rows."""

import csv
import io
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import jmespath
from jmespath.exceptions import JMESPathError

from reviewapp.core.errors import BadInput
from reviewapp.core.text import listed, shown

MAX_ROW_CHARACTERS = 10_000_000
MAX_JSON_FILE_BYTES = 500_000_000
TITLE_ROWS = 30
SEPARATORS = ",;\t|"
FORMATS = {"csv": "csv", "tsv": "csv", "json": "json", "jsonl": "jsonl", "ndjson": "jsonl"}

# NaN and Infinity are how Python writes missing numbers; JSON has neither.
JSON = json.JSONDecoder(parse_constant=lambda name: None)
csv.field_size_limit(MAX_ROW_CHARACTERS)


@dataclass(frozen=True, slots=True)
class Row:
    place: str
    values: Any
    from_table: bool = False


@dataclass(frozen=True)
class SourceFile:
    path: Path
    format: str | None = None
    encoding: str | None = None
    rows_at: str | None = None

    def rows(self, is_header: Callable[[list[str]], bool]) -> Iterator[Row]:
        kind = FORMATS.get((self.format or self.path.suffix.lstrip(".")).lower())
        if kind is None:
            raise BadInput(
                f"{self.path}: cannot read this format; save it as one of {listed(FORMATS)}, or give --format"
            )
        try:
            with self.path.open("rb") as binary, self._decoded(binary) as text:
                if kind == "csv":
                    yield from _table_rows(text, str(self.path), is_header)
                elif not self.rows_at and _has_record_per_line(text, usually=kind == "jsonl"):
                    yield from _json_lines(text, str(self.path))
                else:
                    yield from self._json_document(text)
        except OSError as error:
            raise BadInput(f"{self.path}: {error.strerror}") from error
        except UnicodeError as error:
            raise BadInput(
                f"{self.path}: is not {self.encoding or 'UTF-8'} text; save it as UTF-8, or name its encoding, "
                "as in --encoding cp1252"
            ) from error

    def _decoded(self, binary: io.BufferedReader) -> TextIO:
        try:
            return io.TextIOWrapper(binary, self.encoding or json.detect_encoding(binary.peek(4)[:4]), newline="")
        except LookupError:
            raise BadInput(f"--encoding {shown(self.encoding)} is not a known encoding") from None

    def _json_document(self, text: TextIO) -> Iterator[Row]:
        if self.path.stat().st_size > MAX_JSON_FILE_BYTES:
            raise BadInput(
                f"{self.path}: a JSON file may have {MAX_JSON_FILE_BYTES:,} bytes; use JSONL, which has no limit"
            )
        document = _parse_json(text.read(), str(self.path))
        if self.rows_at:
            try:
                document = jmespath.search(self.rows_at, document)
            except JMESPathError as error:
                raise BadInput(f"--rows {shown(self.rows_at)} is not a usable JMESPath expression") from error
            if not isinstance(document, list):
                raise BadInput(f"{self.path}: --rows {shown(self.rows_at)} does not lead to a list")
        yield from numbered_rows(document if isinstance(document, list) else [document], f"{self.path}, ")


def numbered_rows(records: list[Any], prefix: str = "") -> Iterator[Row]:
    return (Row(f"{prefix}row {number}", record) for number, record in enumerate(records, 1))


def _parse_json(text: str, place: str) -> Any:
    try:
        return JSON.decode(text)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text.strip() else ""
        raise BadInput(f"{place}: not valid JSON: {error.msg} ({line}column {error.colno})") from error
    except RecursionError:
        raise BadInput(f"{place}: the JSON is nested too deeply") from None
    except ValueError as error:
        raise BadInput(f"{place}: not usable JSON: {error}") from error


def _has_record_per_line(text: TextIO, *, usually: bool) -> bool:
    """People save either kind of JSON under either name; the first line tells which it is."""
    first = text.readline(MAX_ROW_CHARACTERS).strip()
    text.seek(0)
    return not first.startswith("[") and (first.endswith("}") or (usually and first != "{"))


def _lines(text: TextIO, name: str) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: text.readline(MAX_ROW_CHARACTERS + 1), ""), 1):
        if len(line) > MAX_ROW_CHARACTERS:
            raise BadInput(f"{name}, line {number}: longer than the limit of {MAX_ROW_CHARACTERS:,} characters")
        yield line


def _json_lines(text: TextIO, name: str) -> Iterator[Row]:
    for number, line in enumerate(_lines(text, name), 1):
        if line.strip():
            place = f"{name}, row {number}"
            yield Row(place, _parse_json(line.rstrip(), place))


def _table_rows(text: TextIO, name: str, is_header: Callable[[list[str]], bool]) -> Iterator[Row]:
    """Rows are numbered as a spreadsheet numbers them, so the first under a header on row 1 is row 2."""
    skipped, separator, header = _find_header(list(islice(_lines(text, name), TITLE_ROWS)), name, is_header)
    text.seek(0)
    reader = csv.reader(islice(_lines(text, name), skipped, None), delimiter=separator, strict=True)
    while not header[-1]:
        header.pop()
    names = [column.casefold() for column in header if column]
    if repeated := sorted({column for column in names if names.count(column) > 1}):
        raise BadInput(f"{name}, row {skipped}: more than one column is named {listed(repeated)}")
    number = skipped
    try:
        for number, cells in enumerate(reader, skipped + 1):
            if not any(cell.strip() for cell in cells) or cells == header:
                continue
            place = f"{name}, row {number}"
            if len(cells) < len(header) or any(cell.strip() for cell in cells[len(header) :]):
                raise BadInput(
                    f"{place}: has {len(cells)} cells, but the header has {len(header)}; "
                    f"text that contains {separator!r} or a line break needs double quotes around it"
                )
            yield Row(place, dict(zip(header, cells, strict=False)), from_table=True)
    except csv.Error as error:
        raise BadInput(f"{name}, row {number + 1}: not valid CSV ({error}); check its quotes") from error


def _find_header(lines: list[str], name: str, is_header: Callable[[list[str]], bool]) -> tuple[int, str, list[str]]:
    """The first line that names the column with the output, split by whichever separator gives it most columns."""
    widest: list[str] = []
    for number, line in enumerate(lines, 1):
        splits = [
            (separator, [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))])
            for separator in SEPARATORS
        ]
        for separator, cells in sorted(splits, key=lambda split: -len(split[1])):
            if is_header(cells):
                return number, separator, cells
        if len(widest) < 2:
            widest = max(
                widest, *(cells for _, cells in splits), key=lambda cells: len([cell for cell in cells if cell])
            )
    if not any(widest):
        raise BadInput(f"{name}: the file is empty")
    raise BadInput(
        f"{name}: none of its columns ({listed(map(shown, widest[:30]))}) holds the output; "
        "name the right one with --map output=COLUMN"
    )
