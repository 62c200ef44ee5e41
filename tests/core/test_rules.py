import pytest
from hypothesis import given
from hypothesis import strategies as st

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
