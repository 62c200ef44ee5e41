"""Checks on an agent's tool calls."""

from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from reviewapp.core.checks.base import BaseCheck, Bounded, OneOrMore, PathText, as_list
from reviewapp.core.checks.documents import opened
from reviewapp.core.checks.equality import difference
from reviewapp.core.checks.findings import Finding, clipped, quoted, quoted_each, verdict
from reviewapp.core.checks.paths import Record, expected_path
from reviewapp.core.checks.schemas import Schema, SchemaDocument
from reviewapp.core.checks.texts import Normalize
from reviewapp.core.checks.traces import Call, calls_in
from reviewapp.core.scale import FAIL, PASS
from reviewapp.core.text import counted

Names = Annotated[list[Annotated[str, Field(min_length=1)]], Field(min_length=1), OneOrMore]


class _CallCheck(BaseCheck):
    tool: Names | None = None
    tool_from: PathText | None = None
    arguments: dict[str, Any] | None = None
    arguments_from: PathText | None = None
    normalize: Normalize = []

    @model_validator(mode="after")
    def _one_source_each(self) -> Self:
        if self.tool and self.tool_from:
            raise ValueError("give tool or tool_from, not both")
        if self.arguments is not None and self.arguments_from:
            raise ValueError("give arguments or arguments_from, not both")
        return self

    def _tools(self, record: Record) -> list[str] | None:
        """None stands for every tool."""
        if self.tool_from is None:
            return self.tool
        source = expected_path(self.tool_from)
        names = as_list(opened(source.pick(record)))
        if not all(isinstance(name, str) and name for name in names):
            raise source.unusable(names, "a list of tool names")
        return list(dict.fromkeys(names))

    def _arguments(self, record: Record) -> dict[str, Any] | None:
        if self.arguments_from is None:
            return self.arguments
        source = expected_path(self.arguments_from)
        arguments = opened(source.pick(record))
        if not isinstance(arguments, dict):
            raise source.unusable(arguments, "an object of arguments")
        return arguments

    def _mismatch(self, call: Call, arguments: dict[str, Any] | None) -> str | None:
        return difference(call.arguments, arguments, "arguments", self.normalize, partial=True) if arguments else None


def _calls_to(tools: list[str] | None, record: Record) -> list[Call]:
    return [call for call in calls_in(record) if tools is None or call.name in tools]


def _described(tools: list[str] | None, arguments: dict[str, Any] | None = None) -> str:
    return ("any tool" if tools is None else quoted_each(tools)) + (f" with {quoted(arguments)}" if arguments else "")


def _placed(call: Call) -> str:
    return f"Message {call.message} calls {quoted(call.name)}"


class ToolPresenceCheck(_CallCheck):
    type: Literal["tool_required", "tool_forbidden"]

    @model_validator(mode="after")
    def _names_a_tool(self) -> Self:
        if not self.tool and not self.tool_from:
            raise ValueError("give tool or tool_from")
        return self

    def _judge(self, record: Record) -> Finding:
        calls, tools, arguments = calls_in(record), self._tools(record) or [], self._arguments(record)
        hits = [call for call in calls if call.name in tools and not self._mismatch(call, arguments)]
        if self.type == "tool_forbidden":
            if hits:
                return Finding(FAIL, f"{_placed(hits[0])} with {quoted(hits[0].arguments)}, which is forbidden.")
            return Finding(PASS, f"There is no call to {_described(tools, arguments)}.")
        called = {call.name for call in hits}
        absent = [tool for tool in tools if tool not in called]
        if not absent:
            return Finding(PASS, f"The trace calls {_described(tools, arguments)}." if tools else "No call is needed.")
        lack = f"There is no call to {_described(absent, arguments)}."
        if near := next((call for call in calls if call.name in absent), None):
            return Finding(FAIL, f"{lack} {_placed(near)}, but {self._mismatch(near, arguments)}.")
        return Finding(FAIL, f"{lack} The trace calls {quoted_each([*dict.fromkeys(call.name for call in calls)])}.")


class ToolCountCheck(Bounded, _CallCheck):
    type: Literal["tool_count"]

    def _judge(self, record: Record) -> Finding:
        tools, arguments = self._tools(record), self._arguments(record)
        count = sum(not self._mismatch(call, arguments) for call in _calls_to(tools, record))
        return self._within(count, f"The trace has {counted(count, 'call')} to {_described(tools, arguments)}")


class ToolArgumentsCheck(_CallCheck):
    type: Literal["tool_arguments"]
    document: SchemaDocument | None = Field(None, alias="schema")
    required: bool = True

    @model_validator(mode="after")
    def _expects_something(self) -> Self:
        if not (self.arguments or self.arguments_from or self.document):
            raise ValueError("give arguments, arguments_from or schema")
        return self

    @cached_property
    def _schema(self) -> Schema:
        return Schema(self.document or {})

    def _judge(self, record: Record) -> Finding:
        tools, arguments = self._tools(record), self._arguments(record)
        calls = _calls_to(tools, record)
        if not calls:
            return verdict(not self.required, f"There is no call to {_described(tools)}.")
        for call in calls:
            if not isinstance(call.arguments, dict):
                return Finding(FAIL, f"{_placed(call)} with {quoted(call.arguments)}, which is not a JSON object.")
            if fault := self._mismatch(call, arguments) or "; ".join(self._schema.faults(call.arguments)):
                return Finding(FAIL, f"{_placed(call)}, but {clipped(fault, 600)}.")
        return Finding(PASS, f"The arguments fit in {counted(len(calls), 'call')} to {_described(tools, arguments)}.")


class ToolOrderCheck(BaseCheck):
    type: Literal["tool_order"]
    first: Names
    then: Names
    required: bool = False

    @model_validator(mode="after")
    def _different_tools(self) -> Self:
        if set(self.first) & set(self.then):
            raise ValueError("first and then must name different tools")
        return self

    def _judge(self, record: Record) -> Finding:
        calls = calls_in(record)
        later = next((call for call in calls if call.name in self.then), None)
        if later is None:
            return verdict(not self.required, f"There is no call to {quoted_each(self.then)}.")
        earlier = next((call for call in calls if call.name in self.first), None)
        if earlier is None or earlier.message > later.message:
            return Finding(FAIL, f"{_placed(later)} with no earlier call to {quoted_each(self.first)}.")
        if earlier.message == later.message:
            return Finding(FAIL, f"{_placed(later)} in parallel with {quoted(earlier.name)}, not after it.")
        return Finding(PASS, f"{_placed(later)}, after {quoted(earlier.name)} in message {earlier.message}.")
