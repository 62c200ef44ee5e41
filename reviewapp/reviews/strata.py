"""A draw's frame, divided into strata.

A frame has one row for each item that could be drawn: its candidate, its rival or 0, and its stratum. `item` is the
candidate's id, or a pair's subject id.
"""

from collections import Counter
from datetime import datetime
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from django.db.models import QuerySet

from reviewapp.cases.models import Candidate, Subject
from reviewapp.cases.scope import Scope
from reviewapp.core import plans
from reviewapp.core.decision import ACCEPT, REJECT
from reviewapp.core.errors import BadInput
from reviewapp.core.judge import BOUNDARY, SPLIT_VOTE
from reviewapp.core.judge_prompt import as_text
from reviewapp.core.text import shown
from reviewapp.grading.graders import graded_claims
from reviewapp.grading.models import Grade
from reviewapp.projects.models import ClaimVersion, Project
from reviewapp.reviews.models import Queue, Reference, Stratum
from reviewapp.storage.frames import read_frame, unpack_ids

NO_DECISION, NO_VERDICT, NEAR_THRESHOLD = "no decision", "no verdict", "near the threshold"
# A tag with more values than this is an id, not a way to slice the traffic.
MAX_SLICES_PER_TAG = 200

Verdicts = dict[str, bool | None]  # By stratum: whether graders passed its items.


def read_units(subjects: QuerySet[Subject]) -> pd.DataFrame:
    """With each candidate's automatic decision as its stratum."""
    frame = read_frame(
        subjects,
        subject=("id", "int64"),
        candidate=("candidate", "int64"),
        rival=("rival", "float64"),
        stratum=("candidate__decision__automatic", "category"),
    )
    frame["rival"] = frame["rival"].fillna(0).astype("int64")
    frame["item"] = frame["subject"].where(frame["rival"] > 0, frame["candidate"])
    frame["stratum"] = frame["stratum"].astype("str").fillna(NO_DECISION)
    return frame.drop_duplicates("item").drop(columns="subject").sort_values("item", ignore_index=True)


def by_decision(frame: pd.DataFrame) -> Verdicts:
    return {name: {ACCEPT: True, REJECT: False}.get(name) for name in frame["stratum"].unique()}


def by_verdict(frame: pd.DataFrame, project: Project, claim: ClaimVersion) -> Verdicts:
    """Sets each item's stratum from the grader that decides the claim. Of several elements, the worst counts."""
    [graded] = graded_claims(project, [claim])
    if graded.decider is None:
        raise BadInput(f"no grader decides {claim.key}, so its verdict cannot divide the sample")
    grades = read_frame(
        Grade.objects.filter(grader=graded.decider, subject__retired=False).in_force(project.published_batch),
        item=("subject" if claim.pairwise else "subject__candidate", "int64"),
        outcome=("outcome", "str"),
        flag=("flag", "str"),
    )
    sides = {label: f"{claim.key} {'passed' if label in claim.passing else 'failed'}" for label in claim.labels}
    names = sides if claim.passing else {label: f"{claim.key} {label}" for label in claim.labels}
    grades["stratum"] = grades["outcome"].map(names).mask(grades["flag"].isin([BOUNDARY, SPLIT_VOTE]), NEAR_THRESHOLD)
    verdicts = {name: claim.scale.passes(label) for label, name in names.items()}
    grades["goodness"] = grades["stratum"].map(verdicts).astype("float64").fillna(0.5)
    worst = grades.sort_values(["goodness", "stratum"]).drop_duplicates("item").set_index("item")["stratum"]
    frame["stratum"] = frame["item"].map(worst).astype("str").fillna(NO_VERDICT)
    return {name: verdicts.get(name) for name in frame["stratum"].unique()}


def _slices(scope: Scope) -> dict[int, dict[str, list[str]]]:
    """Each candidate's values of each tag. Its system counts as one."""
    rows = Candidate.objects.filter(scope.matches()).values_list("id", "system", "tags").iterator(10_000)
    return {
        candidate: {name: _values(tag) for name, tag in ({"system": s} | tags).items()} for candidate, s, tags in rows
    }


def _values(tag: Any) -> list[str]:
    return [as_text(one).strip().casefold()[:60] for one in (tag if isinstance(tag, list) else [tag]) if one != ""]


def and_by_tag(frame: pd.DataFrame, scope: Scope, tag: str, verdicts: Verdicts) -> Verdicts:
    """Divides the strata further. Small parts merge again, as many strata make intervals too narrow."""
    name = tag.strip().casefold()
    values = {candidate: "+".join(sorted(tags.get(name, ())))[:100] for candidate, tags in _slices(scope).items()}
    if not any(values.values()):
        raise BadInput(f"no candidate has the tag {shown(tag)}")
    parts = list(zip(frame["stratum"], frame["candidate"].map(values).replace("", f"no {name}"), strict=True))
    merged = plans.merge_strata(Counter(parts))
    frame["stratum"] = [merged[part] for part in parts]
    return {stratum: verdicts[before] for (before, _), stratum in merged.items()}


def by_rarest_slice(frame: pd.DataFrame, scope: Scope, tag: str) -> Verdicts:
    """Over one tag, or all of them. A candidate is in many slices, and stands for the rarest."""
    slices, wanted = _slices(scope), tag.strip().casefold()
    sizes = Counter((name, value) for tags in slices.values() for name, values in tags.items() for value in values)
    variety = Counter(name for name, _ in sizes)
    if wanted and not variety[wanted]:
        raise BadInput(f"no candidate has the tag {shown(tag)}")
    usable = {wanted} if wanted else {name for name, count in variety.items() if count <= MAX_SLICES_PER_TAG}
    if variety[wanted] > 10 * MAX_SLICES_PER_TAG:
        raise BadInput(f"the tag {shown(tag)} has over {10 * MAX_SLICES_PER_TAG:,} values, too many to slice by")

    def rarest(candidate: int) -> str:
        held = [
            (sizes[n, value], n, value) for n, values in slices[candidate].items() if n in usable for value in values
        ]
        return "{1:.100}={2}".format(*min(held)) if held else "untagged"

    frame["stratum"] = frame["candidate"].map(rarest)
    return dict.fromkeys(frame["stratum"].unique())


@lru_cache(maxsize=8)
def _members(queue: int, drawn_at: datetime) -> pd.Series:
    rows = list(Stratum.objects.filter(queue=queue).values_list("name", "members"))
    ids = [unpack_ids(packed) for _, packed in rows]
    codes = np.repeat(np.arange(len(ids)), list(map(len, ids)))
    return pd.Series(pd.Categorical.from_codes(codes, [name for name, _ in rows]), np.concatenate(ids)).sort_index()


def as_drawn(queue: Queue, items: pd.Series) -> pd.Series:
    """The stratum that each item had at the draw, for those that were in its frame."""
    return _members(queue.pk, queue.created_at).reindex(items).set_axis(items.index).dropna()


def pilot(claims: list[ClaimVersion]) -> pd.Series:
    """By candidate, for those that people have answered in a calibration sample: whether they passed every claim."""
    deciding = {claim.id: claim for claim in claims if claim.passing}
    sampled = Candidate.objects.filter(items__queue__purpose=Queue.Purpose.CALIBRATION)
    references = Reference.objects.filter(claim__in=list(deciding), subject__candidate__in=sampled)
    passed: dict[int, bool] = {}
    for candidate, claim, value in references.values_list("subject__candidate", "claim", "value"):
        if (passes := deciding[claim].scale.passes(value)) is not None:
            passed[candidate] = passes and passed.get(candidate, True)
    return pd.Series(passed, dtype=bool)


def describe_strata(
    frame: pd.DataFrame, verdicts: Verdicts, passed: pd.Series, drawn: pd.Series | None = None
) -> dict[str, plans.Stratum]:
    """`drawn` marks the rows of the frame that are in the sample already."""
    tallies = {
        "passes": frame["candidate"].isin(passed.index[passed]),
        "fails": frame["candidate"].isin(passed.index[~passed]),
        "drawn": False if drawn is None else drawn,
    }
    counts = frame.assign(size=1, **tallies).groupby("stratum")[["size", *tallies]].sum()
    return {
        str(name): plans.Stratum(verdict=verdicts[str(name)], **row) for name, row in counts.to_dict("index").items()
    }
