"""Users' JSON Schemas, applied without fetching anything or backtracking."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from math import inf
from typing import Annotated, Any

from jsonschema import Draft202012Validator, FormatChecker, SchemaError, ValidationError, validators
from pydantic import AfterValidator
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from reviewapp.core.checks.findings import clipped
from reviewapp.core.checks.schema_shortcut import shortcut
from reviewapp.core.patterns import compile_pattern
from reviewapp.core.text import shown, storable

_MAX_FAULTS = 5


def _match_pattern(validator: Any, pattern: str, instance: Any, schema: Any) -> Iterator[ValidationError]:
    if isinstance(instance, str) and not compile_pattern(pattern).search(storable(instance)):
        yield ValidationError(f"{instance!r} does not match {pattern!r}")


def _multiple_of(validator: Any, step: float, instance: Any, schema: Any) -> Iterator[ValidationError]:
    """In decimals: in binary, 19.99 is no multiple of 0.01."""
    if validator.is_type(instance, "number") and (
        abs(instance) == inf or Fraction(str(instance)) % Fraction(str(step))
    ):
        yield ValidationError(f"{instance!r} is not a multiple of {step}")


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


def _check_references(schema: dict[str, Any]) -> None:
    keywords = list(_keywords({key: value for key, value in schema.items() if key != "$id"}))
    if any(keyword == "$id" for keyword, _ in keywords):
        return  # An inner $id changes what "#" means beneath it.
    resolver = Registry().resolver_with_root(Resource.from_contents(schema, DRAFT202012))
    for reference in (value for keyword, value in keywords if keyword == "$ref"):
        try:
            resolver.lookup(reference)
        except (Unresolvable, TypeError, ValueError) as error:
            raise ValueError(f"$ref {shown(reference)} points at nothing in the schema") from error


def _safe_schema(schema: dict[str, Any]) -> dict[str, Any]:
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
    _check_references(schema)
    return schema


SchemaDocument = Annotated[dict[str, Any], AfterValidator(_safe_schema)]


def _message(error: ValidationError) -> str:
    """jsonschema starts with the whole value, which would crowd out what is wrong with it."""
    value = repr(error.instance)
    return clipped(error.message.replace(value, clipped(value), 1), 300)


class Schema:
    def __init__(self, document: dict[str, Any]) -> None:
        draft = validators.validator_for(document, Draft202012Validator)
        rules = _without_draft(document)
        self._surely_fits = shortcut(rules) if draft is Draft202012Validator else lambda _: False
        self._validator = validators.extend(draft, {"pattern": _match_pattern, "multipleOf": _multiple_of})(
            rules, registry=Registry(), format_checker=FormatChecker(["date", "email", "ipv4", "ipv6", "uuid"])
        )

    def faults(self, value: Any) -> list[str]:
        if self._surely_fits(value):
            return []
        errors = islice(self._validator.iter_errors(value), _MAX_FAULTS)
        return [f"{clipped(error.json_path)}: {_message(error)}" for error in errors]
