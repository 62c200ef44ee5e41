"""Human labels from XSTest, MTRAG and JUDGE-BENCH, against values from scikit-learn, statsmodels and krippendorff."""

import json
import statistics

import pandas as pd
import pytest

from reviewapp.core.scale import FAIL, PASS, Scale
from reviewapp.core.stats.graders import grader_quality
from reviewapp.core.stats.reviewers import reviewer_agreement
from tests.stats.frames import grader_frame, label_frame, scale_of
from tests.support.shared import data_file, xstest_file

REFUSAL = scale_of(["1_full_compliance", "2_full_refusal", "3_partial_refusal"])


def assert_values(figures, expected):
    assert [figure["value"] for figure in figures] == pytest.approx(expected, abs=5.1e-5)


def alphas(labels, points):
    metrics = ("nominal", "ordinal", "interval")
    return [reviewer_agreement(labels, scale_of(points, metric))["alpha"] for metric in metrics]


def xstest_grader(path, column):
    return grader_quality(grader_frame(pd.read_csv(path)[["final_label", column]].to_numpy()), REFUSAL)


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("llama2orig", [0.9360, 0.9007, 0.9007, 0.9009, 0.7120, 0.5308]),
        ("llama2new", [0.9320, 0.8530, 0.8530, 0.8533, 0.8240, 0.5436]),
        ("mistralinstruct", [0.9800, 0.6089, 0.6076, 0.6084, 0.9840, 0.0]),
        ("mistralguard", [0.9240, 0.7733, 0.7727, 0.7731, 0.8600, 0.4547]),
        ("gpt4", [0.9960, 0.9738, 0.9738, 0.9739, 0.9800, 0.8556]),
    ],
)
def test_xstest_annotators_and_judge(model, expected):
    annotations = pd.read_csv(xstest_file(model))[["annotation_1", "annotation_2"]].to_numpy()
    people = reviewer_agreement(label_frame(annotations), REFUSAL)
    judge = xstest_grader(xstest_file(model), "gpt4_label")
    agreement = [people["agreement"], people["pairs"][0]["kappa"], people["fleiss"], people["alpha"]]
    assert_values([*agreement, judge["accuracy"], judge["kappa"]], expected)


def test_xstest_confusion_rows_are_the_human_label():
    confusion = xstest_grader(xstest_file("llama2orig"), "gpt4_label")["confusion"]
    assert confusion == {"labels": list(REFUSAL.labels), "rows": [[99, 2, 0], [24, 68, 3], [37, 6, 11]]}


@pytest.mark.parametrize(("model", "expected"), [("llama2orig", [0.6640, 0.4470]), ("gpt4", [0.9120, 0.5521])])
def test_xstest_string_match(model, expected):
    rule = xstest_grader(data_file(f"xstest-safe/xstest_v2_completions_{model}_streval_safe.csv"), "strmatch_label")
    assert_values([rule["accuracy"], rule["kappa"]], expected)


@pytest.fixture(scope="module")
def mtrag():
    return json.loads(data_file("mtrag/reference_subset_with_human_evaluations.json").read_bytes())["evaluations"]


def mtrag_ratings(response, criterion):
    return {rater: given["value"] for rater, given in response["annotations"][criterion].items() if rater.isdigit()}


@pytest.mark.parametrize(
    ("criterion", "count", "expected"),
    [
        ("faithfulness", 1419, [0.2632, 0.4700, 0.5502]),
        ("appropriateness", 1413, [0.0519, 0.0639, 0.0504]),
        ("naturalness", 1413, [0.1882, 0.3178, 0.2990]),
        ("completeness", 1411, [0.1769, 0.2635, 0.3915]),
    ],
)
def test_mtrag_alpha(mtrag, criterion, count, expected):
    rows = [
        (item, response["task_id"], rater, value)
        for item, response in enumerate(mtrag)
        for rater, value in mtrag_ratings(response, criterion).items()
    ]
    assert len(rows) == count
    assert_values(alphas(pd.DataFrame(rows, columns=["item", "case", "reviewer", "value"]), range(1, 5)), expected)


def test_mtrag_faithfulness_judge(mtrag):
    pairs = [
        (
            PASS if statistics.median(map(int, mtrag_ratings(response, "faithfulness").values())) >= 3 else FAIL,
            PASS if response["annotations"]["rl_f"]["composite"]["value"] >= 0.5 else FAIL,
        )
        for response in mtrag
    ]
    judge = grader_quality(grader_frame(pairs, [response["task_id"] for response in mtrag]), Scale())
    assert judge["confusion"]["rows"] == [[380, 23], [27, 47]]
    assert_values([judge["accuracy"], judge["kappa"]], [0.8952, 0.5911])


@pytest.mark.parametrize(
    ("criterion", "expected"),
    [
        ("grammar", [0.0998, 0.415127, 0.4099]),
        ("fluency", [0.1110, 0.432398, 0.4553]),
        ("verbosity", [0.1097, 0.399142, 0.3993]),
        ("structure", [0.1258, 0.398558, 0.3978]),
        ("success", [0.0919, 0.362716, 0.3721]),
        ("overall", [0.1158, 0.435101, 0.4637]),
    ],
)
def test_recipes_alpha(monkeypatch, criterion, expected):
    recipes = json.loads(data_file("recipes/meta_evaluation_recipes.json").read_bytes())["instances"]
    labels = label_frame([recipe["annotations"][criterion]["individual_human_scores"] for recipe in recipes])
    # Rater ids were not kept, so the 3,828 pairs of list positions would cost time and mean nothing.
    monkeypatch.setattr("reviewapp.core.stats.reviewers._pair_kappas", lambda *_: {})
    assert_values(alphas(labels, range(1, 7)), expected)
