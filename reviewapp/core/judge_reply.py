"""Reading a verdict from a judge's reply. Anything but exactly one verdict is ABSTAIN."""

import json
from dataclasses import dataclass

from reviewapp.core.patterns import compile_pattern
from reviewapp.core.scale import ABSTAIN, UNKNOWN, Scale
from reviewapp.core.text import listed, shown, storable

_VERDICT_LINE = compile_pattern(r"(?im)(?:^[\s>#*_`-]*(?:final )?verdict|\b(?-i:VERDICT))[*_` ]*:[ \t]*(.*)$")
_VERDICT_FIELD = compile_pattern(r'(?i)(?:^|[^\\])"verdict"\s*:\s*"?([^",}\n]*)')
_DECORATION = " \t\r*_`\"'.[]<>"


@dataclass(frozen=True)
class Reading:
    outcome: str
    reason: str


def read_reply(reply: str, scale: Scale, pattern: str | None = None) -> Reading:
    text = _without_thinking(storable(reply))
    if pattern:
        stated, reason = compile_pattern(pattern).findall(text), text
    else:
        stated, reason = _from_json(text) or _from_prose(text)
    verdicts = {_verdict(value, scale): value for value in stated}
    if not verdicts:
        return Reading(ABSTAIN, "The reply has no verdict.")
    if None in verdicts:
        return Reading(ABSTAIN, f"The verdict {shown(verdicts[None])} is not one of {listed(scale.labels)}.")
    if len(verdicts) > 1:
        return Reading(ABSTAIN, f"The reply has different verdicts: {listed(verdicts)}.")
    return Reading(str(next(iter(verdicts))), storable(reason).strip())


def _verdict(value: object, scale: Scale) -> str | None:
    outcome = scale.read(value) or (scale.read(value.strip(_DECORATION)) if isinstance(value, str) else None)
    return outcome if outcome == UNKNOWN or outcome in scale.labels else None


def _without_thinking(text: str) -> str:
    """Reasoning models on local servers put their drafts first, between <think> tags."""
    text = text.strip()
    return text.partition("</think>")[2].strip() if text.startswith("<think>") else text


def _from_json(text: str) -> tuple[list[object], str] | None:
    """When the reply is one JSON object, only its own verdict counts: its reason may quote others."""
    body = text.removeprefix("```json").strip("`\r\n ")
    if not body.startswith("{"):
        return None
    try:
        fields = json.loads(body, object_pairs_hook=list, strict=False)
    except (ValueError, RecursionError):
        return None
    reason = next((value for key, value in fields if key.casefold() == "reason"), "")
    return [value for key, value in fields if key.casefold() == "verdict" and value is not None], str(reason)


def _from_prose(text: str) -> tuple[list[object], str]:
    return [*_VERDICT_LINE.findall(text), *_VERDICT_FIELD.findall(text)], _VERDICT_LINE.sub("", text)
