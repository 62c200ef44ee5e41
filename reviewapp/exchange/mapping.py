"""Turning a file's rows into records, following --map and --set."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError

from reviewapp.core.errors import BadInput
from reviewapp.core.text import listed, shown
from reviewapp.exchange.files import JSON, Row

FIELDS = (
    *("id", "input", "reference", "tags", "risk", "time", "evidence", "system", "run", "output"),
    *("trace", "state", "meta", "latency", "cost", "grade", "label", "final", "rival"),
)
# Fields whose table cells may hold JSON. An input or output that looks like JSON is still that text.
_STRUCTURED = {"tags", "evidence", "trace", "state", "meta", "grade", "label", "final", "rival"}
_TEXT = {"input", "output"}
_TOTALS = re.compile(r"\s*(grand total|totals?|sum|average):?\s*", re.IGNORECASE)
# How many steps a dotted path into each field may have before the rest is one name, dots and all.
_NESTED = {"tags": 2, "meta": 2, "state": 2, "grade": 3, "label": 3, "final": 2, "rival": 2}
_VERDICT_PARTS = {
    "grade": ("value", "score", "raw", "reason"),
    "label": ("value", "reason", "note", "quote"),
    "final": ("value", "rationale"),
}

Field = tuple[str, ...]


@lru_cache(maxsize=4096)
def parse_field(name: str) -> Field | None:
    """The place in a record that a dotted name means. A grader may be called gpt-4.1."""
    root, *rest = (step.strip() for step in name.split("."))
    root = root.casefold()
    if root not in FIELDS or not all(rest) or (rest and root not in _NESTED):
        return None
    if not rest:
        return (root,)
    depth = _NESTED[root]
    part = [rest.pop().casefold()] if len(rest) >= depth and rest[-1].casefold() in _VERDICT_PARTS.get(root, ()) else []
    return (root, *rest[: depth - 2], *([".".join(rest[depth - 2 :])] if len(rest) > depth - 2 else []), *part)


def _pairs(option: str, settings: Sequence[str]) -> dict[Field, str]:
    pairs: dict[Field, str] = {}
    for setting in settings:
        name, equals, value = setting.partition("=")
        field = parse_field(name)
        if not equals:
            raise BadInput(
                f"{option} {shown(setting)} must have the form FIELD={'PATH' if option == '--map' else 'VALUE'}"
            )
        if field is None:
            raise BadInput(f"{option} {shown(setting)}: {shown(name)} is not a field of a record ({listed(FIELDS)})")
        if field in pairs:
            raise BadInput(f"{option} gives {name} twice")
        pairs[field] = value
    return pairs


def _fold(column: str) -> str:
    return re.sub(r"[\s_-]+", "_", column.strip().casefold())


class Mapping:
    """Remembers, for the file being read, which paths found nothing and which columns nothing used."""

    def __init__(self, maps: Sequence[str] = (), sets: Sequence[str] = ()) -> None:
        self._paths = _pairs("--map", maps)
        self._constants = _pairs("--set", sets)
        if both := self._paths.keys() & self._constants.keys():
            raise BadInput(f"{'.'.join(min(both))} is given by both --map and --set")
        self._plan = lru_cache(maxsize=256)(self._make_plan)
        self._found: set[Field] = set()
        self.unused: dict[str, None] = {}

    def is_header(self, columns: list[str]) -> bool:
        outputs = {("output",), ("trace",)}
        if outputs & self._constants.keys():
            return any(columns)
        paths = [path for field, path in self._paths.items() if field in outputs]
        wanted = {
            _fold(word) for path in paths for word in (path, *re.findall(r'"([^"]+)"', path), *re.findall(r"\w+", path))
        }
        return any(_fold(column) in (wanted or {"output", "trace"}) for column in columns)

    def _make_plan(
        self, columns: tuple[str, ...]
    ) -> tuple[list[tuple[Field, str]], list[tuple[Field, Any]], list[str]]:
        """Which columns to copy, which expressions to run, and which columns are left over."""
        folded = {_fold(column): column for column in columns}
        copies, expressions = [], []
        for field, path in self._paths.items():
            column = path if path in columns else folded.get(_fold(path))
            if column is not None:
                copies.append((field, column))
                continue
            try:
                expressions.append((field, jmespath.compile(path)))
            except JMESPathError:
                continue  # It may be a column that only some rows have; `check_paths` reports it if none does.
        used = {column for _, column in copies} | {
            word for _, e in expressions for word in re.findall(r"\w+", e.expression)
        }
        taken = self._paths.keys() | self._constants.keys()
        named = [
            (own, column)
            for column in columns
            if (own := parse_field(column)) and own not in taken and not (column in used and own[0] in _NESTED)
        ]
        used |= {column for _, column in named}
        return named + copies, expressions, [column for column in columns if column and column not in used]

    def record(self, row: Row) -> dict[str, Any]:
        if not isinstance(row.values, dict):
            raise BadInput(f"a record must be a JSON object, not {shown(row.values)}")
        copies, expressions, left_over = self._plan(tuple(row.values))
        self.unused.update(dict.fromkeys(left_over))
        record: dict[str, Any] = {}
        for field, column in copies:
            self._found.add(field)
            value = row.values[column]
            _put(record, field, _from_cell(field, value) if row.from_table else value)
        source = _cells_as_json(row.values) if row.from_table and expressions else row.values
        for field, expression in expressions:
            try:
                value = expression.search(source)
            except (JMESPathError, TypeError) as error:
                raise BadInput(f"--map {'.'.join(field)}={expression.expression} failed: {error}") from error
            if value is not None:
                self._found.add(field)
                _put(record, field, value)
        for field, text in self._constants.items():
            _put(record, field, _from_cell(field, text))
        if row.from_table and not record.get("output") and _TOTALS.fullmatch(next(iter(row.values.values()))):
            raise BadInput("this looks like a row of totals, not a record; delete it")
        return record

    def check_paths(self, columns: Iterable[str]) -> None:
        """Call at the end of each file: a path that found nothing in any row is a mistake."""
        missing = [f"--map {'.'.join(field)}={path}" for field, path in self._paths.items() if field not in self._found]
        self._found.clear()
        if missing:
            raise BadInput(f"{listed(missing)} finds nothing in any row (columns: {listed(map(shown, columns))})")


def _as_json(cell: str) -> Any:
    try:
        return JSON.decode(cell) if cell.lstrip().startswith(("[", "{")) else cell
    except (ValueError, RecursionError):
        return cell


def _cells_as_json(cells: dict[str, str]) -> dict[str, Any]:
    return {column: _as_json(cell) for column, cell in cells.items()}


def _from_cell(field: Field, cell: str) -> Any:
    if field[0] == "rival" and len(field) > 1:
        return _from_cell(field[1:], cell)
    if field[0] in _TEXT:
        return cell
    if not cell.strip():
        return None
    part = len(field) > _NESTED.get(field[0], 1)
    return _as_json(cell.strip()) if field[0] in _STRUCTURED and not part else cell.strip()


def _put(record: dict[str, Any], field: Field, value: Any) -> None:
    """Copies each level on the way down, since the values belong to the row."""
    node = record
    for step in field[:-1]:
        child = node.get(step)
        node[step] = dict(child) if isinstance(child, dict) else {} if child is None else {"value": child}
        node = node[step]
    if isinstance(node.get(field[-1]), dict) and not isinstance(value, dict):
        if value is not None:
            node[field[-1]] = node[field[-1]] | {"value": value}
    else:
        node[field[-1]] = value
