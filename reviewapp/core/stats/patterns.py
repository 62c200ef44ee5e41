"""Groups with equal contents, counted once: items with the same labels, or cases with the same kinds of item."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reviewapp.core.stats.codes import Bools, Ints

MOST_PATTERNS = 1024


@dataclass(frozen=True)
class Patterns:
    """Patterns are numbered by their contents alone, rarest first, so row order and ids leave no trace."""

    of_group: Ints
    copies: Ints  # How many groups have each pattern.
    # A sparse table, sorted by pattern: one group with `pattern[i]` holds `member[i]`, `count[i]` times.
    pattern: Ints
    member: Ints
    count: Ints
    mean_size: float  # Rows per group.

    @property
    def contents(self) -> tuple[bytes, ...]:
        """Equal for equal data, and sortable."""
        return tuple(column.tobytes() for column in (self.copies, self.pattern, self.member, self.count))

    @property
    def rows(self) -> int:
        return int(self.copies[self.pattern] @ self.count)

    def only(self, entries: Bools) -> "Patterns":
        """Some of the table's entries, under the same pattern numbers."""
        return replace(self, pattern=self.pattern[entries], member=self.member[entries], count=self.count[entries])

    def pooled(self) -> "Patterns":
        """With too many patterns to weight one by one, deal the groups at random into MOST_PATTERNS larger ones.

        Sums stay exact. Their spread is then estimated from that many independent groups, to within about 2%.
        """
        if len(self.copies) <= MOST_PATTERNS:
            return self
        pool_of_group = np.random.default_rng(0).permutation(len(self.of_group)) % MOST_PATTERNS
        repeats = self.copies[self.pattern]
        first_group = (self.copies.cumsum() - self.copies)[self.pattern]
        groups = np.arange(repeats.sum()) + np.repeat(first_group - (repeats.cumsum() - repeats), repeats)
        member_count = int(self.member.max()) + 1
        keys = pool_of_group[groups] * member_count + np.repeat(self.member, repeats)
        entry_of_key, entries = pd.factorize(keys, sort=True)
        count = np.bincount(entry_of_key, np.repeat(self.count, repeats)).astype(np.intp)
        pools, members = np.divmod(entries, member_count)
        return Patterns(pool_of_group, np.ones(MOST_PATTERNS, dtype=np.intp), pools, members, count, self.mean_size)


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
    pattern, member = np.divmod(entries, member_count)
    return Patterns(of_group, copies[rarest_first], pattern, member, count, len(groups) / max(group_count, 1))


def _hashes(size: int) -> NDArray[np.uint64]:
    """The first outputs of SplitMix64."""
    bits = np.arange(1, size + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
