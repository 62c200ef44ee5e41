"""Reading and locking candidates."""

from collections.abc import Collection
from typing import Any

from reviewapp.cases.models import Candidate, Content, Subject


def lock_candidates(ids: Collection[int]) -> None:
    """Every write to a candidate's grades, seats, labels and rulings takes this lock first.

    Two writers then always see each other's rows. Taking locks in id order rules out deadlocks.
    """
    list(Candidate.objects.select_for_update(no_key=True).filter(id__in=ids).order_by("id").values_list("id"))


def whole_subjects(candidate_ids: Collection[int]) -> dict[int, int]:
    """The id of the subject that stands for each whole candidate."""
    return dict(Subject.objects.filter(candidate__in=candidate_ids, part="").values_list("candidate", "id"))


def contents(candidate_ids: Collection[int]) -> dict[int, dict[str, Any]]:
    return dict(Content.objects.filter(candidate__in=candidate_ids).values_list("candidate", "fields"))


def grading_records(candidate_ids: Collection[int]) -> dict[int, dict[str, Any]]:
    """Each candidate as the record that it came as, without the fields that it lacks. `case` is its case's row id."""
    names = ("case", "id", "system", "run", *Candidate.DETAILS)
    columns = ("case", "case__source_id", "system", "run", *Candidate.DETAILS)
    records = {}
    for candidate, record, *values in Candidate.objects.filter(id__in=candidate_ids).values_list(
        "id", "content__fields", *columns
    ):
        record.update((name, value) for name, value in zip(names, values, strict=True) if value or value == 0)
        if "time" in record:
            record["time"] = record["time"].isoformat()
        records[candidate] = record
    return records
