"""Code checks: their settings in the project file, and how each reaches a verdict with its evidence."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Annotated, Any, Literal, NoReturn

from jsonschema import Draft202012Validator, FormatChecker, SchemaError, ValidationError, validators
from pydantic import BaseModel, ConfigDict, Field, JsonValue, TypeAdapter, field_validator
from referencing import Registry

from reviewapp.core.patterns import compile_pattern
from reviewapp.core.scale import FAIL, PASS
from reviewapp.core.text import shown

_MAX_SCHEMA_ERRORS = 5


@dataclass(frozen=True)
class Finding:
    outcome: str
    evidence: str


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")


class _JsonOutputCheck(BaseModel):
    model_config = ConfigDict(extra="forbid")

    def run(self, content: dict[str, Any]) -> Finding:
        output = content["output"]
        if output is None:
            return Finding(FAIL, "There is no output.")
        try:
            document = json.loads(output, parse_constant=_refuse_constant) if isinstance(output, str) else output
        except ValueError as error:
            return Finding(FAIL, f"The output is not JSON: {error}.")
        return self._inspect(document)

    def _inspect(self, document: Any) -> Finding:
        return Finding(PASS, "The output is valid JSON.")


class JsonCheck(_JsonOutputCheck):
    type: Literal["json"]


def _match_pattern(validator: Any, pattern: str, instance: Any, schema: Any) -> Iterator[ValidationError]:
    if isinstance(instance, str) and not compile_pattern(pattern).search(instance):
        yield ValidationError(f"{instance!r} does not match {pattern!r}")


def _keywords(node: Any, holds_names: bool = False) -> Iterator[tuple[str, Any]]:
    """Every keyword in a schema, passing over property names and literal values."""
    if isinstance(node, list):
        for child in node:
            yield from _keywords(child)
    elif isinstance(node, dict):
        for key, child in node.items():
            if holds_names:
                yield from _keywords(child)
            elif key not in ("const", "enum", "default", "examples"):
                yield key, child
                yield from _keywords(child, key in ("properties", "$defs", "definitions", "dependentSchemas"))


def _without_draft(schema: dict[str, Any]) -> dict[str, Any]:
    # On meeting $schema, jsonschema would switch to its stock validator and Python's backtracking patterns.
    return {key: value for key, value in schema.items() if key != "$schema"}


class JsonSchemaCheck(_JsonOutputCheck):
    type: Literal["json_schema"]
    document: dict[str, JsonValue] = Field(alias="schema")

    @field_validator("document")
    @classmethod
    def _safe_schema(cls, schema: dict[str, Any]) -> dict[str, Any]:
        try:
            validators.validator_for(schema, Draft202012Validator).check_schema(schema, format_checker=None)
        except SchemaError as error:
            raise ValueError(f"not a valid JSON Schema at {error.json_path}: {error.message}") from error
        for keyword, value in _keywords(_without_draft(schema)):
            if keyword in ("$ref", "$dynamicRef") and not str(value).startswith("#"):
                raise ValueError(f"{keyword} {shown(value)} must point inside the schema: nothing is fetched")
            if keyword == "patternProperties":
                raise ValueError("patternProperties is not supported; use propertyNames with a pattern")
            if keyword == "$schema":
                raise ValueError("$schema belongs at the top of the schema only")
            if keyword == "pattern":
                compile_pattern(value)
        return schema

    @cached_property
    def _validator(self) -> Any:
        draft = validators.validator_for(self.document, Draft202012Validator)
        return validators.extend(draft, {"pattern": _match_pattern})(
            _without_draft(self.document),
            registry=Registry(),
            format_checker=FormatChecker(["date", "email", "ipv4", "ipv6", "uuid"]),
        )

    def _inspect(self, document: Any) -> Finding:
        errors = list(islice(self._validator.iter_errors(document), _MAX_SCHEMA_ERRORS))
        if not errors:
            return Finding(PASS, "The output is JSON and fits the schema.")
        return Finding(FAIL, "\n".join(f"{error.json_path}: {error.message[:300]}" for error in errors))


Check = Annotated[JsonCheck | JsonSchemaCheck, Field(discriminator="type")]
load_check = TypeAdapter[Check](Check).validate_python
