"""A claim's labels, and the outcomes that are never labels."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

PASS = "PASS"
FAIL = "FAIL"
A, B, TIE = PAIR_LABELS = ("A", "B", "TIE")

UNKNOWN = "UNKNOWN"  # Insufficient evidence, said by a person or a judge.
ABSTAIN = "ABSTAIN"  # The judge replied without one usable verdict.
ERROR = "ERROR"  # The grader did not run to the end.
SKIPPED = "SKIPPED"  # A hard claim had already failed.
NON_LABELS = (UNKNOWN, ABSTAIN, ERROR, SKIPPED)

Metric = Literal["nominal", "ordinal", "interval"]

_BINARY_SPELLINGS = {
    **dict.fromkeys(("yes", "true", "1", "passed"), PASS),
    **dict.fromkeys(("no", "false", "0", "failed"), FAIL),
}


def spelling(value: object) -> str:
    """The form in which two ways of typing one label are equal: case, outer space, and 4 beside 4.0."""
    text = str(value).strip().casefold()
    whole, point, fraction = text.partition(".")
    return whole if point and whole.lstrip("-").isdigit() and not fraction.strip("0") else text


@dataclass(frozen=True)
class Scale:
    """`passing` is empty for a claim that is measured but decides nothing."""

    labels: tuple[str, ...] = (PASS, FAIL)
    metric: Metric = "nominal"
    passing: frozenset[str] = frozenset({PASS})

    @cached_property
    def _by_spelling(self) -> dict[str, str]:
        synonyms = _BINARY_SPELLINGS if self.labels == (PASS, FAIL) else {}
        return synonyms | {spelling(name): name for name in (*self.labels, *NON_LABELS)}

    def read(self, value: object) -> str | None:
        """The label or other outcome that `value` spells, if any."""
        return self._by_spelling.get(spelling(value))

    def passes(self, outcome: str | None) -> bool | None:
        """None where the outcome is no label, or the claim has no pass line."""
        if not self.passing or outcome not in self.labels:
            return None
        return outcome in self.passing
