import json

import pytest

from reviewapp.core.checks import load_check
from tests.checks.cases import CASES, LOOK, OVERPAY, PAY, openai, out, settings, traced


@pytest.mark.parametrize("text", CASES)
def test_outcomes_before_and_after_the_settings_are_stored(text):
    check = load_check(settings(text))
    stored = check.model_dump(by_alias=True, mode="json")
    reloaded = load_check(json.loads(json.dumps(stored)))
    assert reloaded.model_dump(by_alias=True, mode="json") == stored
    for outcome, records in CASES[text].items():
        for record in records:
            assert (check.run(record).outcome, reloaded.run(record).outcome) == (outcome, outcome), record


@pytest.mark.parametrize(
    ("text", "record", "evidence"),
    [
        ("equals, value: {a: [4]}", out('{"a": ["4"]}'), 'output.a[0] is "4"; expected 4.'),
        ("equals", out("a"), "The record has no reference."),
        (
            "equals, path: output.a, value: 1",
            out("Hi"),
            "There is no output.a: the output is not a JSON object or list.",
        ),
        ("subset, value: [a, b]", out(["a", "c"]), 'output has "c"; allowed: "a", "b".'),
        ("number, value: 4, tolerance: 0.5", out("It is 5."), 'output gives "5"; expected "4" within 0.5.'),
        ("length, unit: words, max: 1", out("a b"), "output has 2 words; expected at most 1."),
        (
            "json_schema, schema: {properties: {pattern: {type: integer}}}",
            out('{"pattern": "x"}'),
            "$.pattern: 'x' is not of type 'integer'",
        ),
        (
            "tool_order, first: look, then: pay",
            traced(openai(LOOK, PAY)),
            'Message 1 calls "pay" in parallel with "look", not after it.',
        ),
        (
            "tool_arguments, arguments: {sum: 1}",
            traced(openai(PAY), openai(OVERPAY)),
            'Message 2 calls "pay", but arguments.sum is 900; expected 1.',
        ),
    ],
)
def test_evidence_quotes_what_was_found_and_expected(text, record, evidence):
    assert load_check(settings(text)).run(record).evidence == evidence


def test_schema_patterns_cannot_backtrack_even_through_a_reference():
    draft = "https://json-schema.org/draft/2020-12/schema"
    schema = {"$schema": draft, "pattern": "^(a+)+$", "items": {"$ref": "#"}}
    assert load_check({"type": "json_schema", "schema": schema}).run({"output": ["a" * 200 + "!"]}).outcome == "FAIL"
