"""The subjects that stand for the elements of a list in a candidate."""

import hashlib
import json
from collections.abc import Collection, Sequence
from typing import NamedTuple

from reviewapp.cases.candidates import grading_records
from reviewapp.cases.models import Subject
from reviewapp.core.elements import Element, elements_of
from reviewapp.storage import bulk


class Place(NamedTuple):
    candidate: int
    path: str
    element: Element

    @property
    def part(self) -> str:
        """Covers the element's value: a checklist in `meta` can change, and labels stay with what was labelled."""
        return "each " + hashlib.sha256(json.dumps([self.path, *self.element]).encode()).hexdigest()[:24]


def store_elements(places: Sequence[Place], batch: int = 0) -> list[int]:
    """The subject of each place, in order. Call with the candidates locked."""
    known = Subject.objects.filter(candidate__in={place.candidate for place in places}).exclude(each="")
    subjects = {(candidate, part): row for candidate, part, row in known.values_list("candidate", "part", "id")}
    keys = [(place.candidate, place.part) for place in places]
    fresh = {key: place for key, place in zip(keys, places, strict=True) if key not in subjects}
    rows = [(*key, place.path, *place.element) for key, place in fresh.items()]
    subjects |= zip(fresh, bulk.insert(Subject, "candidate part each position element", rows, batch=batch), strict=True)
    return [subjects[key] for key in keys]


def follow_lists(candidate_ids: Collection[int], paths: Collection[str], published_batch: int) -> None:
    """Make the candidates' element subjects match their lists as they are now. Call with the candidates locked."""
    if not paths:
        return
    records = grading_records(candidate_ids)
    places = [Place(c, path, e) for c, record in records.items() for path in paths for e in elements_of(record, path)]
    wanted = set(store_elements(places))
    subjects = Subject.objects.filter(candidate__in=candidate_ids, each__in=paths)
    for subject, retired, batch in subjects.values_list("id", "retired", "batch"):
        # An import that is still being written may have made a subject that is wanted now, or only once it lands.
        if subject in wanted and (retired or batch > published_batch):
            subjects.filter(pk=subject).update(retired=False, batch=0)
        elif subject not in wanted and not retired and batch <= published_batch:
            subjects.filter(pk=subject).update(retired=True)
