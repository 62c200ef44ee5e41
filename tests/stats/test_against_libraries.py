"""Random labels give the same estimates here as in scikit-learn, statsmodels and krippendorff."""

from itertools import combinations

import krippendorff
import numpy as np
import pytest
from sklearn import metrics
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa
from statsmodels.stats.proportion import proportion_confint

from reviewapp.core.scale import NON_LABELS, UNKNOWN
from reviewapp.core.stats.graders import grader_quality
from reviewapp.core.stats.rates import rate
from reviewapp.core.stats.reviewers import reviewer_agreement
from tests.stats.frames import grader_frame, label_frame, noisy_ratings, scale_of

WEIGHTS = {"kappa": None, "kappa_linear": "linear", "kappa_quadratic": "quadratic"}


@pytest.fixture(params=range(8))
def random(request):
    return np.random.default_rng(request.param)


@pytest.mark.parametrize("metric", ["nominal", "ordinal", "interval"])
def test_alpha(random, metric):
    points = sorted(random.choice(np.arange(-10, 30) / 4, random.integers(2, 8), replace=False).tolist())
    by_item = noisy_ratings(random, [*points, UNKNOWN], 60, random.integers(2, 6), missing=0.3)
    result = reviewer_agreement(label_frame(by_item, random.integers(30, size=60)), scale_of(points, metric))

    def alpha(unknown_as, level):
        numbers = [[unknown_as if value == UNKNOWN else value for value in ratings] for ratings in by_item]
        return pytest.approx(krippendorff.alpha(np.array(numbers, dtype=float).T, level_of_measurement=level))

    assert result["alpha"]["value"] == alpha(None, metric)
    assert result["alpha_with_unknown"]["value"] == alpha(99, "nominal")


def test_fleiss(random):
    by_item = noisy_ratings(random, range(4), 40, random.integers(2, 7))
    result = reviewer_agreement(label_frame([*by_item, [0], [0]]), scale_of(range(4)))
    assert result["fleiss"]["value"] == pytest.approx(fleiss_kappa(aggregate_raters(by_item)[0]))


def test_reviewer_pairs(random):
    by_item = noisy_ratings(random, [0, 1, 2, 4], 60, 4, missing=0.3)
    pairs = reviewer_agreement(label_frame(by_item), scale_of(range(5), "ordinal"))["pairs"]
    for pair, (a, b) in zip(pairs, combinations(range(4), 2), strict=True):
        shared = np.array([(row[a], row[b]) for row in by_item if None not in (row[a], row[b])])
        assert (pair["a"], pair["b"], pair["kappa"]["n"]) == (f"r{a:03}", f"r{b:03}", len(shared))
        for name, weights in WEIGHTS.items():
            expected = metrics.cohen_kappa_score(*shared.T, labels=range(5), weights=weights)
            assert pair[name]["value"] == pytest.approx(expected)


def test_grader(random):
    labels = ["bad", "poor", "fair", "good"]
    rows = grader_frame(noisy_ratings(random, [*labels, UNKNOWN], 120, 2), random.integers(60, size=120))
    rows.loc[:19, "outcome"] = random.choice(NON_LABELS, 20)
    result = grader_quality(rows, scale_of(labels, "ordinal", labels[2:]))

    def within(names):
        return rows[rows["reference"].isin(names) & rows["outcome"].isin(names)][["reference", "outcome"]].to_numpy().T

    human, grader = within(labels)
    good, accepted = np.isin(human, labels[2:]), np.isin(grader, labels[2:])
    expected = {
        **{name: metrics.cohen_kappa_score(human, grader, labels=labels, weights=how) for name, how in WEIGHTS.items()},
        "kappa_with_unknown": metrics.cohen_kappa_score(*within([*labels, UNKNOWN])),
        "accuracy": metrics.accuracy_score(human, grader),
        "precision": metrics.precision_score(good, accepted),
        "recall": metrics.recall_score(good, accepted),
        "f1": metrics.f1_score(good, accepted),
        "false_accept": 1 - metrics.recall_score(~good, ~accepted),
        "false_reject": 1 - metrics.recall_score(good, accepted),
        "coverage": rows["outcome"][rows["outcome"] != "SKIPPED"].isin(labels).mean(),
    }
    assert result.pop("confusion")["rows"] == metrics.confusion_matrix(human, grader, labels=labels).tolist()
    assert {name: figure["value"] for name, figure in result.items()} == pytest.approx(expected)


def test_wilson(random):
    successes = random.random(random.integers(1, 300)) < random.random()
    figure = rate(successes, np.arange(len(successes)), "empty")
    expected = proportion_confint(successes.sum(), len(successes), method="wilson")
    assert (figure["low"], figure["high"]) == pytest.approx(expected)
