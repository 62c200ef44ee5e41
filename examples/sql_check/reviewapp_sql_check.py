"""Runs an output's SQL, and compares its rows with those of the reference query."""

import sqlite3
from collections import Counter
from contextlib import closing
from itertools import count
from typing import Any

from reviewapp.core.checks import Finding

_MAX_ROWS = 10_000
_MAX_VALUE_BYTES = 100_000
_STEPS_PER_LOOK = 100
_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)


def same_rows(record: dict[str, Any], *, setup: str, ordered: bool = False, max_steps: int = 1_000_000) -> Finding:
    """`setup` is SQL that creates and fills the tables."""
    if not isinstance(record.get("reference"), str):
        return Finding("UNKNOWN", "The record has no reference query.")
    with closing(sqlite3.connect(":memory:")) as database:
        # Set first, since ATTACH and VACUUM INTO would let a project file's setup reach the disk.
        database.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_VALUE_BYTES)
        database.set_authorizer(lambda action, *_: _allow(action != sqlite3.SQLITE_PRAGMA))
        _limit_steps(database, max_steps)
        database.executescript(setup)
        database.set_authorizer(lambda action, *_: _allow(action in _READING))
        try:
            expected = _rows(database, record["reference"], max_steps)
        except (sqlite3.Error, ValueError) as error:
            return Finding("UNKNOWN", f"The reference query does not run: {error}.")
        try:
            found = _rows(database, record["output"], max_steps)
        except (sqlite3.Error, ValueError) as error:
            return Finding("FAIL", f"The query does not run: {error}.")
    if found == expected if ordered else Counter(found) == Counter(expected):
        return Finding("PASS", f"Both queries return {_sample(found)}.")
    return Finding("FAIL", f"The query returns {_sample(found)}; the reference returns {_sample(expected)}.")


def _allow(allowed: bool) -> int:
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


def _limit_steps(database: sqlite3.Connection, max_steps: int) -> None:
    steps = count(_STEPS_PER_LOOK, _STEPS_PER_LOOK)
    database.set_progress_handler(lambda: next(steps) > max_steps, _STEPS_PER_LOOK)


def _rows(database: sqlite3.Connection, query: object, max_steps: int) -> list[tuple[Any, ...]]:
    _limit_steps(database, max_steps)
    if not isinstance(query, str) or (cursor := database.execute(query)).description is None:
        raise ValueError("it is not a query")
    rows = cursor.fetchmany(_MAX_ROWS + 1)
    if len(rows) > _MAX_ROWS:
        raise ValueError(f"it returns more than {_MAX_ROWS:,} rows")
    return rows


def _sample(rows: list[tuple[Any, ...]]) -> str:
    return f"{len(rows)} row(s), starting {str(rows[:3])[:200]}" if rows else "no rows"
