"""What checks share: strict settings, a path to the value under test, and an expected value."""

import json
import math
from datetime import date
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from reviewapp.core.checks.documents import opened
from reviewapp.core.checks.findings import Finding, Settled, quoted, verdict
from reviewapp.core.checks.paths import Record, expected_path, judged_path
from reviewapp.core.patterns import compile_pattern
from reviewapp.core.scale import UNKNOWN
from reviewapp.core.text import listed, shown, storable


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _valid_path(text: str) -> str:
    judged_path(text)
    return text


def _valid_pattern(pattern: str) -> str:
    compile_pattern(pattern)
    return pattern


def _at_most_one_group(pattern: str) -> str:
    if compile_pattern(pattern).groups > 1:
        raise ValueError("may have only one (group), around the part to take; write others as (?:...)")
    return pattern


PathText = Annotated[str, AfterValidator(_valid_path)]
PatternText = Annotated[str, Field(min_length=1), AfterValidator(_valid_pattern)]
Extraction = Annotated[PatternText, AfterValidator(_at_most_one_group)]
Amount = Annotated[float, Field(ge=0, strict=True)]
Count = Annotated[int, Field(ge=0, strict=True)]
OneOrMore = BeforeValidator(as_list)


def _as_json(setting: Any) -> Any:
    """Settings are stored as JSON, which lacks some of YAML's values.

    pydantic's JsonValue will not do: it takes on an enclosing model's config, which trims text.
    """
    if isinstance(setting, date):
        return setting.isoformat()
    if isinstance(setting, dict):
        return {_as_key(_as_json(key)): _as_json(value) for key, value in setting.items()}
    if isinstance(setting, list):
        return [_as_json(value) for value in setting]
    if isinstance(setting, float) and not math.isfinite(setting):
        raise ValueError(f"{setting} is not a finite number")
    if isinstance(setting, str) and storable(setting) != setting:
        raise ValueError(f"{quoted(setting)} holds a character that cannot be stored")
    if not isinstance(setting, str | int | float | None):
        raise ValueError(f"{shown(setting)} is not a JSON value")
    return setting


def _as_key(key: Any) -> str:
    return key if isinstance(key, str) else json.dumps(key)


class BaseCheck(BaseModel):
    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _known_settings(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        known = [field.alias or name for name, field in cls.model_fields.items() if name != "type"]
        if strays := [name for name in given if name != "type" and name not in known]:
            raise ValueError(f"{listed(strays)}: not a known setting; this check takes {listed(known) or 'none'}")
        return _as_json(given)

    def run(self, record: Record) -> Finding:
        try:
            return self._judge(record)
        except Settled as early:
            return early.finding
        except (RecursionError, ArithmeticError):
            return Finding(UNKNOWN, "A value is too large, or nested too deeply, to check.")

    def implementation(self) -> str:
        """The code behind the check, where that is not reviewapp itself."""
        return ""

    def _judge(self, record: Record) -> Finding:
        raise NotImplementedError


class Comparison(BaseCheck):
    """Compares what is at `path` with `value`, or with what is at `value_from`."""

    needs: ClassVar[str]

    path: PathText = "output"
    value: Any = None
    value_from: PathText | None = None

    @model_validator(mode="after")
    def _one_expectation(self) -> Self:
        if self.value_from is not None:
            if self.value is not None:
                raise ValueError("give value or value_from, not both")
        elif "value" not in self.model_fields_set:
            self.value_from = self._default_source()
        elif not self._accepts(self.value):
            raise ValueError(f"value must be {self.needs}, not {quoted(self.value)}; a path goes in value_from")
        return self

    @classmethod
    def _default_source(cls) -> str:
        return "reference"

    def _accepts(self, literal: Any) -> bool:
        return self._read_expected(literal) is not None

    def _read_expected(self, value: Any) -> Any:
        """The expected value in the form that the check uses, or None if it is not what the check `needs`."""
        return value

    def _expected(self, record: Record) -> Any:
        """Called before the output is looked at: without an expectation there is nothing to fail."""
        if self.value_from is None:
            return self._read_expected(self.value)
        source = expected_path(self.value_from)
        value = source.pick(record)
        expected = self._read_expected(opened(value) if source.may_hold_json else value)
        if expected is None:
            raise source.unusable(value, self.needs)
        return expected


class Bounded(BaseCheck):
    min: Count | None = None
    max: Count | None = None

    @model_validator(mode="after")
    def _has_bounds(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("give min, max or both")
        if self.max is not None and (self.min or 0) > self.max:
            raise ValueError("min is above max")
        return self

    def _within(self, count: int, found: str) -> Finding:
        if self.max is None:
            return verdict(count >= (self.min or 0), f"{found}; expected at least {self.min:,}.")
        allowed = f"{self.min:,} to {self.max:,}" if self.min else f"at most {self.max:,}"
        return verdict((self.min or 0) <= count <= self.max, f"{found}; expected {allowed}.")
