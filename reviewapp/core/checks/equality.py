"""Checks that a value is the expected one."""

from collections.abc import Sequence
from typing import Any, Literal

from reviewapp.core.checks.base import Comparison, PathText
from reviewapp.core.checks.documents import decoded, opened
from reviewapp.core.checks.findings import Finding, clipped, quoted, quoted_each, verdict
from reviewapp.core.checks.paths import Path, Record, expected_path, judged_path
from reviewapp.core.checks.texts import Normalize, normalized
from reviewapp.core.scale import FAIL, PASS


def difference(found: Any, expected: Any, place: str, forms: Sequence[str], partial: bool = False) -> str | None:
    """The first place where two JSON values differ. With `partial`, objects may have keys beyond those expected."""
    if isinstance(found, dict) and isinstance(expected, dict):
        if absent := [key for key in expected if key not in found]:
            return f"{clipped(place)} lacks {quoted_each(absent)}"
        if not partial and (extra := [key for key in found if key not in expected]):
            return f"{clipped(place)} has the unexpected {quoted_each(extra)}"
        parts = [(found[key], value, f"{place}.{key}") for key, value in expected.items()]
    elif isinstance(found, list) and isinstance(expected, list) and len(found) == len(expected):
        parts = [(found[index], value, f"{place}[{index}]") for index, value in enumerate(expected)]
    elif _same_scalar(found, expected, forms):
        return None
    else:
        return f"{clipped(place)} is {quoted(found)}; expected {quoted(expected)}"
    return next(filter(None, (difference(*part, forms, partial) for part in parts)), None)


def _same_scalar(found: Any, expected: Any, forms: Sequence[str]) -> bool:
    if isinstance(found, str) and isinstance(expected, str):
        return normalized(found, forms) == normalized(expected, forms)
    # To Python, True is 1.
    return isinstance(found, bool) == isinstance(expected, bool) and found == expected


def _beside(value: Any, path: Path, other: Any) -> Any:
    """A whole field's text counts as the JSON it holds, unless it is being compared with plain text."""
    return decoded(value) if path.may_hold_json and not isinstance(other, str) else value


class _Equality(Comparison):
    normalize: Normalize = []

    def _accepts(self, literal: Any) -> bool:
        return True

    def _compare(self, record: Record, partial: bool) -> Finding:
        path = judged_path(self.path)
        if self.value_from is None:
            expected, found = self.value, path.pick(record, nullable=True)
        else:
            source = expected_path(self.value_from)
            expected, found = source.pick(record, nullable=True), path.pick(record, nullable=True)
            expected = _beside(expected, source, opened(found) if path.may_hold_json else found)
        found = _beside(found, path, expected)
        if fault := difference(found, expected, path.name, self.normalize, partial):
            return Finding(FAIL, f"{fault}.")
        return Finding(PASS, f"{path.name} matches {quoted(expected)}.")


class EqualsCheck(_Equality):
    type: Literal["equals"]

    def _judge(self, record: Record) -> Finding:
        return self._compare(record, partial=False)


class StateCheck(_Equality):
    type: Literal["state"]
    path: PathText = "state"
    exact: bool = False

    def _judge(self, record: Record) -> Finding:
        return self._compare(record, partial=not self.exact)


class OneOfCheck(Comparison):
    needs = "a list of one or more values"

    type: Literal["one_of"]
    normalize: Normalize = []

    def _read_expected(self, value: Any) -> list[Any] | None:
        return value if isinstance(value, list) and value else None

    def _judge(self, record: Record) -> Finding:
        options, path = self._expected(record), judged_path(self.path)
        found = path.pick(record, nullable=True)
        allowed = any(not difference(_beside(found, path, option), option, "", self.normalize) for option in options)
        return verdict(allowed, f"{path.name} is {quoted(found)}; expected one of {quoted_each(options)}.")
