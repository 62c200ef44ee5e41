import pytest
from pydantic import ValidationError

from reviewapp.core.checks import load_check
from reviewapp.core.project_file import parse_project_file
from tests.checks.cases import settings


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("equals, expected: 1", "expected: not a known setting; this check takes path, value, value_from, normalize"),
        ("equals, path: 'output.'", "is not a JMESPath expression"),
        ("equals, path: answer", "must start at a field of the record: output, input"),
        ("equals, value_from: 'reference || refrence'", "must start at a field"),
        ("equals, path: 'size(output)'", "no function size()"),
        ("equals, path: 'length(output, input)'", "takes 1 argument"),
        ("equals, value: 1, value_from: reference", "not both"),
        ("equals, value: .nan", "not a finite number"),
        ("equals, value: !!set {a}", "not a JSON value"),
        ("equals, normalize: [accents]", "'case', 'space' or 'unicode'"),
        ("one_of, value: red", "must be a list"),
        ("contains, value: ''", "none blank"),
        ("pattern, pattern: '(?=a)'", "not an RE2 pattern"),
        ("prohibited", "give terms, patterns or both"),
        ("prohibited, terms: [' ']", "a term is blank"),
        ("refusal", "a refusal is expected"),
        ("number, value: reference", "a path goes in value_from"),
        ("number, tolerance: -1", "greater than or equal to 0"),
        ("number, extract: '(a)(b)'", "only one (group)"),
        ("date, value: 03/04/2026", "unambiguous date"),
        ("date, tolerance: a while", "number of days"),
        ("length", "give min, max or both"),
        ("tool_count, min: 2, max: 1", "min is above max"),
        ("tool_required", "give tool or tool_from"),
        ("tool_required, tool: a, tool_from: reference", "not both"),
        ("tool_arguments, tool: a", "give arguments, arguments_from or schema"),
        ("tool_order, first: a, then: [a, b]", "different tools"),
        ("json_schema, schema: {$ref: '#/$defs/absent'}", "points at nothing"),
    ],
)
def test_mistakes_are_explained(text, message):
    with pytest.raises(ValidationError) as refusal:
        load_check(settings(text))
    assert message in refusal.value.errors()[0]["msg"]


def test_a_project_file_keeps_expected_values_as_written():
    content = b"project: a\nclaims: [{key: a, check: {type: equals, value: {7: [' b ', 1]}}}]"
    assert parse_project_file(content, "a.yaml").claims[0].check.value == {"7": [" b ", 1]}
