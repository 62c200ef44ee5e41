"""Reading a verdict or a score from a judge's reply. Anything but exactly one is ABSTAIN."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from reviewapp.core.patterns import compile_pattern
from reviewapp.core.scale import ABSTAIN, FAIL, PASS, UNKNOWN, Scale
from reviewapp.core.text import listed, shown, storable

_DECORATION = " \t\r*_`\"'.[]<>"

Stated = str | float | None


@dataclass(frozen=True)
class Reading:
    outcome: str
    reason: str
    score: float | None = None


def read_reply(reply: str, scale: Scale, pattern: str | None = None, graded_text: str = "") -> Reading:
    def verdict(value: object) -> Stated:
        outcome = scale.read(value) or (scale.read(value.strip(_DECORATION)) if isinstance(value, str) else None)
        return outcome if outcome == UNKNOWN or outcome in scale.labels else None

    answer, reason = _only_answer(reply, "verdict", verdict, f"one of {listed(scale.labels)}", pattern, graded_text)
    return Reading(ABSTAIN if answer is None else str(answer), reason)


def read_score(reply: str, threshold: float, pattern: str | None = None, graded_text: str = "") -> Reading:
    answer, reason = _only_answer(reply, "score", _score, "a number from 0 to 1", pattern, graded_text)
    if isinstance(answer, float):
        return Reading(PASS if answer >= threshold else FAIL, reason, answer)
    return Reading(answer or ABSTAIN, reason)


def _score(value: object) -> Stated:
    text = str(value).strip(_DECORATION.replace(".", "")).rstrip(".")
    if value is None or text.upper() in (UNKNOWN, "NULL"):
        return UNKNOWN
    try:
        return float(text) if 0 <= float(text) <= 1 else None
    except ValueError:
        return None


def _only_answer(
    reply: str, field: str, read: Callable[[object], Stated], wanted: str, pattern: str | None, graded_text: str
) -> tuple[Stated, str]:
    """The answer and the judge's reason, or None and why there is no answer."""
    text = _without_thinking(storable(reply))
    own = None if pattern else _from_json(text, field)
    stated, reason = own or (_find(text, field, pattern), text)
    answers = {read(value): value for value in stated}
    if not answers:
        return None, f"The reply has no {field}."
    if None in answers:
        return None, f"The {field} {shown(answers[None])} is not {wanted}."
    if len(answers) > 1:
        return None, f"The reply has different {field}s: {listed(answers)}."
    [answer] = answers
    # The graded text may carry an answer of its own. Unless the reply is the judge's own JSON, it could be a quotation.
    if (not own or text in graded_text) and answer in map(read, _find(graded_text, field, pattern)):
        return None, f"The graded text states the {field} {answer} itself, so the judge may only be quoting it."
    return answer, storable(reason).strip()


def _without_thinking(text: str) -> str:
    """Reasoning models on local servers put their drafts first, between <think> tags."""
    text = text.strip()
    return text.partition("</think>")[2].strip() if text.startswith("<think>") else text


def _from_json(text: str, field: str) -> tuple[list[object], str] | None:
    """When the reply is one JSON object, only its own field counts: its reason may quote others."""
    body = text.removeprefix("```json").strip("`\r\n ")
    if not body.startswith("{"):
        return None
    try:
        pairs = json.loads(body, object_pairs_hook=list, strict=False)
    except (ValueError, RecursionError):
        return None
    reason = next((value for key, value in pairs if key.casefold() == "reason"), "")
    return [value for key, value in pairs if key.casefold() == field], str(reason)


def _find(text: str, field: str, pattern: str | None) -> list[object]:
    if pattern:
        return list(compile_pattern(pattern).findall(text))
    line = rf"(?im)(?:^[\s>#*_`-]*(?:final )?{field}|\b(?-i:{field.upper()}))[*_` ]*:[ \t]*(.*)$"
    embedded = rf'(?i)(?:^|[^\\])"{field}"\s*:\s*"?([^",}}\n]*)'
    return [*compile_pattern(line).findall(text), *compile_pattern(embedded).findall(text)]
