import math

import numpy as np
import pytest
from scipy.stats import binom

from reviewapp.core.stats import audit_plan, audit_result, drift, escape_bound, recommended_audit, smallest_audit


@pytest.mark.parametrize(
    ("limit", "smallest", "recommended"),
    [(0.05, 59, (361, 11)), (0.02, 149, (969, 12)), (0.01, 299, (1941, 12)), (0.005, 598, (3885, 12))],
)
def test_sample_sizes(limit, smallest, recommended):
    assert smallest_audit(limit) == pytest.approx((smallest, 0, 0.223), abs=0.002)
    assert recommended_audit(limit)[:2] == recommended
    assert audit_plan(limit, recommended[0]) == recommended_audit(limit)
    assert audit_plan(limit, smallest - 1) is None


@pytest.mark.parametrize("size", [149, 400, 5000])
def test_a_round_meets_its_limit_with_exactly_the_escapes_allowed(size):
    allowed = audit_plan(0.02, size).escapes_allowed
    assert binom.cdf(allowed, size, 0.02) <= 0.05 < binom.cdf(allowed + 1, size, 0.02)
    verdicts = [audit_result(0.02, size, size - escapes, escapes)["verdict"] for escapes in (allowed, allowed + 1)]
    assert verdicts == ["met", "undecided"]


@pytest.mark.parametrize(
    ("counts", "verdict"),
    [
        ({"clean": 140, "escapes": 10}, "not met"),
        ({"clean": 140, "escapes": 0, "unknown": 10}, "undecided"),
        ({"clean": 149, "escapes": 0}, None),
        ({"clean": 149, "escapes": 0, "closed": True}, "undecided"),
        ({"clean": 0, "escapes": 3, "closed": True}, "undecided"),
        ({"clean": 147, "escapes": 3, "frame": 150}, "met"),
        ({"clean": 146, "escapes": 3, "unknown": 1, "frame": 150}, "undecided"),
        ({"clean": 146, "escapes": 4, "frame": 150}, "not met"),
    ],
)
def test_verdicts(counts, verdict):
    result = audit_result(0.02, 150, **counts)
    assert result["verdict"] == verdict
    assert (result["upper"] is None) == (result["escape_rate"]["value"] is None) == (verdict is None)


def test_a_small_frame_is_audited_whole():
    assert audit_plan(0.29, 969, frame=100) == (100, 29, 1)
    assert audit_result(0.29, 100, 71, 29, frame=100)["verdict"] == "met"


def test_impossible_rounds_are_refused():
    for arguments in ((0.02, 10, 9, 2), (0.02, 0, 0, 0), (2, 10, 10, 0)):
        with pytest.raises(ValueError):
            audit_result(*arguments)
    assert escape_bound(5, 5) == 1


def test_drift_follows_the_recursion_and_alarms_after_a_rise():
    escaped = np.random.default_rng(0).random(2000) < np.repeat([0.02, 0.08], 1000)
    path = [0]
    for escape in escaped:
        path.append(max(0, path[-1] + math.log(2 if escape else 0.96 / 0.98)))
    result = drift(escaped, 0.02)
    assert result["path"] == pytest.approx(path[1:])
    assert 1000 < result["alarm_at"] == np.argmax(np.array(path[1:]) >= 5)
    assert drift([], 0.02) == {"path": [], "alarm_at": None}
