"""What a check returns, and how it quotes values."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from reviewapp.core.scale import FAIL, PASS
from reviewapp.core.text import storable

_MAX_QUOTE = 100
_MAX_QUOTES = 5
_as_json = json.JSONEncoder(ensure_ascii=False, default=str).encode


@dataclass(frozen=True)
class Finding:
    outcome: str
    evidence: str


class Settled(Exception):
    """Ends a check early, because a value that it needs is missing or unusable."""

    def __init__(self, outcome: str, evidence: str) -> None:
        self.finding = Finding(outcome, evidence)


def verdict(passed: bool, evidence: str) -> Finding:
    return Finding(PASS if passed else FAIL, evidence)


def clipped(text: str, limit: int = _MAX_QUOTE) -> str:
    text = text if len(text) <= limit else text[: limit - 3] + "..."
    return text if text.isprintable() else storable(text)


def quoted(value: Any) -> str:
    """As JSON, so that a reader can tell 4 from "4"."""
    return clipped(_as_json(value[:_MAX_QUOTE] if isinstance(value, str) else value))


def quoted_each(values: Sequence[Any]) -> str:
    rest = len(values) - _MAX_QUOTES
    return (", ".join(map(quoted, values[:_MAX_QUOTES])) or "nothing") + (f" and {rest:,} more" if rest > 0 else "")
