"""The items behind a figure."""

from collections.abc import Mapping

import pandas as pd

from reviewapp.core.errors import BadInput
from reviewapp.core.text import listed, shown
from reviewapp.reports import quality
from reviewapp.reports.misses import error_kinds
from reviewapp.reports.report import Evidence
from reviewapp.reports.samples import read_references

AMONG = {
    "labelled": "with a label or ruling",
    "sample": "in the sample that the figures rest on",
    "overlap": "with two or more labels",
    "all": "in scope",
}
FILTERS = ("among", "grader", "reference", "outcome", "error", "reason", "label", "reviewer")


def items_behind(evidence: Evidence, given: Mapping[str, list[str]]) -> pd.DataFrame:
    """By subject, with the columns candidate, rival, reference, source, outcome and error."""
    chosen = {name: values[-1] for name, values in given.items() if values and values[-1]}
    claim, labels = evidence.claim, evidence.labels
    rows = evidence.subjects.join(read_references(claim))
    grades = {version.name: version.grades["outcome"] for version in evidence.versions}
    if "grader" in chosen and chosen["grader"] not in grades:
        raise BadInput(f"this claim has no grader {shown(chosen['grader'])}")
    rows["outcome"] = grades.get(chosen.get("grader", ""), evidence.outcomes).astype("str")
    rows["error"] = error_kinds(rows, claim.scale)
    rows = rows[rows.index.isin(_among(evidence, chosen.get("among", "labelled"), rows))]
    for name in {"reference", "outcome", "error"} & chosen.keys():
        rows = rows[rows[name].notna() if (name, chosen[name]) == ("error", "any") else rows[name] == chosen[name]]
    if "reason" in chosen:
        failing = [label for label in claim.labels if claim.scale.passes(label) is False]
        reasons = quality.reason_for_each(evidence.reasons, failing).reindex(rows.index).fillna(quality.NO_REASON)
        rows = rows[rows["reference"].isin(failing) & (reasons == chosen["reason"])]
    if "label" in chosen:
        rows = rows[rows.index.isin(labels["item"][labels["value"] == chosen["label"]])]
    for reviewer in given.get("reviewer", ()):
        rows = rows[rows.index.isin(labels["item"][labels["reviewer"] == reviewer])]
    return rows


def _among(evidence: Evidence, among: str, rows: pd.DataFrame) -> pd.Index:
    if among not in AMONG:
        raise BadInput(f"among must be one of {listed(AMONG)}")
    if among == "overlap":
        counts = evidence.labels["item"][evidence.labels["fair"]].value_counts()
        return counts.index[counts > 1]
    return {"sample": evidence.sample.rows.index, "all": rows.index}.get(among, rows.index[rows["source"].notna()])
