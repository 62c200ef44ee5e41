"""Checks that an output is JSON, and of the right shape."""

from functools import cached_property
from typing import Any, Literal

from pydantic import Field

from reviewapp.core.checks.base import BaseCheck, PathText
from reviewapp.core.checks.documents import NotJson, parse
from reviewapp.core.checks.findings import Finding, Settled
from reviewapp.core.checks.paths import Path, Record, judged_path
from reviewapp.core.checks.schemas import Schema, SchemaDocument
from reviewapp.core.scale import FAIL, PASS


def _document(path: Path, record: Record) -> Any:
    value = path.pick(record, nullable=not path.may_hold_json)
    document = parse(value) if path.may_hold_json and isinstance(value, str) else value
    if isinstance(document, NotJson):
        raise Settled(path.blame, f"The {path.name} is not JSON: {document.cause}.")
    return document


class JsonCheck(BaseCheck):
    type: Literal["json"]

    def _judge(self, record: Record) -> Finding:
        _document(judged_path("output"), record)
        return Finding(PASS, "The output is valid JSON.")


class JsonSchemaCheck(BaseCheck):
    type: Literal["json_schema"]
    path: PathText = "output"
    document: SchemaDocument = Field(alias="schema")

    @cached_property
    def _schema(self) -> Schema:
        return Schema(self.document)

    def _judge(self, record: Record) -> Finding:
        path = judged_path(self.path)
        if faults := self._schema.faults(_document(path, record)):
            return Finding(FAIL, "\n".join(faults))
        return Finding(PASS, f"The {path.name} is JSON and fits the schema.")
