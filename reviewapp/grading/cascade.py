"""Grading one candidate: checks first, then judges. Nothing here touches the database once it is set up."""

from typing import Any, Self

from reviewapp.core.blinding import blinded_item
from reviewapp.core.checks import load_check
from reviewapp.core.judge_prompt import judge_messages, reply_schema
from reviewapp.core.judge_reply import read_reply
from reviewapp.core.scale import ERROR, SKIPPED
from reviewapp.grading.chat_client import CallFailed, ChatClient, EndpointUnusable
from reviewapp.grading.graders import GradedClaim
from reviewapp.grading.grades import Held, Result
from reviewapp.grading.models import Endpoint, Grader
from reviewapp.projects.models import ClaimVersion


def lacks_grades(claims: list[GradedClaim], held: dict[int, Held], *, retry_errors: bool = False) -> bool:
    skipping = _failed_hard_claim(claims, {grader: grade.outcome for grader, grade in held.items()})
    graders = (graded.own_grader for graded in claims)
    return any(_is_due(held.get(grader.id), bool(skipping), retry_errors) for grader in graders if grader)


def _is_due(grade: Held | None, skipping: bool, retry_errors: bool) -> bool:
    """A skipped grade is due again once no hard claim fails."""
    return grade is None or (grade.outcome == SKIPPED and not skipping) or (grade.outcome == ERROR and retry_errors)


def _failed_hard_claim(claims: list[GradedClaim], outcomes: dict[int, str]) -> str | None:
    for graded in claims:
        if graded.claim.hard and graded.decider and graded.claim.scale.passes(outcomes.get(graded.decider.id)) is False:
            return graded.claim.key
    return None


class Cascade:
    def __init__(self, claims: list[GradedClaim]) -> None:
        self._claims = claims
        steps = [(graded.claim, graded.own_grader) for graded in claims if graded.own_grader]
        self._steps = sorted(steps, key=lambda step: (step[1].kind != Grader.Kind.CHECK, not step[0].hard))
        self._checks = {grader.id: load_check(grader.config) for _, grader in steps if grader.kind == Grader.Kind.CHECK}
        names = {grader.config["endpoint"] for _, grader in steps if grader.kind == Grader.Kind.JUDGE}
        endpoints = list(Endpoint.objects.filter(name__in=names))
        for name in sorted(names - {endpoint.name for endpoint in endpoints}):
            raise EndpointUnusable(f"there is no endpoint {name}; add it with `reviewapp endpoint add {name}`")
        self._clients = {endpoint.name: ChatClient(endpoint) for endpoint in endpoints}
        self.concurrency = sum(endpoint.concurrency for endpoint in endpoints)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for client in self._clients.values():
            client.close()

    def grade(self, content: dict[str, Any], held: dict[int, Held], retry_errors: bool) -> dict[int, Result]:
        """The results that this candidate lacks, by grader."""
        outcomes = {grader: grade.outcome for grader, grade in held.items()}
        results = {}
        for claim, grader in self._steps:
            failed = _failed_hard_claim(self._claims, outcomes)
            if not _is_due(held.get(grader.id), bool(failed), retry_errors):
                continue
            if failed and grader.kind == Grader.Kind.JUDGE:
                result = Result(SKIPPED, f"The hard claim {failed} had already failed.")
            else:
                result = self._run(claim, grader, content)
            results[grader.id], outcomes[grader.id] = result, result.outcome
        return results

    def _run(self, claim: ClaimVersion, grader: Grader, content: dict[str, Any]) -> Result:
        if grader.kind == Grader.Kind.JUDGE:
            return self._judge(claim, grader.config, content)
        try:
            finding = self._checks[grader.id].run(content)
        except Exception as error:  # One odd output must not stall the project.
            return Result(ERROR, f"The check did not finish: {type(error).__name__}: {str(error)[:300]}")
        return Result(finding.outcome, finding.evidence)

    def _judge(self, claim: ClaimVersion, judge: dict[str, Any], content: dict[str, Any]) -> Result:
        try:
            completion = self._clients[judge["endpoint"]].complete(_request(claim, judge, content))
        except CallFailed as failure:
            return Result(ERROR, str(failure), failure.raw)
        reading = read_reply(completion.text, claim.scale, judge["verdict_pattern"])
        return Result(reading.outcome, reading.reason, completion.text, completion.provenance)


def _request(claim: ClaimVersion, judge: dict[str, Any], content: dict[str, Any]) -> dict[str, Any]:
    """The judge reads what a reviewer reads, so that their answers can be compared."""
    item = blinded_item(content)
    material = {name: value for name, value in item.items() if name == "output" or value not in (None, "", [])}
    labels = claim.scale.labels
    request = {
        "model": judge["model"],
        "messages": judge_messages(question=claim.question, guidance=claim.guidance, labels=labels, material=material),
        "max_completion_tokens": judge["max_tokens"],
        "store": False,
    }
    if judge["temperature"] is not None:
        request["temperature"] = judge["temperature"]
    if judge["structured_output"] and not judge["verdict_pattern"]:
        schema = {"name": "verdict", "strict": True, "schema": reply_schema(labels)}
        request["response_format"] = {"type": "json_schema", "json_schema": schema}
    return request
