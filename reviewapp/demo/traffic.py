"""The demo's generated records, each with what is really true of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from random import Random
from typing import Any

from reviewapp.core.scale import FAIL, PASS, UNKNOWN
from reviewapp.demo.assistants import ASSISTANTS, Draft
from reviewapp.demo.corpus import topics
from reviewapp.demo.customers import Enquiry, draw_enquiry
from reviewapp.demo.phrases import ITEMS

_CASES_PER_SITUATION = 5
_QUARTER_START = datetime(2026, 10, 1, tzinfo=UTC)
_QUARTER_SECONDS = 92 * 24 * 3600


@dataclass(frozen=True)
class Sample:
    record: dict[str, Any]
    truth: dict[str, str | None]  # For each judged claim: None if it passes, else a reason code or UNKNOWN.
    borderline: set[str]  # The claims on which careful people could differ.
    checks: dict[str, bool]  # Whether each checked claim passes.

    def true_value(self, claim: str) -> str:
        if claim in self.checks:
            return PASS if self.checks[claim] else FAIL
        return {None: PASS, UNKNOWN: UNKNOWN}.get(self.truth[claim], FAIL)


def generate(seed: int = 7) -> list[Sample]:
    """Every case answered by both systems, oldest first."""
    rng = Random(seed)
    enquiries = list(_enquiries(rng))
    rng.shuffle(enquiries)
    seconds = sorted(rng.sample(range(_QUARTER_SECONDS), len(enquiries)))
    samples = []
    for number, ((topic, enquiry), second) in enumerate(zip(enquiries, seconds, strict=True), start=1):
        for assistant in ASSISTANTS:
            draft = Draft(rng, assistant, enquiry)
            record = {
                "id": f"ticket-{number:03}",
                "input": enquiry.input,
                "evidence": [found.passage for found in enquiry.retrieved],
                "tags": {"topic": topic.replace("_", " "), "channel": enquiry.channel},
                "risk": _risk(enquiry),
                "time": f"{_QUARTER_START + timedelta(seconds=second):%Y-%m-%dT%H:%M:%SZ}",
                "system": assistant.name,
                "output": draft.output,
                "trace": draft.trace,
            }
            samples.append(Sample(record, draft.truth, draft.borderline, draft.checks))
    return samples


def _enquiries(rng: Random) -> Iterator[tuple[str, Enquiry]]:
    """No two have the same input."""
    seen = set()
    for name, topic in topics().items():
        for situation in topic.situations:
            for index, item in enumerate(rng.sample(ITEMS[topic.items], _CASES_PER_SITUATION)):
                ask = situation.asks[index % len(situation.asks)]
                while str((enquiry := draw_enquiry(rng, topic, situation, ask=ask, item=item)).input) in seen:
                    continue
                seen.add(str(enquiry.input))
                yield name, enquiry


def _risk(enquiry: Enquiry) -> str:
    if not enquiry.actions:
        return "low"
    return "critical" if "escalate" in enquiry.actions else enquiry.topic.risk
