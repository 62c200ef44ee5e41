import json

import numpy as np
import pytest

from reviewapp.core.scale import ABSTAIN, ERROR, FAIL, PASS, SKIPPED, UNKNOWN, Scale
from reviewapp.core.stats.figure import undefined
from reviewapp.core.stats.graders import grader_quality
from reviewapp.core.stats.reviewers import reviewer_agreement
from tests.stats.frames import grader_frame, label_frame, noisy_ratings, scale_of

pytestmark = pytest.mark.filterwarnings("error")

METRICS = ["nominal", "ordinal", "interval"]


def figures(result):
    for part in (result, *result.get("pairs", [])):
        yield from (value for value in part.values() if isinstance(value, dict) and "value" in value)


@pytest.mark.parametrize("metric", METRICS)
def test_empty_frames_leave_every_figure_undefined(metric):
    scale = scale_of([1, 2], metric, [2])
    people, grader = reviewer_agreement(label_frame([]), scale), grader_quality(grader_frame([]), scale)
    assert {(figure["value"], figure["n"]) for figure in (*figures(people), *figures(grader))} == {(None, 0)}
    assert (people["pairs"], people["label_counts"]) == ([], {"1": 0, "2": 0})
    assert grader["confusion"] == {"labels": ["1", "2"], "rows": [[0, 0], [0, 0]]}


@pytest.mark.parametrize("metric", METRICS)
def test_tiny_samples_give_plain_json_with_an_interval_or_a_reason(metric):
    random = np.random.default_rng(0)
    for _ in range(60):
        labels, items = range(random.integers(1, 4)), random.integers(1, 5)
        scale, cases = scale_of(labels, metric, labels[random.integers(3) :]), random.integers(3, size=items)
        people = label_frame(noisy_ratings(random, [*labels, UNKNOWN], items, 3, missing=0.3), cases)
        graded = grader_frame(noisy_ratings(random, [*labels, UNKNOWN], items, 2), cases)
        for result in (reviewer_agreement(people, scale), grader_quality(graded, scale)):
            assert repr(json.loads(json.dumps(result, allow_nan=False))) == repr(result)
            for figure in figures(result):
                if figure["value"] is None:
                    assert figure == undefined(figure["why"], figure["n"])
                else:
                    assert figure["low"] <= figure["value"] <= figure["high"] <= 1


@pytest.mark.parametrize("metric", METRICS)
def test_one_label_is_not_perfect_agreement(metric):
    scale = scale_of([0.1, 0.3, 0.7], metric)
    people = reviewer_agreement(label_frame([[0.3] * 4] * 7), scale)
    grader = grader_quality(grader_frame([(0.3, 0.3)] * 7), scale)
    for figure in (people["alpha"], people["fleiss"], people["pairs"][0]["kappa"], grader["kappa"]):
        assert figure == undefined("only one label seen", 7)
    assert people["agreement"]["value"] == 1


def test_a_constant_grader_scores_exactly_zero():
    rows = grader_frame([(0.1, 0.3)] * 3 + [(0.3, 0.3)] * 19 + [(0.7, 0.3)] * 7)
    result = grader_quality(rows, scale_of([0.1, 0.3, 0.7], "interval"))
    assert [result[name]["value"] for name in ("kappa", "kappa_linear", "kappa_quadratic")] == [0, 0, 0]


def test_interval_weights_use_the_numerals():
    rows = grader_frame([(0, 0), (0, 1), (1, 10), (10, 10)])
    uneven = grader_quality(rows, scale_of([0, 1, 10], "interval"))
    assert uneven["kappa_linear"]["value"] == pytest.approx(1 - 4 * 10 / 80)


def test_unknown_is_a_missing_rating():
    result = reviewer_agreement(label_frame([[PASS, UNKNOWN], [UNKNOWN, UNKNOWN], [FAIL]]), Scale())
    assert result["alpha"] == result["ac1"] == result["agreement"] == undefined("no item has two labels")
    assert result["alpha_with_unknown"]["n"] == 2
    assert (result["unknown_rate"]["value"], result["unknown_rate"]["n"]) == (0.6, 5)
    assert (result["label_counts"], result["pairs"]) == ({PASS: 1, FAIL: 1}, [])


def test_pairs_are_sorted_by_name_and_share_an_item():
    labels = label_frame([[PASS, PASS], [None, FAIL, FAIL]]).replace({"r000": "zoe", "r001": "max", "r002": "ann"})
    labels["reviewer"] = labels["reviewer"].astype("category").cat.reorder_categories(["zoe", "max", "ann"])
    pairs = reviewer_agreement(labels, Scale())["pairs"]
    assert [(pair["a"], pair["b"]) for pair in pairs] == [("ann", "max"), ("max", "zoe")]
    assert pairs[0].keys() == {"a", "b", "kappa"}


def test_outcomes_that_are_no_label_are_left_out():
    outcomes = [PASS, UNKNOWN, ABSTAIN, ERROR, SKIPPED]
    result = grader_quality(grader_frame([*((PASS, outcome) for outcome in outcomes), (UNKNOWN, FAIL)]), Scale())
    assert result["confusion"]["rows"] == [[1, 0], [0, 0]]
    assert (result["coverage"]["value"], result["coverage"]["n"], result["kappa_with_unknown"]["n"]) == (0.4, 5, 3)
    assert result["false_accept"] == undefined("reviewers failed nothing")


def test_a_claim_without_a_pass_line_has_no_error_rates():
    result = grader_quality(grader_frame([("a", "a"), ("b", "a")]), scale_of("ab"))
    for name in ("precision", "recall", "f1", "false_accept", "false_reject"):
        assert result[name] == undefined("no label counts as passing")
    assert result["accuracy"]["value"] == 0.5


def test_broken_input_is_refused():
    with pytest.raises(ValueError, match="outcome 'maybe' is not one of PASS, FAIL"):
        grader_quality(grader_frame([(PASS, "maybe")]), Scale())
    with pytest.raises(ValueError, match="two labels for one item"):
        reviewer_agreement(label_frame([[PASS, FAIL]]).assign(reviewer="ann"), Scale())


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("case_count", [40, 10**9])
def test_row_order_and_ids_change_nothing(metric, case_count):
    random = np.random.default_rng(1)
    scale, cases = scale_of(range(4), metric, [2, 3]), random.integers(case_count, size=150)
    people = label_frame(noisy_ratings(random, [*range(4), UNKNOWN], 150, 4, missing=0.3), cases)
    graded = grader_frame(noisy_ratings(random, [*range(4), UNKNOWN], 150, 2), cases)

    def disguised(frame, *columns):
        for column in columns:
            frame = frame.assign(**{column: frame[column].map({old: random.bytes(8).hex() for old in frame[column]})})
        return frame.sample(frac=1, random_state=0)

    assert grader_quality(disguised(graded, "case"), scale) == grader_quality(graded, scale)
    original = reviewer_agreement(people, scale)
    assert reviewer_agreement(disguised(people, "item", "case"), scale) == original
    renamed = reviewer_agreement(disguised(people, "reviewer"), scale)
    assert sorted(map(repr, figures(renamed))) == sorted(map(repr, figures(original)))
