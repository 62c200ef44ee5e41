"""Checks that the operator installs as Python entry points. A project file can only name them."""

import inspect
from collections.abc import Callable
from copy import deepcopy
from functools import cached_property
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Literal, Self

from pydantic import model_validator

from reviewapp.core.checks.base import BaseCheck
from reviewapp.core.checks.findings import Finding, clipped
from reviewapp.core.checks.paths import Record
from reviewapp.core.scale import FAIL, PASS, UNKNOWN
from reviewapp.core.text import listed, shown

_GROUP = "reviewapp.checks"
_MAX_EVIDENCE = 2000


def _provider(entry: EntryPoint) -> str:
    return f"{entry.dist.name} {entry.dist.version}" if entry.dist else entry.value


class CustomCheck(BaseCheck):
    type: Literal["custom"]
    name: str
    options: dict[str, Any] = {}

    @cached_property
    def _entry(self) -> EntryPoint:
        installed = entry_points(group=_GROUP)
        named = [entry for entry in installed if entry.name == self.name]
        if not named:
            names = listed(sorted(installed.names)) or "none"
            raise ValueError(f"no check named {shown(self.name)} is installed; installed: {names}")
        if len(named) > 1:
            raise ValueError(f"{shown(self.name)} is installed more than once: {listed(map(_provider, named))}")
        return named[0]

    @cached_property
    def _function(self) -> Callable[..., object]:
        entry = self._entry
        try:
            return entry.load()
        except Exception as error:
            raise ValueError(f"{shown(self.name)} of {_provider(entry)} cannot be loaded: {error!r}") from error

    @model_validator(mode="after")
    def _takes_the_options(self) -> Self:
        try:
            inspect.signature(self._function).bind({}, **self.options)
        except TypeError as error:
            raise ValueError(f"the options do not suit {shown(self.name)}: {error}") from error
        return self

    def implementation(self) -> str:
        return _provider(self._entry)

    def run(self, record: Record) -> Finding:
        """Whatever the function raises is its own failure, and is passed on."""
        # Copies, so that it cannot change what later checks and records see.
        finding = self._function(deepcopy(record), **deepcopy(self.options))
        if not isinstance(finding, Finding) or finding.outcome not in (PASS, FAIL, UNKNOWN):
            raise TypeError(f"{self.name} must return a Finding of PASS, FAIL or UNKNOWN, not {shown(finding)}")
        return Finding(finding.outcome, clipped(str(finding.evidence), _MAX_EVIDENCE))
