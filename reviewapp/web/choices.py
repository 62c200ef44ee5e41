"""The buttons for a question's answers, each with the key that is printed on it."""

from collections.abc import Sequence
from typing import Any

from reviewapp.core.answers import takes_reason
from reviewapp.core.elements import NO_LIST
from reviewapp.core.scale import UNKNOWN
from reviewapp.projects.models import ClaimVersion
from reviewapp.reviews.questions import Question
from reviewapp.web.filters import answer_name, tone

_ANSWER_KEYS = "1234567890dhlz"
_REASON_KEYS = "qwertyuiop"


def answer_choices(claim: ClaimVersion) -> list[dict[str, Any]]:
    """On a scale of numbers, a digit answers with that number and no other; only 0 may stand in, for 10."""
    keys, spare = {UNKNOWN: "x"}, _ANSWER_KEYS
    if all(label.lstrip("-").isdigit() for label in claim.labels):
        keys |= {label: label for label in claim.labels if len(label) == 1}
        keys |= {"10": "0"} if "0" not in keys else {}
        spare = "".join(filter(str.isalpha, spare))
    keys |= zip((label for label in claim.labels if label not in keys), spare, strict=False)
    return [
        {
            "value": value,
            "name": answer_name(value, claim),
            "key": keys.get(value, ""),
            "tone": tone(value, claim),
            "takes_reason": bool(claim.reason_codes) and takes_reason(value, claim.scale),
        }
        for value in (*claim.labels, UNKNOWN)
    ]


def keyed(codes: Sequence[str]) -> list[dict[str, str]]:
    return [{"value": code, "key": _REASON_KEYS[index : index + 1]} for index, code in enumerate(codes)]


def heading(question: Question, element: Any, before: Question | None) -> dict[str, Any]:
    """An `each:` claim is asked once, above the first of its elements."""
    texts = [part for part in (element.values() if isinstance(element, dict) else [element]) if isinstance(part, str)]
    return {
        "claim": question.claim,
        "name": question.name,
        "opens_claim": before is None or before.claim != question.claim,
        "position": question.element.position if question.element else 0,
        "element": element,
        "statement": max(texts, key=len, default=""),
        "no_list": question.element == NO_LIST,
    }


def question_rows(
    questions: list[Question],
    elements: list[Any],
    given: dict[str, dict[str, str]],
    problems: dict[str, str],
    feedback: Sequence[Any] | None,
) -> list[dict[str, Any]]:
    buttons = {claim: (answer_choices(claim), keyed(claim.reason_codes)) for claim in {q.claim for q in questions}}
    return [
        heading(question, elements[index], questions[index - 1] if index else None)
        | {
            "answers": buttons[question.claim][0],
            "reasons": buttons[question.claim][1],
            "given": given.get(question.name, {}),
            "problem": problems.get(question.name, ""),
            "feedback": feedback[index] if feedback else None,
        }
        for index, question in enumerate(questions)
    ]
