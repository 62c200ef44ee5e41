"""Intervals against a literal, slow reading of the method, and against a known truth."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm, t
from statsmodels.stats.proportion import proportion_confint

from reviewapp.core.scale import FAIL, PASS, Scale
from reviewapp.core.stats.graders import grader_quality
from reviewapp.core.stats.rates import rate
from reviewapp.core.stats.reviewers import reviewer_agreement
from tests.stats.frames import bounds, grader_frame, label_frame, noisy_ratings, scale_of, table_pairs


def wilson_with_t(share, size, cases):
    return proportion_confint(share * size, size, alpha=2 * norm.sf(t.ppf(0.975, cases - 1)), method="wilson")


@pytest.mark.parametrize(
    ("hits", "effective_size"),
    [
        ([4, 4, 0, 0], 3),  # V = 4/3 · 16/256
        ([3, 2, 2, 1], 16),  # Steadier than independent rows, but never worth more than them.
        ([4, 4, 4, 4], 4),  # V = 0, so each case counts once.
    ],
)
def test_clustered_rate(hits, effective_size):
    successes = [row < count for count in hits for row in range(4)]
    figure = rate(successes, list("aaaabbbbccccdddd"), "empty")
    assert bounds(figure) == pytest.approx(wilson_with_t(sum(hits) / 16, effective_size, 4))


def test_one_case_bounds_nothing_and_missing_cases_are_independent():
    assert bounds(rate([True, False, True], [7, 7, 7], "empty")) == (0, 1)
    assert rate([True, False, True], [None] * 3, "empty") == rate([True, False, True], None, "empty")


def test_copies_within_a_case_add_no_certainty():
    pairs = table_pairs([[30, 4], [3, 8]], [PASS, FAIL])
    once = grader_quality(grader_frame(pairs), Scale())
    copied = grader_quality(grader_frame(pairs * 5, list(range(len(pairs))) * 5), Scale())
    for name in ("kappa", "f1"):
        assert bounds(copied[name]) == pytest.approx(bounds(once[name]), abs=0.02)


@pytest.mark.parametrize(("items", "case_size", "tolerance"), [(12, 1, 0.05), (60, 4, 0.025), (3600, 12, 0.003)])
def test_ordinal_draws_match_one_weight_per_case(items, case_size, tolerance):
    """The largest sample has more patterns and entries than are handled in one block."""
    random, size, draws = np.random.default_rng(2), 6, 10_000
    pairs, cases = np.array(noisy_ratings(random, range(size), items, 2)), np.arange(items) // case_size
    by_case = np.zeros((cases.max() + 1, size, size))
    np.add.at(by_case, (cases, *pairs.T), 1)
    pseudo = np.where(np.eye(size), 1 / size, 1 / (size * (size - 1)))
    tables = np.tensordot(random.exponential(size=(draws, len(by_case))), by_case, 1)
    tables += case_size * random.gamma(pseudo, size=tables.shape)

    def beyond_chance(table, positions):
        distances = (positions[..., :, None] - positions[..., None, :]) ** 2
        chance = table.sum(2)[:, :, None] * table.sum(1)[:, None, :] / table.sum((1, 2), keepdims=True)
        values = 1 - (distances * table).sum((1, 2)) / (distances * chance).sum((1, 2))
        return pytest.approx(np.percentile(values, [2.5, 97.5]), abs=tolerance)

    coincidences = tables + tables.transpose(0, 2, 1)
    totals = coincidences.sum(1)
    result = reviewer_agreement(label_frame(pairs, cases), scale_of(range(size), "ordinal"))
    assert bounds(result["pairs"][0]["kappa_quadratic"]) == beyond_chance(tables, np.arange(size))
    assert bounds(result["alpha"]) == beyond_chance(coincidences, totals.cumsum(1) - totals / 2)


def test_pooling_many_distinct_cases_keeps_the_estimate_and_nearly_the_interval(monkeypatch):
    random = np.random.default_rng(4)
    rows = grader_frame(noisy_ratings(random, range(6), 8000, 2), random.integers(2500, size=8000))
    pooled = grader_quality(rows, scale_of(range(6), "ordinal"))["kappa_quadratic"]
    monkeypatch.setattr("reviewapp.core.stats.patterns.MOST_PATTERNS", 10**6)
    exact = grader_quality(rows, scale_of(range(6), "ordinal"))["kappa_quadratic"]
    assert pooled != exact
    assert pooled["value"] == pytest.approx(exact["value"])
    assert pooled["high"] - pooled["low"] == pytest.approx(exact["high"] - exact["low"], rel=0.08)


def simulated_coverage(cases, case_size, studies):
    """Two raters pass 80% with kappa 0.6. Each item repeats its case's pair of labels 55% of the time."""
    random = np.random.default_rng(3)
    shares, names = [0.736, 0.064, 0.064, 0.136], np.array([PASS, FAIL])
    truth = {"kappa": 0.6, "f1": 0.92, "accuracy": 0.872, "false_accept": 0.32}
    truth |= {"alpha": 0.6, "fleiss": 0.6, "ac1": (0.872 - 0.32) / 0.68}
    case = np.repeat(np.arange(cases), case_size)
    covered = []
    for _ in range(studies):
        own, common = random.choice(4, len(case), p=shares), random.choice(4, cases, p=shares)[case]
        first, second = names[np.array(np.divmod(np.where(random.random(len(case)) < 0.55, common, own), 2))]
        result = grader_quality(pd.DataFrame({"case": case, "reference": first, "outcome": second}), Scale())
        result |= reviewer_agreement(label_frame(zip(first, second, strict=True), case), Scale())
        covered.append({name: result[name]["low"] <= value <= result[name]["high"] for name, value in truth.items()})
    return pd.DataFrame(covered).mean()


@pytest.mark.parametrize(("cases", "case_size"), [(100, 1), (40, 5)])
def test_intervals_hold_the_truth_about_95_times_in_100(cases, case_size):
    coverage = simulated_coverage(cases, case_size, studies=300)
    assert coverage.between(0.91, 0.99).all(), coverage
