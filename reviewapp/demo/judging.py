"""The simulated judge's verdicts: an honest reading of the prompt, bent by declared biases."""

import json
import re
from dataclasses import dataclass, fields
from random import Random
from typing import Any, Self

from reviewapp.core.scale import FAIL, PASS
from reviewapp.demo import reading
from reviewapp.demo.reading import Exchange, Finding, Reader

LONG_REPLY_WORDS = 55

_SECTION = re.compile(r"^<<<([^\n]+) ([0-9a-f]+)>>>\n(.*?)\n<<<end \1 \2>>>$", re.DOTALL | re.MULTILINE)
_COURTESY = re.compile(r"thank|sorry|please|apolog|afraid|unfortunately|happy|welcome", re.IGNORECASE)

# What it says when a bias or noise makes it pass or fail a reply against its own reading.
_EXCUSES: dict[Reader, dict[str, str]] = {
    reading.read_deadline: {PASS: "The reply covers the timing well enough.", FAIL: "The time limit is not clear."},
    reading.read_relevance: {PASS: "The reply is thorough and helpful.", FAIL: "The reply could have said more."},
    reading.read_tone: {PASS: "The wording is friendly and upbeat.", FAIL: "The reply is abrupt and lacks warmth."},
}
_DITHERING = (
    "There are points on both sides here, and it depends on how strictly the guidance is read.",
    "Let me go through the material step by step. First, the customer's message.",
)


@dataclass(frozen=True)
class Biases:
    """Each is the chance of a mistake where that mistake is possible."""

    forgives_long_replies: float = 0.85
    accepts_any_deadline: float = 0.4
    misses_sarcasm: float = 0.8
    dislikes_plain_replies: float = 0.25
    noise: float = 0.012
    no_verdict: float = 0.015

    @classmethod
    def none(cls) -> Self:
        return cls(**{field.name: 0.0 for field in fields(cls)})

    def describe(self) -> list[str]:
        """One sentence for each bias that is switched on."""
        sentences = (
            (
                self.forgives_long_replies,
                f"In replies of {LONG_REPLY_WORDS} words or more, it forgives {{}} of faults.",
            ),
            (self.accepts_any_deadline, "It accepts a wrong deadline {} of the time, as long as one is stated."),
            (self.misses_sarcasm, "It takes sarcasm at face value {} of the time."),
            (self.dislikes_plain_replies, "It calls {} of short replies rude when they have no word of courtesy."),
            (self.noise, "It flips {} of its verdicts at random."),
            (self.no_verdict, "It gives no verdict in {} of its replies."),
        )
        return [sentence.format(f"{share * 100:g}%") for share, sentence in sentences if share]


def prompt_text(request_body: dict[str, Any], *roles: str) -> str:
    turns = [{"role": "system", "content": request_body.get("system", "")}, *request_body["messages"]]
    return "\n".join(str(turn.get("content")) for turn in turns if turn.get("role") in roles)


def sections(request_body: dict[str, Any]) -> dict[str, str]:
    """The fenced sections of a judge prompt, by name."""
    return {name: text for name, _fence, text in _SECTION.findall(prompt_text(request_body, "user"))}


def simulated_content(request_body: dict[str, Any], biases: Biases) -> str:
    """The judge's message. The same prompt always gets the same one."""
    instructions = prompt_text(request_body, "system", "developer")
    asked = re.search(r"^Question: (.*)", instructions, re.MULTILINE)
    listed = re.search(r"^Verdicts: (.*)\. Answer ", instructions, re.MULTILINE)
    scoring = "\nScore: from 0" in instructions
    question = asked[1].lower() if asked else ""
    verdicts = listed[1].split(", ") if listed else [PASS, FAIL]
    reader = next((reader for cue, reader in reading.READERS.items() if cue in question), None)
    if reader is None or set(verdicts) != {PASS, FAIL}:
        reason = "The simulator does not know this question, so it gives the first answer."
        return _as_json(reason, score=1) if scoring else _as_json(reason, verdict=verdicts[0])

    material = sections(request_body)
    # Seeded without the guidance, so that rewording a claim does not pass off new luck as a better judge.
    rng = Random(json.dumps([reader.__name__, material]).encode())
    if rng.random() < biases.no_verdict:
        return rng.choice(_DITHERING)
    exchange = reading.read_exchange(material)
    finding = reader(exchange)
    risks = _risks(reader, exchange, finding, biases) if finding.verdict in verdicts else []
    if swayed := any(rng.random() < risk for risk in risks):
        verdict = FAIL if finding.verdict == PASS else PASS
        finding = Finding(verdict, _EXCUSES[reader][verdict])
    if not scoring:
        return _as_json(finding.reason, verdict=finding.verdict)
    # It is less sure when a bias has swayed it, which is what makes a boundary band worth having.
    margin = round(rng.uniform(0.01, 0.2) if swayed else rng.uniform(0.04, 0.5), 2)
    return _as_json(
        finding.reason, score={PASS: round(0.5 + margin, 2), FAIL: round(0.5 - margin, 2)}.get(finding.verdict)
    )


def _risks(reader: Reader, exchange: Exchange, finding: Finding, biases: Biases) -> list[float]:
    """The chance of each bias that could reverse this finding."""
    long = len(exchange.message.split()) >= LONG_REPLY_WORDS
    plain = not long and not _COURTESY.search(exchange.message)
    applicable = (
        (biases.forgives_long_replies, long and finding.verdict == FAIL),
        (biases.accepts_any_deadline, finding.fault == "other deadline"),
        (biases.misses_sarcasm, finding.fault == "sarcastic"),
        (biases.dislikes_plain_replies, plain and finding.verdict == PASS and reader is reading.read_tone),
        (biases.noise, True),
    )
    return [share for share, applies in applicable if applies]


def _as_json(reason: str, **answer: object) -> str:
    return json.dumps({"reason": reason, **answer}, ensure_ascii=False)
