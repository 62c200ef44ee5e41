"""The rule that turns claims' outcomes into a decision."""

from dataclasses import dataclass

ACCEPT = "ACCEPT"
REJECT = "REJECT"
HUMAN_REVIEW = "HUMAN_REVIEW"
DECISIONS = (ACCEPT, REJECT, HUMAN_REVIEW)


@dataclass(frozen=True, slots=True)
class Standing:
    """Where one claim stands for one candidate. None is "no usable verdict"."""

    key: str
    grader_passes: bool | None
    hard_check: bool = False
    people_answered: bool = False
    people_pass: bool | None = None


def automatic_decision(standings: list[Standing]) -> tuple[str, list[str]]:
    return _decide({claim.key: claim.grader_passes for claim in standings})


def final_decision(standings: list[Standing]) -> tuple[str, list[str]]:
    """People override a grader, but never a failed hard check."""
    return _decide(
        {
            claim.key: claim.people_pass
            if claim.people_answered and not (claim.hard_check and claim.grader_passes is False)
            else claim.grader_passes
            for claim in standings
        }
    )


def _decide(passes: dict[str, bool | None]) -> tuple[str, list[str]]:
    """The decision, and the claims that caused it."""
    if failed := [key for key, passed in passes.items() if passed is False]:
        return REJECT, failed
    if unsettled := [key for key, passed in passes.items() if passed is None]:
        return HUMAN_REVIEW, unsettled
    return ACCEPT, []
