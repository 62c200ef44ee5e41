"""A project's subjects and grades, in memory. They are read again only when they change, which a label never does."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import pandas as pd
from django.db.models import BigIntegerField, CharField, Max, Value
from django.db.models.functions import Cast, Coalesce, Greatest, Substr

from reviewapp.cases.models import Subject, Touch
from reviewapp.cases.scope import Scope
from reviewapp.grading import pending
from reviewapp.grading.models import Grade, Grader
from reviewapp.projects.models import ClaimVersion, Project
from reviewapp.reviews.models import Queue, Reference
from reviewapp.storage.frames import read_frame


@dataclass(frozen=True)
class Population:
    """Both are indexed by subject, and shared between requests: never change them in place."""

    subjects: pd.DataFrame  # candidate, rival, item, case, each, system, rival_system, risk, day, replaced_in
    grades: dict[int, pd.DataFrame]  # By grader: outcome, resolution, score, flag

    def narrowed(self, scope: Scope) -> "Population":
        if not scope.limits:
            return self
        ids = read_frame(scope.project.candidate_set.filter(scope.matches_any_revision()), id=("id", "int64"))["id"]
        return replace(self, subjects=self.subjects[self.subjects["candidate"].isin(ids)])

    def of_claim(self, claim: ClaimVersion) -> pd.DataFrame:
        subjects = self.subjects
        return subjects[(subjects["each"] == claim.each) & ((subjects["rival"] > 0) == claim.pairwise)]

    def candidates(self) -> pd.DataFrame:
        return self.of_claim(ClaimVersion())

    def grades_on(self, subjects: pd.DataFrame, grader: Grader | None) -> pd.DataFrame:
        """One row for each subject, empty where it has no grade."""
        return self.grades.get(grader.id if grader else 0, self.grades[0]).reindex(subjects.index)


def load_population(project: Project, graders: Collection[Grader]) -> Population:
    # A grade is stored in the transaction that ends its pending row, so the count shows one that took a lower id.
    state = (
        *(project.created_at, project.published_batch, project.settled_through),
        project.batches.filter(pk=project.published_batch).values_list("heartbeat").first(),
        *(model.objects.aggregate(last=Max("id"))["last"] for model in (Grade, Subject)),
        *(pending.rows(project).count(), Touch.objects.filter(project=project).count()),
    )
    loaded = _load(project, state, frozenset(grader.id for grader in graders))
    return replace(loaded, subjects=_current_or_singled_out(project, loaded.subjects))


def current(subjects: pd.DataFrame) -> pd.DataFrame:
    replaced = subjects["replaced_in"] > 0
    return subjects[~replaced] if replaced.any() else subjects


def _current_or_singled_out(project: Project, subjects: pd.DataFrame) -> pd.DataFrame:
    """Fixing the bad outputs that a sample found fixes none that it did not, so the sample keeps the old revisions.

    An import did that if it replaced few outputs, and sampled, labelled ones at over twice the rate of the others.
    """
    imports = subjects["replaced_in"]
    if not imports.any():
        return subjects
    sampled = Reference.objects.filter(
        claim__project=project, subject__candidate__items__queue__purpose=Queue.Purpose.CALIBRATION
    )
    labelled = subjects["candidate"].isin(list(sampled.values_list("subject__candidate", flat=True)))
    among_labelled, among_others = (imports[part].value_counts(normalize=True) for part in (labelled, ~labelled))
    singled_out = among_labelled.sub(2 * among_others, fill_value=0).gt(0)
    singled_out &= imports.value_counts() < (imports == 0).sum() / 2
    kept = imports.isin([0, *singled_out.index[singled_out]])
    # When the fix is itself replaced along with the rest, the old revision goes too.
    last_swept = imports.mask(kept, 0).groupby([subjects["case"], subjects["system"]], observed=True).transform("max")
    return subjects[(imports == 0) | (kept & (imports > last_swept))]


@lru_cache(maxsize=2)
def _load(project: Project, state: tuple[Any, ...], graders: frozenset[int]) -> Population:
    published = project.published_batch
    rows = Subject.objects.filter(candidate__project=project, retired=False, batch__lte=published).annotate(
        replaced=Greatest("candidate__replaced_in", Coalesce("rival__replaced_in", 0, output_field=BigIntegerField())),
        day=Substr(Cast("candidate__time", CharField()), 1, 10),
        other=Coalesce("rival", Value(0), output_field=Subject._meta.pk),
    )
    subjects = read_frame(
        rows,
        subject=("id", "int64"),
        candidate=("candidate", "int64"),
        rival=("other", "int64"),
        case=("candidate__case", "int64"),
        each=("each", "category"),
        system=("candidate__system", "category"),
        rival_system=("rival__system", "category"),
        risk=("candidate__risk", "category"),
        day=("day", "category"),
        replaced_in=("replaced", "int64"),
    )
    subjects.loc[subjects["replaced_in"] > published, "replaced_in"] = 0
    subjects["item"] = subjects["subject"].where(subjects["rival"] > 0, subjects["candidate"])
    grades = read_frame(
        Grade.objects.filter(grader__in=graders, batch__lte=published).order_by("id"),
        subject=("subject", "int64"),
        grader=("grader", "int32"),
        outcome=("outcome", "category"),
        resolution=("resolution", "float32"),
        score=("score", "float64"),
        flag=("flag", "category"),
    )
    # The last grade of each chain is the one in force.
    grades = grades.drop_duplicates(["subject", "grader"], keep="last").set_index("subject")
    by_grader = {grader: grades[grades["grader"] == grader].drop(columns="grader") for grader in (0, *graders)}
    return Population(subjects.set_index("subject").sort_index(), by_grader)
