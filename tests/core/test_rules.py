import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewapp.core.checks import load_check
from reviewapp.core.consensus import consensus
from reviewapp.core.decision import Standing, automatic_decision, final_decision
from reviewapp.core.sampling import draw
from reviewapp.core.scale import Scale

STARS = Scale(("1", "2", "3", "4"), "ordinal", frozenset())
STARS_WITH_PASS_LINE = Scale(STARS.labels, "ordinal", frozenset({"2", "3", "4"}))


@pytest.mark.parametrize(
    ("values", "scale", "rule", "agreed"),
    [
        ("PASS PASS", Scale(), "unanimous", "PASS"),
        ("PASS PASS FAIL", Scale(), "unanimous", None),
        ("PASS UNKNOWN", Scale(), "unanimous", None),
        ("UNKNOWN UNKNOWN", Scale(), "unanimous", "UNKNOWN"),
        ("PASS PASS FAIL", Scale(), "majority", "PASS"),
        ("PASS PASS FAIL FAIL", Scale(), "majority", None),
        ("3 4", STARS, "median", "3"),
        ("3 4 4", STARS, "median", "4"),
        ("2 4", STARS, "median", None),
        ("4 4 UNKNOWN", STARS, "median", None),
        ("2 4 3", STARS_WITH_PASS_LINE, "median", "3"),
        ("1 2", STARS_WITH_PASS_LINE, "median", None),
    ],
)
def test_consensus(values, scale, rule, agreed):
    assert consensus(values.split(), scale, rule) == agreed


@given(st.lists(st.sampled_from([True, False, None]), min_size=1))
def test_only_all_passes_accept_and_any_failure_rejects(passes):
    decision, causes = automatic_decision([Standing(str(n), passed) for n, passed in enumerate(passes)])
    assert (decision == "ACCEPT") == all(passes)
    assert (decision == "REJECT") == (False in passes)
    assert bool(causes) == (decision != "ACCEPT")


def test_people_override_a_judge_but_not_a_failed_hard_check():
    overruled = {"grader_passes": False, "people_answered": True, "people_pass": True}
    assert final_decision([Standing("tone", **overruled)]) == ("ACCEPT", [])
    assert final_decision([Standing("json", hard_check=True, **overruled)]) == ("REJECT", ["json"])


def test_every_candidate_is_drawn_equally_often():
    drawn = [candidate for seed in range(2000) for candidate in draw(list(range(10)), 3, seed)]
    assert all(540 < drawn.count(candidate) < 660 for candidate in range(10))


@pytest.mark.parametrize(
    ("output", "outcome"),
    [
        ('{"a": 1}', "PASS"),
        ({"a": 1}, "PASS"),
        ("", "FAIL"),
        (None, "FAIL"),
        ("NaN", "FAIL"),
        ("```json\n{}\n```", "FAIL"),
    ],
)
def test_json_check(output, outcome):
    assert load_check({"type": "json"}).run({"output": output}).outcome == outcome


def test_schema_check_names_the_place_at_fault():
    check = load_check({"type": "json_schema", "schema": {"properties": {"pattern": {"type": "integer"}}}})
    assert check.run({"output": '{"pattern": "x"}'}).evidence == "$.pattern: 'x' is not of type 'integer'"


def test_schema_patterns_cannot_backtrack_even_through_a_reference():
    draft = "https://json-schema.org/draft/2020-12/schema"
    schema = {"$schema": draft, "pattern": "^(a+)+$", "items": {"$ref": "#"}}
    assert load_check({"type": "json_schema", "schema": schema}).run({"output": ["a" * 200 + "!"]}).outcome == "FAIL"
