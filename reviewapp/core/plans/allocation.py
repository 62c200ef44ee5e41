"""Dividing a number of new items among strata. Each function returns how many to add to each stratum."""

from collections.abc import Collection, Mapping

import numpy as np

from reviewapp.core.plans.strata import Stratum
from reviewapp.core.stats.codes import Floats, Ints

FLOOR = 10
_LEAST_SHARE = 0.25  # Of the budget, for failing verdicts and for passing ones, where there is no pilot.
_NEW_SLICE_WEIGHT = 3


def allocate_in_proportion(strata: Mapping[str, Stratum], count: int, floor: int = FLOOR) -> dict[str, int]:
    return _allocate(strata, {name: stratum.size for name, stratum in strata.items()}, count, floor)


def allocate_for_precision(strata: Mapping[str, Stratum], count: int, floor: int = FLOOR) -> dict[str, int]:
    """Where they narrow the pass rate most: Neyman allocation, or a rule of thumb while there is no pilot."""
    weights = {name: stratum.size * stratum.deviation for name, stratum in strata.items()}
    failing = {name for name, stratum in strata.items() if stratum.verdict is False}
    failing_size, size = sum(strata[name].size for name in failing), sum(stratum.size for stratum in strata.values())
    if 0 < failing_size < size and not any(stratum.passes or stratum.fails for stratum in strata.values()):
        share = min(max(failing_size / size, _LEAST_SHARE), 1 - _LEAST_SHARE)
        others = sum(weights[name] for name in sorted(strata.keys() - failing))
        weights |= {name: others * share / (1 - share) * strata[name].size / failing_size for name in failing}
    return _allocate(strata, weights, count, floor)


def allocate_for_discovery(strata: Mapping[str, Stratum], count: int, new: Collection[str] = ()) -> dict[str, int]:
    """The same number from each slice however rare, and three times that from `new` ones."""
    weights = {name: _NEW_SLICE_WEIGHT if name in new else 1 for name in strata}
    return _allocate(strata, weights, count, floor=1)


def _allocate(strata: Mapping[str, Stratum], weights: Mapping[str, float], count: int, floor: int) -> dict[str, int]:
    """Bring each stratum's total, earlier items included, as near to its weight's share as the limits allow."""
    # Where not all can have one more, the order decides: the weightiest, then the rarest.
    names = sorted((name for name in strata if strata[name].size), key=lambda n: (-weights[n], strata[n].size, n))
    sizes = np.array([strata[name].size for name in names], dtype=np.intp)
    drawn = np.array([strata[name].drawn for name in names], dtype=np.intp)
    if count < 0 or (drawn > sizes).any():
        raise ValueError("the count cannot be negative, and no stratum can have more drawn than its size")
    total = int(drawn.sum()) + count
    floors = _fill(np.ones(len(names)), drawn, np.clip(floor, drawn, sizes), total)
    totals = _fill(np.array([weights[name] for name in names], dtype=float), floors, sizes, total)
    return dict.fromkeys(strata, 0) | dict(zip(names, (totals - drawn).tolist(), strict=True))


def _fill(weights: Floats, least: Ints, most: Ints, total: int) -> Ints:
    """Whole numbers in proportion to `weights`, each within its limits, that add up to `total` if they can."""
    if most.sum() <= total:
        return most

    def counts(factor: float) -> Ints:
        return np.clip(np.floor(weights * factor + 0.5), least, most).astype(np.intp)

    under, over = 0.0, float((most / weights).max())
    while under < (middle := (under + over) / 2) < over:
        under, over = (middle, over) if counts(middle).sum() <= total else (under, middle)
    filled = counts(under)
    tied = np.flatnonzero(counts(over) > filled)
    filled[tied[: total - filled.sum()]] += 1
    return filled
