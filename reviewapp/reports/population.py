"""A project's subjects and grades, in memory. They are read again only when they change, which a label never does."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import pandas as pd
from django.db.models import CharField, Max, Value
from django.db.models.functions import Cast, Coalesce, Substr

from reviewapp.cases.models import Candidate, Subject, Touch
from reviewapp.cases.scope import Scope
from reviewapp.grading import pending
from reviewapp.grading.models import Grade, Grader
from reviewapp.projects.models import ClaimVersion, Project
from reviewapp.reviews.seats import both_current
from reviewapp.storage.frames import read_frame


@dataclass(frozen=True)
class Population:
    """Both are indexed by subject, and shared between requests: never change them in place."""

    subjects: pd.DataFrame  # candidate, rival, item, case, each, system, rival_system, risk, day
    grades: dict[int, pd.DataFrame]  # By grader: outcome, resolution, score, flag

    def narrowed(self, scope: Scope) -> "Population":
        if not scope.limits:
            return self
        ids = read_frame(Candidate.objects.filter(scope.matches()), id=("id", "int64"))["id"]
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
    return _load(project, state, frozenset(grader.id for grader in graders))


@lru_cache(maxsize=2)
def _load(project: Project, state: tuple[Any, ...], graders: frozenset[int]) -> Population:
    published = project.published_batch
    rows = Subject.objects.filter(both_current(project), retired=False, batch__lte=published).annotate(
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
    )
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
