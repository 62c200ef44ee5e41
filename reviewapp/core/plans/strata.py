"""The parts that a plan divides the traffic into."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

MOST_STRATA = 12
# What people are expected to pass, by the graders' verdict, and how many pilot labels that guess is worth.
_PRIOR_PASS_SHARE = {True: 0.95, False: 0.3, None: 0.5}
_PRIOR_LABELS = 10


@dataclass(frozen=True)
class Stratum:
    """`verdict` is True for ACCEPT or a passing label, False for REJECT or a failing one, and otherwise None.

    `drawn` items are in the sample already. `passes` and `fails` are pilot labels, from this draw or an earlier one.
    """

    size: int
    verdict: bool | None = None
    drawn: int = 0
    passes: float = 0
    fails: float = 0

    @property
    def pass_share(self) -> float:
        """Drawn towards the prior, so that a short clean pilot does not starve its stratum."""
        prior_passes = _PRIOR_LABELS * _PRIOR_PASS_SHARE[self.verdict]
        return (self.passes + prior_passes) / (self.passes + self.fails + _PRIOR_LABELS)

    @property
    def deviation(self) -> float:
        return math.sqrt(self.pass_share * (1 - self.pass_share))


def merge_strata(sizes: Mapping[tuple[str, str], int], most: int = MOST_STRATA) -> dict[tuple[str, str], str]:
    """A stratum's name for each (decision or verdict, tag value). The largest stand alone, up to `most` strata.

    The rest merge within their decision. Decisions never merge, since they carry most of the precision.
    """
    merged = Counter(decision for decision, _ in sizes)
    tag_counts, spare = merged.copy(), most - len(merged)
    alone = set()
    for decision, tag in sorted(sizes, key=lambda part: (-sizes[part], part)):
        is_last = merged[decision] == 1
        if is_last or spare > 0:
            alone.add((decision, tag))
            merged[decision] -= 1
            spare -= not is_last

    def name(decision: str, tag: str) -> str:
        if (decision, tag) in alone:
            return f"{decision} / {tag}"
        return decision if merged[decision] == tag_counts[decision] else f"{decision} (the rest)"

    return {part: name(*part) for part in sizes}
