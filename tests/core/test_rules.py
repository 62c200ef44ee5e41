import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewapp.core.consensus import consensus
from reviewapp.core.decision import Standing, decide
from reviewapp.core.families import related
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


def test_every_candidate_is_drawn_equally_often():
    drawn = [candidate for seed in range(2000) for candidate in draw(list(range(10)), 3, seed)]
    assert all(540 < drawn.count(candidate) < 660 for candidate in range(10))


VERDICTS = st.lists(st.sampled_from([True, False, None]), min_size=1)


@given(VERDICTS, st.lists(st.just("risk"), max_size=1))
def test_only_all_passes_accept_and_any_failure_rejects(passes, alarms):
    decision, causes, _ = decide([Standing(str(n), passed, "unknown") for n, passed in enumerate(passes)], alarms)
    assert (decision == "ACCEPT") == (all(passes) and not alarms)
    assert (decision == "REJECT") == (False in passes)
    assert bool(causes) == (decision != "ACCEPT")


@given(VERDICTS, st.sampled_from([False, None]), st.floats(0, 1))
def test_no_score_makes_up_for_a_hard_claim(passes, hard, accept_at):
    weighted = [Standing(str(n), passed, "unknown", weight=n + 1) for n, passed in enumerate(passes)]
    ruled = decide([Standing("hard", hard, "unknown", hard=True), *weighted], accept_at=accept_at)
    assert (ruled.decision, ruled.score) == ("REJECT" if hard is False else "HUMAN_REVIEW", None)


@pytest.mark.parametrize(
    ("model", "system", "same"),
    [
        ("gpt-4o-mini", "support-GPT5", True),
        ("o3-mini", "chatgpt", True),
        ("claude-haiku-4-5", "sonnet-bot", True),
        ("meta-llama/Llama-3.1-8B", "llama2orig", True),
        ("in-house", "In-House", True),
        ("gpt-4o", "claude", False),
        ("phi-4", "philosophy-bot", False),
        ("small", "bot-v2", False),
    ],
)
def test_model_families(model, system, same):
    assert related(model, system) == same
