"""Groups with equal contents, counted once: items with the same labels, or cases with the same kinds of item."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reviewapp.core.stats.codes import Ints


@dataclass(frozen=True)
class Patterns:
    """Patterns are numbered by their contents alone, rarest first, so row order and ids leave no trace."""

    of_group: Ints
    copies: Ints  # How many groups have each pattern.
    # A sparse table, sorted by pattern: one group with `pattern[i]` holds `member[i]`, `count[i]` times.
    pattern: Ints
    member: Ints
    count: Ints

    @property
    def contents(self) -> tuple[bytes, ...]:
        """Equal for equal data, and sortable."""
        return tuple(column.tobytes() for column in (self.copies, self.pattern, self.member, self.count))

    @property
    def rows(self) -> int:
        return int(self.copies[self.pattern] @ self.count)


def find_patterns(groups: Ints, members: Ints) -> Patterns:
    """Row i puts `members[i]` in `groups[i]`. Groups are numbered from 0 without gaps."""
    group_count, member_count = int(groups.max(initial=-1)) + 1, int(members.max(initial=0)) + 1
    # A sum of 64-bit hashes identifies the contents without a groups × members table, which could be huge.
    signatures = np.zeros(group_count, dtype=np.uint64)
    np.add.at(signatures, groups, _hashes(member_count)[members])
    by_signature, _ = pd.factorize(signatures, sort=True)
    copies = np.bincount(by_signature)
    rarest_first = np.argsort(copies, kind="stable")
    of_group = np.argsort(rarest_first)[by_signature]

    example = np.empty(len(copies), dtype=np.intp)
    example[of_group] = np.arange(group_count)
    is_example = np.zeros(group_count, dtype=bool)
    is_example[example] = True
    kept = is_example[groups]
    entries, count = np.unique(of_group[groups[kept]] * member_count + members[kept], return_counts=True)
    return Patterns(of_group, copies[rarest_first], entries // member_count, entries % member_count, count)


def _hashes(size: int) -> NDArray[np.uint64]:
    """The first outputs of SplitMix64."""
    bits = np.arange(1, size + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
