"""Estimates for the traffic from a stratified draw."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from reviewapp.core import stats
from reviewapp.core.scale import ABSTAIN, ERROR, FAIL, NON_LABELS, PASS, UNKNOWN, Scale
from reviewapp.core.stats.figure import undefined
from tests.stats.frames import bounds, draw_frame, grader_frame, noisy_ratings, row_weights, scale_of

pytestmark = pytest.mark.filterwarnings("error")

BINARY = Scale()
LABELS = ["bad", "poor", "fair", "good"]
ORDINAL = scale_of(LABELS, "ordinal", LABELS[2:])
SIZES = {"ACCEPT": 88_000, "REJECT": 12_000}
TRAFFIC = {"ACCEPT": {PASS: 88_000}, "REJECT": {FAIL: 12_000}}
COUNTS = {"ACCEPT": {(PASS, PASS): 96, (FAIL, PASS): 4}, "REJECT": {(PASS, FAIL): 20, (FAIL, FAIL): 30}}
ROWS = draw_frame(COUNTS)


def random_draw(seed, count=150):
    random = np.random.default_rng(seed)
    rows = grader_frame(noisy_ratings(random, [*LABELS, UNKNOWN], count, 2), random.integers(count, size=count))
    rows.loc[: count // 10, "outcome"] = random.choice(NON_LABELS, count // 10 + 1)
    rows["stratum"], rows["system"] = random.choice(list("abc"), count), random.choice(["x", "y"], count)
    rows["score"] = (rows["reference"].isin(LABELS[2:]) + random.normal(size=count)).round(2)
    return rows, {name: int(random.integers(count, 50 * count)) for name in "abc"}


def all_estimates(rows, sizes):
    by_system = {"x": sizes, "y": sizes}
    return [
        stats.grader_quality(rows, ORDINAL, sizes),
        stats.corrected_pass_rate(rows, ORDINAL, sizes),
        stats.projected_pass_rate(rows, ORDINAL, 70, 30, sizes),
        stats.category_shares(rows.assign(category=rows["reference"]), [*LABELS, UNKNOWN], sizes),
        stats.threshold_curve(rows, ORDINAL, sizes),
        stats.corrected_difference(rows, ORDINAL, "x", "y", sizes and by_system),
        stats.paired_difference(rows, ORDINAL, "x", "y"),
    ]


@pytest.mark.parametrize("seed", range(4))
def test_estimates_match_scikit_learn_with_sample_weights(seed):
    rows, sizes = random_draw(seed)
    rows["weight"] = row_weights(rows, sizes)
    both = rows[rows["reference"].isin(LABELS) & rows["outcome"].isin(LABELS)]
    labels, weights = (both["reference"], both["outcome"]), {"sample_weight": both["weight"]}
    good, accepted = (column.isin(LABELS[2:]) for column in labels)
    answered, attempted = rows[rows["outcome"].isin([*LABELS, UNKNOWN])], rows[rows["outcome"] != "SKIPPED"]
    kappas = {"kappa": None, "kappa_linear": "linear", "kappa_quadratic": "quadratic"}
    expected = {
        **{name: metrics.cohen_kappa_score(*labels, labels=LABELS, weights=kappas[name], **weights) for name in kappas},
        "kappa_with_unknown": metrics.cohen_kappa_score(
            answered["reference"], answered["outcome"], sample_weight=answered["weight"]
        ),
        "accuracy": metrics.accuracy_score(*labels, **weights),
        "precision": metrics.precision_score(good, accepted, **weights),
        "recall": metrics.recall_score(good, accepted, **weights),
        "f1": metrics.f1_score(good, accepted, **weights),
        "false_accept": 1 - metrics.recall_score(~good, ~accepted, **weights),
        "false_reject": 1 - metrics.recall_score(good, accepted, **weights),
        "coverage": np.average(attempted["outcome"].isin(LABELS), weights=attempted["weight"]),
    }
    result = stats.grader_quality(rows, ORDINAL, sizes)
    confusion = result.pop("confusion")
    assert {name: figure["value"] for name, figure in result.items()} == pytest.approx(expected)
    assert confusion["rows"] == metrics.confusion_matrix(*labels, labels=LABELS).tolist()
    assert confusion["shares"] == pytest.approx(
        metrics.confusion_matrix(*labels, labels=LABELS, normalize="all", **weights)
    )

    graded = rows[rows["reference"].isin(LABELS)]
    good, weight = graded["reference"].isin(LABELS[2:]), graded["weight"]
    passing = stats.corrected_pass_rate(rows, ORDINAL, sizes)["pass_rate"]
    assert passing["value"] == pytest.approx(np.average(good, weights=weight))
    curve = stats.threshold_curve(rows, ORDINAL, sizes, include=[0.505])
    assert curve["auc"]["value"] == pytest.approx(metrics.roc_auc_score(good, graded["score"], sample_weight=weight))
    assert len(curve["points"]) == 51
    for point in curve["points"]:
        accepted = graded["score"] >= point["threshold"]
        assert point["false_accept"]["value"] == pytest.approx(np.average(accepted[~good], weights=weight[~good]))
        assert point["false_reject"]["value"] == pytest.approx(np.average(~accepted[good], weights=weight[good]))


def test_strata_of_the_graders_own_verdicts_get_beta_intervals():
    random = np.random.default_rng(0)
    missed, caught = 0.88 * random.beta(4.5, 96.5, 100_000), 0.12 * random.beta(30.5, 20.5, 100_000)
    false_accept = stats.grader_quality(ROWS, BINARY, SIZES, TRAFFIC)["false_accept"]
    assert bounds(false_accept) == pytest.approx(np.percentile(missed / (missed + caught), [2.5, 97.5]), abs=0.012)
    assert false_accept["n"] == 34
    passing = stats.corrected_pass_rate(ROWS, BINARY, SIZES)["pass_rate"]
    assert bounds(passing) == pytest.approx(np.percentile(1 - missed - caught, [2.5, 97.5]), abs=0.003)


def test_known_outcomes_keep_pseudo_items_out_of_impossible_cells():
    known, unknown = (stats.grader_quality(ROWS, BINARY, SIZES, traffic) for traffic in (TRAFFIC, None))
    assert known["false_reject"]["high"] < unknown["false_reject"]["high"] - 0.005
    assert bounds(known["coverage"]) == (1, 1)


def test_one_stratum_or_a_census_gives_the_unweighted_figures():
    plain = stats.grader_quality(ROWS, BINARY)
    for rows, sizes in ((ROWS.assign(stratum="all"), {"all": 5000}), (ROWS, {"ACCEPT": 100, "REJECT": 50, "none": 0})):
        result = stats.grader_quality(rows, BINARY, sizes)
        assert result["confusion"].pop("shares")[0] == pytest.approx([96 / 150, 20 / 150])
        assert result == plain
        wilson = stats.rate(rows["reference"] == PASS, None, "")
        assert stats.corrected_pass_rate(rows, BINARY, sizes)["pass_rate"] == wilson


def test_the_last_label_of_a_batch_hardly_moves_the_interval():
    whole, nearly = ({"ACCEPT": size, "REJECT": 50} for size in (100, 101))
    first, second = (stats.corrected_pass_rate(ROWS, BINARY, sizes)["pass_rate"] for sizes in (whole, nearly))
    assert bounds(second) == pytest.approx(bounds(first), abs=0.01)


def test_a_stratum_without_labels_withholds_the_estimates():
    rows = draw_frame(COUNTS | {"HUMAN_REVIEW": {(None, ABSTAIN): 2}}).assign(score=0.5)
    sizes, why = SIZES | {"HUMAN_REVIEW": 30}, "no labels yet in the stratum “HUMAN_REVIEW”"
    quality = stats.grader_quality(rows, BINARY, sizes)
    assert quality.pop("confusion") == {"labels": [PASS, FAIL], "rows": [[96, 20], [4, 30]], "shares": None}
    assert {figure["why"] for figure in quality.values()} == {why}
    assert stats.corrected_pass_rate(rows, BINARY, sizes)["pass_rate"] == undefined(why, 150)
    assert stats.threshold_curve(rows, BINARY, sizes) == {"auc": undefined(why, 150), "points": []}
    assert stats.projected_pass_rate(rows, BINARY, 9, 1, sizes)["projection"] == undefined(why, 150)


def test_rows_that_do_not_fit_the_sizes_are_refused():
    with pytest.raises(ValueError, match="stratum 'REJECT' is not one of ACCEPT"):
        stats.grader_quality(ROWS, BINARY, {"ACCEPT": 500})
    with pytest.raises(ValueError, match="stratum 'REJECT' has more rows than its size"):
        stats.grader_quality(ROWS, BINARY, {"ACCEPT": 500, "REJECT": 49})


def test_a_random_sample_is_post_stratified_by_the_verdicts_that_have_labels():
    def estimate(rows, counts):
        return stats.corrected_pass_rate(rows.assign(stratum="all"), BINARY, {"all": 100_000}, {"all": counts})[
            "pass_rate"
        ]

    counts, accepted = {PASS: 88_000, FAIL: 12_000}, ROWS[ROWS["outcome"] == PASS]
    assert estimate(ROWS, counts)["value"] == pytest.approx(0.88 * 0.96 + 0.12 * 0.4)
    assert estimate(ROWS, counts | {PASS: 87_990, ERROR: 10}) == estimate(ROWS, counts)
    assert estimate(accepted, counts) == stats.rate(accepted["reference"] == PASS, None, "")
    only_the_sample_was_graded = {PASS: 100, FAIL: 50}
    assert estimate(ROWS, only_the_sample_was_graded) == stats.rate(ROWS["reference"] == PASS, None, "")


def test_unknown_and_unresolved_items_give_bounds():
    accepted = {(PASS, PASS): 14, (FAIL, PASS): 2, (UNKNOWN, PASS): 2, (None, PASS): 2}
    rows = draw_frame({"ACCEPT": accepted, "REJECT": {(FAIL, FAIL): 10}})
    result = stats.corrected_pass_rate(rows, BINARY, {"ACCEPT": 900, "REJECT": 100})
    assert result.pop("unresolved") == 2
    expected = {"pass_rate": 700 / 900, "unknown_rate": 0.1, "if_all_fail": 0.9 * 0.7, "if_all_pass": 0.9 * 0.9}
    assert {name: figure["value"] for name, figure in result.items()} == pytest.approx(expected)
    assert [figure["n"] for figure in result.values()] == [26, 30, 30, 28]


def test_copies_within_a_case_add_no_certainty():
    once = stats.grader_quality(ROWS, BINARY, SIZES)
    copied = stats.grader_quality(pd.concat([ROWS] * 4), BINARY, {name: 4 * size for name, size in SIZES.items()})
    for name in ("kappa", "false_accept"):
        assert bounds(copied[name]) == pytest.approx(bounds(once[name]))


def test_many_strata_do_not_pile_up_pseudo_items():
    rows = draw_frame({f"s{number}": {(PASS, PASS): 20} for number in range(10)})
    figure = stats.corrected_pass_rate(rows, BINARY, dict.fromkeys(rows["stratum"], 1000))["pass_rate"]
    assert figure["low"] == pytest.approx(stats.rate([True] * 200, None, "")["low"], abs=0.005)


def test_many_small_strata_get_their_full_variance():
    rows = draw_frame({f"s{number}": {(PASS, PASS): 2, (FAIL, PASS): 2} for number in range(40)})
    figure = stats.corrected_pass_rate(rows, BINARY, dict.fromkeys(rows["stratum"], 1000))["pass_rate"]
    assert figure["high"] - figure["low"] == pytest.approx(2 * 1.96 * np.sqrt(0.25 / 3 / 40), rel=0.06)


def test_a_long_scale_keeps_its_pseudo_items():
    rows = grader_frame([(point, point) for point in range(10)] * 4).assign(stratum=["a", "b"] * 20)
    kappa = stats.grader_quality(rows, scale_of(range(10)), {"a": 500, "b": 500})["kappa"]
    assert 0.8 < kappa["low"] < stats.grader_quality(rows, scale_of(range(10)))["kappa"]["low"] + 0.01


def test_projection():
    rows = draw_frame({"": {(PASS, PASS): 90, (PASS, FAIL): 10, (FAIL, PASS): 30, (FAIL, FAIL): 70}})
    projection = stats.projected_pass_rate(rows, BINARY, passed=7500, failed=2500)["projection"]
    assert projection["value"] == pytest.approx((0.75 - 0.3) / (1 - 0.3 - 0.1))
    assert bounds(projection) == pytest.approx((0.67, 0.85), abs=0.02)
    guessing = draw_frame({"": {(PASS, PASS): 12, (PASS, FAIL): 8, (FAIL, PASS): 9, (FAIL, FAIL): 11}})
    assert "not shown to tell" in stats.projected_pass_rate(guessing, BINARY, 75, 25)["projection"]["why"]


def test_category_shares_count_only_rows_with_a_category():
    reason = {"ACCEPT": "subtle", "REJECT": "blatant"}
    rows = ROWS.assign(category=ROWS["stratum"].map(reason).where(ROWS["reference"] == FAIL))
    shares = stats.category_shares(rows, ["subtle", "blatant", "unused"], SIZES)
    assert [figure["value"] for figure in shares.values()] == pytest.approx([352 / 1072, 720 / 1072, 0])
    assert (shares["unused"]["n"], shares["unused"]["high"] > 0.1) == (34, True)
    assert stats.category_shares(rows, ["subtle", "blatant"])["subtle"] == stats.rate(np.arange(34) < 4, None, "")


def test_row_order_and_ids_change_nothing():
    rows, sizes = random_draw(0)
    shuffled = rows.assign(case=(1000 - rows["case"]).astype(str)).sample(frac=1, random_state=0)
    assert all_estimates(shuffled, dict(reversed(sizes.items()))) == all_estimates(rows, sizes)


@pytest.mark.parametrize("count", [0, 1, 2, 4, 7, 12])
def test_tiny_draws_give_plain_json_with_an_interval_or_a_reason(count):
    def check(part):
        if "value" in part and part["value"] is not None:
            assert part["low"] <= part["value"] <= part["high"] <= 1
        return part

    rows, sizes = random_draw(count, 12)
    rows.loc[3, "reference"] = None
    rows = rows[:count]
    for given in (None, sizes, {name: sizes[name] for name in rows["stratum"]} or None):
        results = all_estimates(rows, given)
        assert repr(json.loads(json.dumps(results, allow_nan=False), object_hook=check)) == repr(results)
