"""The rule that turns claims' outcomes into a decision, and the causes that it gives."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

ACCEPT = "ACCEPT"
REJECT = "REJECT"
HUMAN_REVIEW = "HUMAN_REVIEW"
DECISIONS = (ACCEPT, REJECT, HUMAN_REVIEW)
Risk = Literal["low", "medium", "high", "critical"]
RISKS: tuple[str, ...] = get_args(Risk)

FAULTS, UNCERTAINTY, POLICY = "faults", "uncertainty", "policy"


class Why(NamedTuple):
    words: str
    kind: str = ""
    escalates: bool = True


CAUSES = {
    "failed": Why("failed", escalates=False),
    "low_score": Why("lowered the score", escalates=False),
    "error": Why("the grader failed to run", FAULTS),
    "abstain": Why("the judge gave no usable verdict", FAULTS),
    "unknown": Why("not enough evidence", UNCERTAINTY),
    "boundary": Why("a score near the threshold", UNCERTAINTY),
    "split_vote": Why("the judge's votes differ", UNCERTAINTY),
    "disagreement": Why("graders disagree", UNCERTAINTY),
    "skipped": Why("was not judged", POLICY),
    "qualified": Why("only a qualified person may accept it", POLICY),
    "risk": Why("high risk", POLICY),
    "new_slice": Why("a slice not seen before", POLICY),
    # People have been asked already, or nothing but a drawn queue will ask them.
    "no_grader": Why("no grader answers it", POLICY, escalates=False),
    "people_unsure": Why("people disagree, or lack evidence", UNCERTAINTY, escalates=False),
}

Cause = list[str]  # A claim's key, or "" for the whole candidate; then a key of CAUSES.


class Standing(NamedTuple):
    """Where one claim stands for one candidate. `passes` is None without a usable verdict, and `doubt` says why."""

    key: str
    passes: bool | None
    doubt: str = ""
    hard: bool = False
    weight: float = 0
    awaits_qualified: bool = False


class Ruled(NamedTuple):
    decision: str
    causes: list[Cause]
    score: float | None = None


def decide(standings: Sequence[Standing], alarms: Sequence[str] = (), accept_at: float = 1) -> Ruled:
    """`alarms` are the escalation rules that fire on the whole candidate.

    Claims with a weight count through the score, and only once every hard claim has passed. Others count alone.
    A claim that stands once for each of several elements counts as its worst.
    """
    standings = _worst_of_each(standings)
    if failed := [[claim.key, "failed"] for claim in standings if claim.passes is False and not claim.weight]:
        return Ruled(REJECT, failed)
    weighted, score = [claim for claim in standings if claim.weight], None
    if weighted and all(claim.passes for claim in standings if claim.hard):
        lost = [claim for claim in weighted if claim.passes is False]
        best = round(1 - sum(claim.weight for claim in lost) / sum(claim.weight for claim in weighted), 9)
        score = best if all(claim.passes is not None for claim in weighted) else None
        if best < accept_at:
            return Ruled(REJECT, [[claim.key, "low_score"] for claim in lost], score)
    causes = [[claim.key, claim.doubt] for claim in standings if claim.passes is None]
    causes += [[claim.key, "qualified"] for claim in standings if claim.awaits_qualified]
    causes += [["", alarm] for alarm in alarms]
    return Ruled(HUMAN_REVIEW if causes else ACCEPT, causes, score)


def _worst_of_each(standings: Sequence[Standing]) -> list[Standing]:
    def badness(claim: Standing) -> tuple[bool, ...]:
        unsure = claim.passes is None
        return claim.passes is False, unsure, unsure and CAUSES[claim.doubt].escalates, claim.awaits_qualified

    worst: dict[str, Standing] = {}
    for claim in standings:
        if claim.key not in worst or badness(claim) > badness(worst[claim.key]):
            worst[claim.key] = claim
    return list(worst.values())


def priority(risk: str) -> int:
    """0 for the highest risk. A candidate with no stated risk ranks as medium."""
    return RISKS[::-1].index(risk or "medium")


def review_kind(causes: Sequence[Cause]) -> str:
    """A candidate counts as a grader's fault only if no real uncertainty would have sent it to a person anyway."""
    kinds = {CAUSES[why].kind for _, why in causes}
    return next(kind for kind in (UNCERTAINTY, FAULTS, POLICY) if kind in kinds)
