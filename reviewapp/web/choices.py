"""The buttons for a claim's answers, each with the key that is printed on it."""

from typing import Any

from reviewapp.core.answers import takes_reason
from reviewapp.core.scale import UNKNOWN
from reviewapp.projects.models import ClaimVersion
from reviewapp.web.filters import tone

_REASON_KEYS = "qwertyuiop"


def answer_choices(claim: ClaimVersion) -> list[dict[str, Any]]:
    """On a scale of numbers, a digit answers with that number and no other."""
    digits = {label: label for label in claim.labels if len(label) == 1}
    numeric = all(label.lstrip("-").isdigit() for label in claim.labels)
    keys = (digits if numeric else dict(zip(claim.labels, "123456789", strict=False))) | {UNKNOWN: "x"}
    return [
        {
            "value": value,
            "key": keys.get(value, ""),
            "tone": tone(value, claim),
            "takes_reason": bool(claim.reasons) and takes_reason(value, claim.scale),
        }
        for value in (*claim.labels, UNKNOWN)
    ]


def reason_choices(claim: ClaimVersion) -> list[dict[str, str]]:
    return [{"value": code, "key": _REASON_KEYS[index : index + 1]} for index, code in enumerate(claim.reasons)]
