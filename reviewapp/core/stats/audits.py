"""Audits of accepted traffic: how many items a limit needs, the verdict on a round, and drift across rounds."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr, betaincinv

from reviewapp.core.stats.figure import Figure, defined, undefined

MET, NOT_MET, UNDECIDED = "met", "not met", "undecided"
DRIFT_ALARM = 5
_RISK = 0.05  # Of certifying a system that is at its limit.
_POWER = 0.8


class AuditPlan(NamedTuple):
    size: int
    escapes_allowed: int
    chance_at_half_limit: float  # Of meeting the limit, for a system that errs half as often as it may.


def escape_bound(escapes: int, size: int) -> float:
    """The one-sided 95% Clopper–Pearson bound on the escape rate."""
    return _upper(escapes, size, _RISK)


def audit_plan(limit: float, size: int, frame: int | None = None) -> AuditPlan | None:
    """What a round of this size allows, or None if even a clean one could not meet the limit.

    A size that covers the whole `frame` becomes a census of it, which leaves nothing to chance.
    """
    _check(limit)
    if frame and size >= frame:
        return AuditPlan(frame, int(np.count_nonzero(np.arange(1, frame + 1) / frame <= limit)), 1.0)
    # The bound is within the limit when so few escapes would be that unlikely at the limit.
    allowed = int(np.count_nonzero(bdtr(np.arange(math.ceil(size * limit)), size, limit) <= _RISK)) - 1
    return AuditPlan(size, allowed, float(bdtr(allowed, size, limit / 2))) if allowed >= 0 else None


def smallest_audit(limit: float) -> AuditPlan:
    """The fewest items that can meet the limit. They allow no escape."""
    return _smallest_allowing(0, limit)


def recommended_audit(limit: float) -> AuditPlan:
    """The fewest items that give a system at half the limit an 80% chance to meet it."""
    plan = smallest_audit(limit)
    while plan.chance_at_half_limit < _POWER:
        plan = _smallest_allowing(plan.escapes_allowed + 1, limit)
    return plan


def audit_result(
    limit: float,
    size: int,
    clean: int,
    escapes: int,
    unknown: int = 0,
    *,
    frame: int | None = None,
    closed: bool = False,
) -> dict[str, Any]:
    """A round of `size` accepted items, drawn from `frame` of them. It has a verdict once finished or `closed`.

    UNKNOWN and unfinished items count as escapes in `upper` and as clean in `lower`, so closing early gains nothing.
    """
    _check(limit)
    unfinished = size - clean - escapes - unknown
    if size < 1 or min(clean, escapes, unknown, unfinished) < 0:
        raise ValueError("a round needs one item or more, and its counts cannot exceed its size")
    census = size == frame
    result = {"verdict": None, "lower": None, "upper": None, "unfinished": unfinished, "census": census}
    if unfinished and not closed:
        return result | {"escape_rate": undefined("the round is not finished", clean + escapes)}
    if census:
        lower, upper = escapes / size, (size - clean) / size
    else:
        lower, upper = _lower(escapes, size, _RISK), escape_bound(size - clean, size)
    verdict = MET if upper <= limit else NOT_MET if lower > limit else UNDECIDED
    escape_rate = _escape_rate(escapes, clean + escapes, (lower, upper) if census else None)
    return result | {"verdict": verdict, "lower": lower, "upper": upper, "escape_rate": escape_rate}


def drift(escaped: ArrayLike, baseline: float) -> dict[str, Any]:
    """A CUSUM for a doubling of the `baseline` escape rate, over audit labels in sampling order.

    `alarm_at` is the position of the first label at which `path` reaches DRIFT_ALARM.
    """
    if not 0 < baseline < 0.5:
        raise ValueError("the baseline must lie between 0 and 0.5")
    steps = np.where(np.asarray(escaped, dtype=bool), math.log(2), math.log((1 - 2 * baseline) / (1 - baseline)))
    total = steps.cumsum()
    path = total - np.minimum.accumulate(np.minimum(total, 0))
    alarms = np.flatnonzero(path >= DRIFT_ALARM)
    return {"path": path.tolist(), "alarm_at": int(alarms[0]) if len(alarms) else None}


def _smallest_allowing(escapes: int, limit: float) -> AuditPlan:
    _check(limit)
    too_few, enough = escapes, math.ceil((2 * escapes + 6) / limit)
    while enough - too_few > 1:
        middle = (too_few + enough) // 2
        too_few, enough = (too_few, middle) if escape_bound(escapes, middle) <= limit else (middle, enough)
    return AuditPlan(enough, escapes, float(bdtr(escapes, enough, limit / 2)))


def _escape_rate(escapes: int, judged: int, known_range: tuple[float, float] | None) -> Figure:
    if not judged:
        return undefined("no item was found clean or an escape")
    low, high = known_range or (_lower(escapes, judged, 0.025), _upper(escapes, judged, 0.025))
    return defined(escapes / judged, low, high, judged)


def _upper(count: int, size: int, tail: float) -> float:
    return float(betaincinv(count + 1, size - count, 1 - tail)) if count < size else 1.0


def _lower(count: int, size: int, tail: float) -> float:
    return 1 - _upper(size - count, size, tail)


def _check(limit: float) -> None:
    if not 0 < limit < 1:
        raise ValueError("the limit must lie between 0 and 1")
