"""Audit rounds: each one's verdict, and drift across them."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import pandas as pd

from reviewapp.cases.models import Subject
from reviewapp.cases.scope import describe_limits
from reviewapp.core.decision import ACCEPT
from reviewapp.core.scale import FAIL, PASS, UNKNOWN
from reviewapp.core.stats import audits
from reviewapp.projects.models import Project
from reviewapp.reports import overall
from reviewapp.reports.samples import read_references
from reviewapp.reviews.models import Queue, Seat
from reviewapp.reviews.progress import progress
from reviewapp.reviews.queues import drawn_queues
from reviewapp.reviews.sampling import deciding_graders
from reviewapp.storage.frames import read_frame

MAX_ESCAPES_SHOWN = 100
# Judges a round that states no limit, only to get its bound; its verdict is left out.
_ANY_LIMIT = 0.5


@dataclass(frozen=True)
class Round:
    """`findings` is by candidate, in the order drawn: PASS, FAIL for an escape, UNKNOWN, or nothing yet."""

    queue: Queue
    findings: pd.Series
    summary: dict[str, Any]

    @property
    def over(self) -> bool:
        return self.summary["upper"] is not None

    @property
    def escapes(self) -> list[int]:
        return self.findings.index[self.findings == FAIL].tolist() if self.over else []


def audit_round(project: Project, queue: Queue) -> Round:
    """Nothing but its progress is told until it is over, so there is no good moment to stop at."""
    accepted = queue.strata.defer("members").get(name=ACCEPT)
    drawn = pd.Index(
        queue.items.filter(stratum=accepted).order_by("rank").values_list("candidate", flat=True), dtype="int64"
    )
    findings, seats = _findings(project, queue, drawn), progress([queue])[queue.id]
    closed, limit = queue.state == Queue.State.CLOSED, queue.escape_limit
    # The rejected items must be done too, or the auditor would learn that those left are the rejected ones.
    over = closed or (seats.done == seats.total and findings.notna().all())
    latest, findings = findings, _never_better(queue, findings) if over else findings
    counts = {
        name: int((findings == value).sum())
        for name, value in (("clean", PASS), ("escapes", FAIL), ("unknown", UNKNOWN))
    }
    known = counts if over else dict.fromkeys(counts, 0)
    result = audits.audit_result(limit or _ANY_LIMIT, len(drawn), **known, frame=accepted.size, closed=closed)
    plan = audits.audit_plan(limit, len(drawn), accepted.size) if limit else None
    summary = {
        **{"name": queue.name, "drawn_at": queue.created_at.isoformat(), "scope": queue.scope, "limit": limit},
        **{"accepted": accepted.size, "size": len(drawn), "escapes_allowed": plan and plan.escapes_allowed},
        **{"reviews_done": seats.done, "reviews": seats.total, "closed": closed},
        "cleared_since": int(((latest == PASS) & (findings != PASS)).sum()),
        **result,
        **(counts if result["upper"] is not None else dict.fromkeys([*counts, "unfinished"])),
    }
    return Round(queue, findings, summary | ({} if limit else {"verdict": None}))


def _never_better(queue: Queue, findings: pd.Series) -> pd.Series:
    """Once a result has been told, relabelling what it found cannot improve it. Finding more can still worsen it."""
    now = {str(candidate): found for candidate, found in findings[findings.isin([FAIL, UNKNOWN])].items()}
    told = now | queue.told | {candidate: FAIL for candidate, found in now.items() if found == FAIL}
    if told != queue.told:
        Queue.objects.filter(pk=queue.pk).update(told=told)
    return pd.Series(findings.index.astype("str").map(told), findings.index, "str").fillna(findings)


def _findings(project: Project, queue: Queue, drawn: pd.Index) -> pd.Series:
    in_round = Subject.objects.filter(candidate__in=queue.items.values("candidate"), rival=None, retired=False)
    subjects = read_frame(
        in_round, id=("id", "int64"), candidate=("candidate", "int64"), each=("each", "str")
    ).set_index("id")
    by_claim = {}
    for claim in (claim for claim in queue.asked if claim.passing):
        its = subjects[subjects["each"] == claim.each]
        references = read_references(claim, in_round)["reference"].reindex(its.index)
        by_claim[claim] = overall.standings(references, its["candidate"], claim)
    findings = overall.verdicts(project.policy, by_claim, drawn) if by_claim else pd.Series(UNKNOWN, drawn, "str")
    states = defaultdict(list)
    for candidate, state in (
        queue.seats.exclude(state=Seat.State.DONE).filter(extra=False).values_list("candidate", "state")
    ):
        states[state].append(candidate)
    # An item that can no longer be labelled was never shown to be clean.
    lost = findings.isna() & drawn.isin(states[Seat.State.DROPPED] + states[Seat.State.VOID])
    awaited = drawn.isin(states[Seat.State.FREE] + states[Seat.State.HELD])
    return findings.mask(lost, UNKNOWN).mask(awaited)


def audit_rounds(project: Project) -> list[Round]:
    """Oldest first. None is ever left out, so a failed round cannot be hidden behind a later one."""
    return [audit_round(project, queue) for queue in drawn_queues(project).filter(purpose=Queue.Purpose.AUDIT)]


def drifts(rounds: list[Round], graders: list[list[int]]) -> list[dict[str, Any]]:
    """For each kind of traffic, over its finished rounds since the rubric, a grader or the limit last changed."""
    series: dict[str, list[Round]] = {}
    for each in rounds:
        if each.over and each.queue.escape_limit and each.queue.graders == graders:
            traffic = {name: value for name, value in each.queue.scope.items() if name not in ("since", "until")}
            run = series.setdefault(describe_limits(traffic), [])
            if run and run[-1].queue.escape_limit != each.queue.escape_limit:
                run.clear()
            run.append(each)
    return [_drift(scope, run) for scope, run in series.items()]


def _drift(scope: str, run: list[Round]) -> dict[str, Any]:
    """It watches for a rise from half the limit to the limit itself. An item that two rounds drew counts once."""
    labels = pd.concat(pd.DataFrame({"finding": each.findings, "round": each.queue.name}) for each in run)
    labels = labels[~labels.index.duplicated() & labels["finding"].isin([PASS, FAIL])]
    baseline = (run[-1].queue.escape_limit or 0) / 2
    found = audits.drift(labels["finding"] == FAIL, baseline)
    return {
        **{"scope": scope, "rounds": [each.queue.name for each in run], "baseline": baseline, "path": found["path"]},
        "alarm_in": None if found["alarm_at"] is None else labels["round"].iloc[found["alarm_at"]],
    }


def audits_report(project: Project) -> dict[str, Any]:
    rounds = audit_rounds(project)
    return {
        "rounds": [each.summary for each in rounds],
        "drift": drifts(rounds, deciding_graders(project)) if rounds else [],
    }
