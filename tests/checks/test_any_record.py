import json

from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from reviewapp.core.checks import load_check
from reviewapp.core.text import storable
from tests.checks.cases import CASES, settings

seeded = hypothesis_settings(derandomize=True, deadline=None, database=None, max_examples=100)
CHECKS = [load_check(settings(text)) for text in CASES]

WORDS = ["a", "n", "id", "cited", "role", "content", "tool_calls", "function", "name", "arguments", "type", "pay"]
ODD = [
    "\ud800\x00",
    "1e999",
    "9" * 5000,
    "0000-00-00T99:99",
    "0001-01-01T00:00+23:59",
    "1.2.3,4",
    "[" * 400 + "]" * 400,
]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.sampled_from(WORDS + ODD),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(WORDS), inner, max_size=4),
    max_leaves=8,
)
FIELD = VALUES | VALUES.map(json.dumps)
CALLS = st.lists(st.fixed_dictionaries({"name": st.just("pay") | VALUES, "arguments": FIELD}), max_size=2)
TRACE = st.lists(st.fixed_dictionaries({"tool_calls": CALLS, "content": VALUES}), max_size=2) | VALUES
OTHERS = dict.fromkeys(("reference", "evidence", "state", "meta", "latency"), FIELD)


@seeded
@given(st.fixed_dictionaries({"output": FIELD}, optional=OTHERS | {"trace": TRACE}))
def test_no_check_raises_and_evidence_is_short_and_storable(record):
    for check in CHECKS:
        evidence = check.run(record).evidence
        assert 0 < len(evidence) < 2100
        assert storable(evidence) == evidence


SCALARS = [None, True, 0, 1, 1.0, 1.5, 2, "", "a", "ab"]
SMALL = [*SCALARS, [], [1], ["a", 0], ["a", "a"], {}, {"a": 1}, {"a": "a", "b": [True]}]
TYPES = st.sampled_from(["object", "array", "string", "integer", "number", "boolean", "null"])
LIMITS = (
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
)
RULES = st.one_of(
    st.just({"uniqueItems": True}),
    st.fixed_dictionaries({"type": TYPES | st.lists(TYPES, min_size=1, max_size=2, unique=True)}),
    st.dictionaries(st.sampled_from(LIMITS), st.integers(0, 2), max_size=2),
    st.sampled_from([{"enum": ["a", 1]}, {"const": "a"}, {"required": ["b"]}, {"pattern": "b"}, {"multipleOf": 2}]),
)


def nested(inner):
    child = inner | st.booleans()
    parts = {"items": child, "additionalProperties": child, "properties": st.fixed_dictionaries({"a": child})}
    return st.fixed_dictionaries({}, optional=parts | {"anyOf": st.lists(child, min_size=1, max_size=2)})


@hypothesis_settings(seeded, max_examples=300)
@given(st.recursive(RULES, nested, max_leaves=4))
def test_the_schema_shortcut_never_changes_a_verdict(schema):
    check, validator = load_check({"type": "json_schema", "schema": schema}), Draft202012Validator(schema)
    for value in SMALL:
        assert (check.run({"output": json.dumps(value)}).outcome == "PASS") == validator.is_valid(value), value
