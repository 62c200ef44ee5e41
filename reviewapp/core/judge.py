"""A judge version at work: the calls that one subject needs, and the one outcome that their replies add up to."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

from reviewapp.core.answers import turned_value
from reviewapp.core.claim_spec import ClaimSpec
from reviewapp.core.judge_prompt import fenced, judge_instructions, material, reply_schema
from reviewapp.core.judge_reply import Reading, read_reply, read_score
from reviewapp.core.judge_spec import JudgeSpec
from reviewapp.core.scale import ABSTAIN, ERROR, FAIL, PASS, TIE, UNKNOWN, Scale
from reviewapp.core.text import listed

BOUNDARY = "boundary"
SPLIT_VOTE = "split_vote"
ORDER_SENSITIVE = "order_sensitive"


@dataclass(frozen=True, slots=True)
class Result:
    """What becomes a grade."""

    outcome: str
    evidence: str
    score: float | None = None
    flag: str = ""


@dataclass(frozen=True)
class Ask:
    """One call. `swapped` shows a pair's rival first; `vote` numbers the repeats."""

    sections: dict[str, str]
    text: str
    swapped: bool
    vote: int


def pinned(claim: ClaimSpec, judge: JudgeSpec) -> dict[str, Any]:
    """Everything that could change a verdict, down to the words of the instructions. The price could not."""
    return {"settings": judge.model_dump(exclude={"price"}), "instructions": judge_instructions(claim, judge)}


class Judge:
    def __init__(self, config: dict[str, Any], scale: Scale) -> None:
        self.spec = JudgeSpec.model_validate(config["settings"])
        self.instructions: str = config["instructions"]
        structured = self.spec.structured_output and not self.spec.verdict_pattern
        self.schema = reply_schema(scale.labels, score=bool(self.spec.score)) if structured else None
        self._scale = scale

    def asks(self, record: dict[str, Any], rival: dict[str, Any] | None = None) -> list[Ask]:
        """None at all, when a reference-based judge has no reference to go on."""
        if self.spec.mode == "reference" and "reference" not in record:
            return []
        orders = [[record]] if rival is None else [[record, rival], [rival, record]]
        shown = [material(sides, self.spec.reads) for sides in orders]
        return [
            Ask(sections, fenced(sections), bool(order), vote)
            for order, sections in enumerate(shown)
            for vote in range(self.spec.votes)
        ]

    def read(self, ask: Ask, reply: str) -> Reading:
        """A pair's verdict comes back in the record's own terms, whichever side was shown first."""
        graded_text = "\n".join(ask.sections.values())
        if self.spec.score:
            return read_score(reply, self.spec.score.threshold, self.spec.verdict_pattern, graded_text)
        reading = read_reply(reply, self._scale, self.spec.verdict_pattern, graded_text)
        return Reading(turned_value(reading.outcome, ask.swapped), reading.reason)

    def result(self, readings: Sequence[Reading]) -> Result:
        """`readings` are in the order of `asks`."""
        if not readings:
            return Result(UNKNOWN, "The record has no reference to compare the output with.")
        votes = self.spec.votes
        first, *swapped = (self._vote(readings[start : start + votes]) for start in range(0, len(readings), votes))
        return _both_orders(first, swapped[0]) if swapped else first

    def _vote(self, readings: Sequence[Reading]) -> Result:
        """More than half of all the runs must agree, so a run that failed is never a vote for anything."""
        tally = Counter(reading.outcome for reading in readings)
        [(outcome, count)] = tally.most_common(1)
        summary = f"Votes: {listed(f'{name} {n}' for name, n in tally.items())}. " if len(readings) > 1 else ""
        flag = SPLIT_VOTE if len(tally.keys() - {ERROR, ABSTAIN}) > 1 else ""
        if count * 2 <= len(readings):
            return Result(ERROR if ERROR in tally else ABSTAIN, f"{summary}None has a majority.", flag=flag)
        evidence = summary + next(reading.reason for reading in readings if reading.outcome == outcome)
        if outcome not in self._scale.labels:
            return Result(outcome, evidence)
        if not (scoring := self.spec.score):
            return Result(outcome, evidence, flag=flag)
        score = median(reading.score for reading in readings if reading.score is not None)
        near = scoring.band > 0 and round(abs(score - scoring.threshold), 9) <= scoring.band
        return Result(PASS if score >= scoring.threshold else FAIL, evidence, score, BOUNDARY if near else flag)


def _both_orders(first: Result, swapped: Result) -> Result:
    for outcome in (ERROR, ABSTAIN, UNKNOWN):
        for result, order in ((first, "A"), (swapped, "B")):
            if result.outcome == outcome:
                return Result(outcome, f"With {order} shown first: {result.evidence}")
    if first.outcome == swapped.outcome:
        return Result(first.outcome, first.evidence, flag=first.flag or swapped.flag)
    evidence = f"It said {first.outcome} with A shown first, but {swapped.outcome} with B shown first."
    return Result(TIE, evidence, flag=ORDER_SENSITIVE)
