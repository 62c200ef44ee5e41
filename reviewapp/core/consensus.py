"""When independent labels agree."""

from collections import Counter

from reviewapp.core.scale import UNKNOWN, Scale


def consensus(values: list[str], scale: Scale, rule: str) -> str | None:
    """The agreed value, or None for a dispute."""
    [(commonest, votes)] = Counter(values).most_common(1)
    if votes == len(values):
        return commonest
    if rule == "majority":
        return commonest if votes * 2 > len(values) else None
    if rule == "median" and UNKNOWN not in values:
        return _median(values, scale)
    return None


def _median(values: list[str], scale: Scale) -> str | None:
    steps = sorted(map(scale.labels.index, values))
    split = len({scale.passes(value) for value in values}) > 1 if scale.passing else steps[-1] - steps[0] > 1
    # Of two middle labels the lower is taken, so the reference is always a label that somebody gave.
    return None if split else scale.labels[steps[(len(steps) - 1) // 2]]
