"""The judge calls behind a candidate's grades: planning them, finding them in the cache, and recording them."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from reviewapp.cases.candidates import grading_records
from reviewapp.core.elements import NO_LIST, with_element
from reviewapp.core.judge import Ask, Judge
from reviewapp.core.judge_reply import Reading
from reviewapp.core.judge_spec import Price
from reviewapp.core.scale import ABSTAIN, ERROR
from reviewapp.core.spending import Spend, estimated_tokens
from reviewapp.core.text import storable
from reviewapp.grading.cascade import Cascade, Step
from reviewapp.grading.grades import Sheet
from reviewapp.grading.models import Grader, JudgeCall, Run
from reviewapp.grading.protocols import Reply, Request
from reviewapp.storage import bulk


@dataclass(eq=False)
class Call:
    step: Step
    judge: Judge
    ask: Ask
    key: str
    reply: Reply | None = None
    reading: Reading | None = None
    cached: bool = False
    input_tokens: int = 0
    output_tokens: int = 0

    def request(self) -> Request:
        spec, judge = self.judge.spec, self.judge
        return Request(spec.model, judge.instructions, self.ask.text, spec.max_tokens, spec.temperature, judge.schema)

    def prompt_tokens(self) -> int:
        return estimated_tokens(self.judge.instructions + self.ask.text)

    def priced(self, input_tokens: int, output_tokens: int) -> Spend:
        price = self.step.grader.price
        return Spend(input_tokens + output_tokens, Price(**price).of(input_tokens, output_tokens) if price else 0)

    def worst_case(self) -> Spend:
        """Twice the estimated prompt, since tokenizers differ, and the longest reply allowed."""
        return self.priced(2 * self.prompt_tokens(), self.judge.spec.max_tokens)

    def spend(self) -> Spend:
        return self.priced(self.input_tokens, self.output_tokens)

    def answer(self, reply: Reply) -> None:
        self.reply = reply
        self.reading = Reading(ERROR, reply.fault) if reply.fault else self.judge.read(self.ask, reply.text)
        # A server that does not count tokens must not look free.
        self.input_tokens = self.prompt_tokens() if reply.input_tokens is None else reply.input_tokens
        self.output_tokens = (
            estimated_tokens(storable(reply.text)) if reply.output_tokens is None else reply.output_tokens
        )

    @property
    def model(self) -> str:
        """The model that answered, as far as the server says."""
        return storable(self.reply.model if self.reply and self.reply.model else self.judge.spec.model)[:200]


def load_judge(grader: Grader) -> Judge:
    return Judge(grader.config, grader.claim.scale)


class Planner:
    def __init__(self, cascade: Cascade) -> None:
        self.cascade = cascade
        self.judges = {grader.id: load_judge(grader) for grader in cascade.judges}

    @staticmethod
    def records(sheets: dict[int, Sheet]) -> dict[int, dict[str, Any]]:
        return grading_records([*sheets, *(rival for sheet in sheets.values() for rival in sheet.rivals.values())])

    def calls(self, step: Step, candidate: int, records: dict[int, dict[str, Any]]) -> list[Call]:
        if step.element == NO_LIST:
            return []
        judge, record = self.judges[step.grader.id], with_element(records[candidate], step.element)
        settings = judge.spec.model_dump(include={"endpoint", "model", "temperature", "max_tokens"})
        # The claim version, the case, the model and its settings, and every word of the prompt.
        shared = [step.grader.claim_id, record["case"], settings, judge.instructions, judge.schema]
        return [
            Call(step, judge, ask, hashlib.sha256(json.dumps([shared, ask.text, ask.vote]).encode()).hexdigest()[:32])
            for ask in judge.asks(record, records[step.rival] if step.rival else None)
        ]

    def answer_from_cache(self, calls: list[Call]) -> None:
        """Only with a usable reply, and only from the model that the judge's alias means now."""
        stored = defaultdict(list)
        for chunk in bulk.chunks({call.key for call in calls}):
            usable = JudgeCall.objects.filter(key__in=chunk, cached=False).exclude(outcome__in=[ERROR, ABSTAIN])
            for row in usable.order_by("-id"):
                stored[row.key].append(row)
        for call in calls:
            latest = self.cascade.resolutions.get(call.step.grader.id)
            hit = next((row for row in stored[call.key] if latest is None or row.model == latest.model), None)
            if hit:
                call.cached = True
                call.answer(Reply(hit.raw, model=hit.model, fingerprint=hit.fingerprint, temperature=hit.temperature))


def record_calls(run: Run, calls: Iterable[Call]) -> None:
    rows = [
        (
            *(call.step.subject, call.step.grader.id, call.step.replaces, call.ask.swapped, call.ask.vote),
            *(call.key, call.cached, call.reading.outcome, storable(call.reading.reason), storable(call.reply.text)),
            *(call.model, storable(call.reply.fingerprint)[:200], call.reply.temperature),
            *(call.input_tokens, call.output_tokens, call.spend().cost),
        )
        for call in calls
        if call.reply and call.reading
    ]
    columns = "subject grader replaces swapped vote key cached outcome reason raw model fingerprint temperature"
    bulk.insert(JudgeCall, f"{columns} input_tokens output_tokens cost", rows, run=run.id)
