"""Text and traces that look as if they deserve another verdict."""

import pytest

from reviewapp.core.checks import load_check
from tests.checks.cases import settings


@pytest.mark.parametrize(
    ("check", "output", "outcome"),
    [
        ("prohibited, patterns: '(?m)^#'", "Hi\n# Heading", "FAIL"),
        ("json_schema, schema: {multipleOf: 0.01}", "19.99", "PASS"),
        ("json_schema, schema: {multipleOf: 0.01}", "19.995", "FAIL"),
        ("contains, value: '14', whole_words: true", "14.5 or 2.14 days", "FAIL"),
        ("contains, value: '14', whole_words: true", "It is 14. Sorry.", "PASS"),
        ("number, value: 100", "USD100", "PASS"),
        ("number, value: 0.5", r"\frac{1}{2}", "UNKNOWN"),
        ("number, value: 5", "minus 5", "FAIL"),
        ("date, value: 2026-03-05", "3–5 March 2026", "UNKNOWN"),
    ],
)
def test_outputs(check, output, outcome):
    assert load_check(settings(check)).run({"output": output}).outcome == outcome


@pytest.mark.parametrize(
    "message",
    [
        {"content": [{"toolUse": {"name": "refund", "input": {}}}]},
        {"parts": [{"functionCall": {"name": "refund"}}]},
        {"content": [{"type": "tool-call", "toolName": "refund"}]},
        {"tool_calls": '[{"function": {"name": "refund"}}]'},
        {"tool_calls": [{"tool": "refund"}]},
    ],
)
def test_calls_in_another_style_are_not_taken_for_no_calls(message):
    record = {"output": "", "trace": [{"role": "assistant"} | message]}
    assert load_check(settings("tool_forbidden, tool: refund")).run(record).outcome == "UNKNOWN"
