"""The items behind the figures: which they are, and who may see them."""

from collections.abc import Collection
from typing import Any

import pandas as pd

from reviewapp.cases.models import Candidate
from reviewapp.core.decision import priority
from reviewapp.core.scale import Scale
from reviewapp.projects.access import Action, may
from reviewapp.projects.models import ClaimVersion, Member
from reviewapp.reports.conflicts import not_yet_showable
from reviewapp.reports.samples import read_references
from reviewapp.storage import bulk

HIGH_RISKS = ("high", "critical")


def error_kinds(rows: pd.DataFrame, scale: Scale) -> pd.Series:
    """false_accept, false_reject or nothing, for rows with a reference and an outcome."""
    failing = [label for label in scale.labels if scale.passes(label) is False]
    kinds = pd.Series(None, rows.index, "str")
    kinds = kinds.mask(rows["reference"].isin(failing) & rows["outcome"].isin(scale.passing), "false_accept")
    return kinds.mask(rows["reference"].isin(scale.passing) & rows["outcome"].isin(failing), "false_reject")


def identities(candidate_ids: Collection[int]) -> dict[int, dict[str, Any]]:
    columns = ("id", "case__source_id", "system", "run", "risk")
    return {
        candidate: {"candidate": candidate, "id": source_id, "system": system, "run": run, "risk": risk}
        for chunk in bulk.chunks(candidate_ids)
        for candidate, source_id, system, run, risk in Candidate.objects.filter(id__in=chunk).values_list(*columns)
    }


def high_risk_errors(claim: ClaimVersion, subjects: pd.DataFrame, outcomes: pd.Series) -> list[dict[str, Any]]:
    """Every one that people have found, in any queue: a list needs no random sample."""
    risky = subjects[subjects["risk"].isin(HIGH_RISKS)]
    if risky.empty or not claim.passing:
        return []
    rows = risky.join(read_references(claim), how="inner").assign(outcome=outcomes.astype("str"))
    rows = rows.assign(error=error_kinds(rows, claim.scale)).dropna(subset="error")
    who = identities(set(rows["candidate"].tolist()))
    errors = [
        {"claim": claim.key, **who[row.pop("candidate")], **row}
        for row in rows[["candidate", "error", "reference", "outcome"]].to_dict("records")
    ]
    return sorted(errors, key=lambda error: (error["error"], priority(error["risk"]), error["candidate"]))


def hidden_from(member: Member, candidate_ids: Collection[int] | None = None) -> set[int]:
    """Someone who labels or rules is not shown the verdict on an item that they may yet have to."""
    if not may(member, Action.LABEL):
        return set()
    unshowable = Candidate.objects.filter(not_yet_showable(member), project=member.project_id)
    parts = [unshowable] if candidate_ids is None else [unshowable.filter(id__in=c) for c in bulk.chunks(candidate_ids)]
    return {candidate for part in parts for candidate in part.values_list("id", flat=True)}


def as_seen_by(member: Member, report: dict[str, Any]) -> dict[str, Any]:
    errors = report["high_risk_errors"]
    hidden = hidden_from(member, {error["candidate"] for error in errors})
    visible = [error for error in errors if error["candidate"] not in hidden]
    withheld = {"high_risk_errors_withheld": len(errors) - len(visible)} if hidden else {}
    return report | {"high_risk_errors": visible} | withheld
