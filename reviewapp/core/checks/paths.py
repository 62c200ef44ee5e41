"""Picking values from a record with JMESPath, and whose fault it is when one is missing."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.functions import Functions
from jmespath.visitor import TreeInterpreter

from reviewapp.core.checks.documents import opened
from reviewapp.core.checks.findings import Settled, clipped, quoted
from reviewapp.core.scale import FAIL, UNKNOWN
from reviewapp.core.text import listed

Record = dict[str, Any]
_Node = dict[str, Any]

_FIELDS = (
    *("output", "input", "reference", "evidence", "trace", "state", "id"),
    *("system", "run", "tags", "meta", "risk", "time", "latency", "cost", "element"),
)
_MAY_HOLD_JSON = ("output", "reference", "state")
# In these, only the first operand is looked up in the record; the rest are looked up in its result.
_CHAINS = ("subexpression", "index_expression", "projection", "value_projection", "filter_projection", "pipe")
_MISSING = object()


class _Interpreter(TreeInterpreter):
    def visit_projection(self, node: _Node, value: Any) -> list[Any] | None:
        """JMESPath gives [] for `citations[].id` when no citation has an id, which would pass for "cites nothing"."""
        source, step = node["children"]
        items = self.visit(source, value)
        if not isinstance(items, list):
            return None
        found = [picked for item in items if (picked := self.visit(step, item)) is not None]
        return None if items and not found else found


_evaluate = _Interpreter().visit


def _roots(node: _Node) -> Iterator[str]:
    if node["type"] == "field":
        yield node["value"]
    elif node["type"] in ("current", "identity"):
        yield "@"
    elif node["type"] != "expref":
        for child in node["children"][: 1 if node["type"] in _CHAINS else None]:
            yield from _roots(child)


def _check_functions(node: _Node) -> None:
    """JMESPath itself finds these mistakes only on meeting data."""
    if node["type"] == "function_expression":
        name, given = node["value"], len(node["children"])
        if name not in Functions.FUNCTION_TABLE:
            raise ValueError(f"JMESPath has no function {name}()")
        signature = Functions.FUNCTION_TABLE[name]["signature"]
        if given < len(signature) or (given > len(signature) and not signature[-1].get("variadic")):
            raise ValueError(f"{name}() takes {len(signature)} argument(s), not {given}")
    for child in node["children"]:
        if isinstance(child, dict):
            _check_functions(child)


def _plain_keys(node: _Node) -> list[str] | None:
    steps = node["children"] if node["type"] == "subexpression" else [node]
    return [step["value"] for step in steps] if all(step["type"] == "field" for step in steps) else None


class Path:
    """`judged` is false for a path to an expected value."""

    def __init__(self, text: str, judged: bool) -> None:
        try:
            self._tree = jmespath.compile(text).parsed
        except (JMESPathError, RecursionError) as error:
            raise ValueError(f"{quoted(text)} is not a JMESPath expression, such as output.answer") from error
        _check_functions(self._tree)
        self._roots = tuple(dict.fromkeys(_roots(self._tree)))
        if not self._roots or not set(self._roots) <= set(_FIELDS):
            raise ValueError(f"{quoted(text)} must start at a field of the record: {listed(_FIELDS)}")
        self._keys = _plain_keys(self._tree)
        self.name = clipped(text.strip())
        self._whole = self._keys is not None and len(self._keys) == 1
        self.may_hold_json = self._whole and self._roots[0] in _MAY_HOLD_JSON
        # What the system made can fail. A gap in anything else says nothing about the system.
        self.blame = FAIL if "output" in self._roots or (judged and "state" in self._roots) else UNKNOWN

    def pick(self, record: Record, nullable: bool = False) -> Any:
        """A whole field comes as it was written; a longer path sees into JSON text."""
        scope = {}
        for root in self._roots:
            value = record.get(root)
            if value is None and root != "output":
                raise Settled(UNKNOWN, f"The record has no {root}.")
            scope[root] = opened(value) if root in _MAY_HOLD_JSON and not self._whole else value
        found = self._search(scope)
        if found is _MISSING or (found is None and not nullable):
            prose = not self._whole and isinstance(scope.get("output"), str)
            cause = ": the output is not a JSON object or list" if prose else ""
            raise Settled(self.blame, f"There is no {self.name}{cause}.")
        return found

    def unusable(self, value: Any, needed: str) -> Settled:
        return Settled(self.blame, f"{self.name} is {quoted(value)}, which is not {needed}.")

    def _search(self, scope: Any) -> Any:
        if self._keys is not None:
            # Faster than JMESPath, and tells a null from an absent key.
            for key in self._keys:
                scope = scope.get(key, _MISSING) if isinstance(scope, dict) else _MISSING
            return scope
        try:
            found = _evaluate(self._tree, scope)
        except (ValueError, TypeError, ArithmeticError) as error:
            raise Settled(self.blame, f"{self.name} cannot be worked out: {clipped(str(error), 200)}.") from error
        return _MISSING if found is None else found


@lru_cache(maxsize=2048)
def judged_path(text: str) -> Path:
    return Path(text, judged=True)


@lru_cache(maxsize=2048)
def expected_path(text: str) -> Path:
    return Path(text, judged=False)
