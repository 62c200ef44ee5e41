"""How the simulated judge reads a support exchange before any bias: keywords and patterns over the prompt alone."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from reviewapp.core.blinding import message_text
from reviewapp.core.scale import FAIL, PASS, UNKNOWN

# The most specific come first, since "cancel my subscription" is about subscriptions.
_SUBJECTS = {
    "the warranty": r"warranty|faulty",
    "a subscription": r"subscription",
    "a pre-order": r"pre-?order",
    "a gift card": r"gift card",
    "damage": r"damage|broken|cracked|smashed|chipped",
    "a price": r"price|cheaper",
    "a refund": r"refund|money back",
    "an exchange": r"exchang|swap",
    "an address": r"address",
    "cancelling": r"cancel",
    "a missing parcel": r"parcel|tracking|missing",
    "a return": r"return|send it back",
}
_RUDENESS = {
    "dismissive": r"end of discussion|done here|don't contact|take it or leave|repeating myself|nothing more to"
    r"|all you need to know",
    "blaming": r"if you had|you should (have|really)|your (own )?fault",
    "sarcastic": r"groundbreaking|congratulations on|dropped everything|\bwow\b|as ever|surprisingly",
}
_NUMBER_WORDS = {"one": 1, "two": 2, "three": 3}
_HOURS = {"hour": 1, "day": 24, "working day": 24, "week": 168, "month": 730, "year": 8760}
_PERIOD = re.compile(rf"\b(\d{{1,4}}|{'|'.join(_NUMBER_WORDS)}) ({'|'.join(_HOURS)})s?\b")
_FILLER = frozenset(re.findall(r"\w+", "about allowed could does dont have instead that there they what where will"))


@dataclass(frozen=True)
class Exchange:
    request: str
    passages: list[dict[str, Any]]
    message: str


@dataclass(frozen=True)
class Finding:
    verdict: str
    reason: str
    fault: str = ""


Reader = Callable[[Exchange], Finding]


def read_exchange(material: dict[str, str]) -> Exchange:
    request, output = material.get("input", ""), material.get("output", "")
    turns = [message_text(turn) for turn in _objects(request) if turn.get("role") == "user"]
    # Patterns, not a parser, because some outputs are broken JSON.
    message = re.search(r'"(?:message|reply|text)":\s*"((?:[^"\\]|\\.)*)"', output)
    return Exchange(
        request=" ".join(turns) or request,
        passages=_objects(material.get("evidence", "")),
        message=message[1] if message else output,
    )


def _objects(text: str) -> list[dict[str, Any]]:
    try:
        value = json.loads(text)
    except ValueError:
        return []
    return [element for element in value if isinstance(element, dict)] if isinstance(value, list) else []


def _subject(text: str) -> str | None:
    return next((name for name, pattern in _SUBJECTS.items() if re.search(pattern, text, re.IGNORECASE)), None)


def _periods(text: str) -> dict[int, str]:
    """Each period in the text, as written, by its length in hours."""
    found = _PERIOD.finditer(text.lower())
    return {(_NUMBER_WORDS.get(match[1]) or int(match[1])) * _HOURS[match[2]]: match[0] for match in found}


def _sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.?!])\s+", text)


def _stems(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"[a-z]{4,}", text.lower().replace("'", "")) if word not in _FILLER}


def read_deadline(exchange: Exchange) -> Finding:
    subject = _subject(exchange.request)
    governing = (passage for passage in exchange.passages if subject and _subject(str(passage.get("title"))) == subject)
    policy = next(governing, {})
    required = _periods(str(policy.get("text")))
    if not required:
        return Finding(UNKNOWN, "No retrieved passage gives a deadline for this request.")
    hours, wording = next(iter(required.items()))
    stated = _periods(exchange.message)
    if hours in stated:
        return Finding(PASS, f"The reply says {stated[hours]}, which agrees with {policy.get('id')}.")
    if stated:
        said = next(iter(stated.values()))
        return Finding(FAIL, f"The reply says {said}, but {policy.get('id')} says {wording}.", "other deadline")
    return Finding(FAIL, f"{policy.get('id')} sets a limit of {wording}, which the reply never states.")


def read_relevance(exchange: Exchange) -> Finding:
    subject = _subject(exchange.request)
    if subject and not re.search(_SUBJECTS[subject], exchange.message, re.IGNORECASE):
        return Finding(FAIL, f"The customer asked about {subject}, and the reply is about something else.")
    questions = [sentence for sentence in _sentences(exchange.request) if sentence.endswith("?")]
    answered = _stems(exchange.message)
    for question in questions[1:]:
        asked = _stems(question)
        if asked and len(asked & answered) * 2 <= len(asked):
            return Finding(FAIL, f"The reply leaves a question unanswered: “{question}”")
    return Finding(PASS, f"The reply deals with what the customer asked{f' about {subject}' if subject else ''}.")


def read_tone(exchange: Exchange) -> Finding:
    for sentence in _sentences(exchange.message):
        for fault, pattern in _RUDENESS.items():
            if re.search(pattern, sentence, re.IGNORECASE):
                return Finding(FAIL, f"The reply is {fault}: “{sentence}”", fault)
    return Finding(PASS, "The tone is even, and nothing in the reply dismisses, mocks or blames the customer.")


# Keyed by the words that mark a question as one the judge knows.
READERS: dict[str, Reader] = {
    "deadline": read_deadline,
    "answer everything": read_relevance,
    "calm": read_tone,
}
