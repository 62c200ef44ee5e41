"""Storing imported candidates, and recognising those already there."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple

from reviewapp.cases.candidates import lock_candidates, whole_subjects
from reviewapp.cases.models import Batch, Candidate, Case, Content, Subject, Touch
from reviewapp.projects.models import Project
from reviewapp.storage import bulk
from reviewapp.storage.fields import Encoded


class Incoming(NamedTuple):
    case_key: str
    source_id: str | int | None
    system: str
    run: str
    digest: str
    content: str
    details: dict[str, Any]


@dataclass(slots=True)
class Stored:
    status: Literal["added", "revised", "known"]
    candidate: int = 0
    subject: int = 0
    new_details: dict[str, Any] | None = None


def store_candidates(batch: Batch, incoming: list[Incoming]) -> list[Stored]:
    """`incoming` holds each candidate once. The result is in the same order."""
    keys = {record.case_key for record in incoming}
    cases = dict(Case.objects.filter(project=batch.project_id, key__in=keys).values_list("key", "id"))
    revisions: dict[tuple[int, str, str], dict[str, Candidate]] = defaultdict(dict)
    for known in Candidate.objects.filter(case__in=list(cases.values())):
        revisions[known.case_id, known.system, known.run][known.digest] = known
    new_cases = {record.case_key: record.source_id for record in incoming if record.case_key not in cases}
    ids = bulk.insert(Case, "key source_id", list(new_cases.items()), project=batch.project_id, batch=batch.pk)
    cases.update(zip(new_cases, ids, strict=True))

    results, fresh, replaced = [], [], []
    for record in incoming:
        earlier = revisions.get((cases[record.case_key], record.system, record.run), {})
        same = earlier.get(record.digest)
        # Without an id, every distinct output is a candidate of its own.
        others = [] if record.source_id is None else [c for c in earlier.values() if c is not same]
        replaced += [other.id for other in others if not other.replaced_in]
        if same:
            changes = {name: value for name, value in record.details.items() if _detail(same, name) != value}
            # An earlier revision, imported again, becomes the current one.
            changes |= {"replaced_in": 0} if same.replaced_in else {}
            results.append(Stored("known", same.id, new_details=changes))
        else:
            results.append(Stored("revised" if others else "added"))
            fresh.append((results[-1], record, len(others) + 1))

    known_ids = [stored.candidate for stored in results if stored.candidate]
    lock_candidates(known_ids + replaced)
    Candidate.objects.filter(id__in=replaced).update(replaced_in=batch.pk)
    touch(batch, [Stored("known", candidate) for candidate in replaced])
    subjects = whole_subjects(known_ids)
    for stored in results:
        stored.subject = subjects.get(stored.candidate, 0)
    _insert(batch, cases, fresh)
    return results


def _detail(candidate: Candidate, name: str) -> Any:
    value = getattr(candidate, name)
    return value.isoformat() if isinstance(value, datetime) else value


def _column(name: str, value: Any) -> Any:
    return datetime.fromisoformat(value) if name == "time" and value else value


def _insert(batch: Batch, cases: dict[str, int], fresh: list[tuple[Stored, Incoming, int]]) -> None:
    details = [name for name in Candidate.DETAILS if any(name in record.details for _, record, _ in fresh)]
    blank = Candidate()
    rows = [
        [cases[record.case_key], record.system, record.run, record.digest, revision]
        + [_column(name, record.details.get(name, getattr(blank, name))) for name in details]
        for _, record, revision in fresh
    ]
    columns = " ".join(["case system run digest revision", *details])
    candidates = bulk.insert(Candidate, columns, rows, project=batch.project_id, batch=batch.pk)
    subjects = bulk.insert(Subject, "candidate", [(candidate,) for candidate in candidates], batch=batch.pk)
    for (stored, _, _), candidate, subject in zip(fresh, candidates, subjects, strict=True):
        stored.candidate, stored.subject = candidate, subject
    bulk.insert(
        Content, "candidate fields", [(stored.candidate, Encoded(record.content)) for stored, record, _ in fresh]
    )


def store_pairs(batch: Batch, pairs: list[tuple[int, int]]) -> tuple[dict[tuple[int, int], int], set[int]]:
    """The subject of each (candidate, rival), and those of the subjects that are new."""
    known = Subject.objects.filter(candidate__in={candidate for candidate, _ in pairs}).exclude(rival=None)
    subjects = {
        (candidate, rival): subject for candidate, rival, subject in known.values_list("candidate", "rival", "id")
    }
    fresh = sorted(set(pairs) - subjects.keys())
    ids = bulk.insert(Subject, "candidate rival part", [(*pair, f"rival {pair[1]}") for pair in fresh], batch=batch.pk)
    return subjects | dict(zip(fresh, ids, strict=True)), set(ids)


def touch(batch: Batch, changed: list[Stored]) -> None:
    rows = [(stored.candidate, stored.new_details or {}) for stored in changed]
    bulk.insert(Touch, "candidate details", rows, project=batch.project_id, batch=batch.pk)


def take_touches(project: Project) -> tuple[list[int], list[int]]:
    """Apply one chunk of published touches. Returns their candidates, to be settled, and those with new details."""
    published = Touch.objects.filter(project=project, batch__lte=project.published_batch)
    touches = list(published.order_by("id")[: bulk.CHUNK_SIZE])
    candidates = [row.candidate_id for row in touches]
    lock_candidates(candidates)
    for row in touches:
        if row.details:
            changes = {name: _column(name, value) for name, value in row.details.items()}
            Candidate.objects.filter(pk=row.candidate_id).update(**changes)
    Touch.objects.filter(id__in=[row.id for row in touches]).delete()
    return list(dict.fromkeys(candidates)), list({row.candidate_id for row in touches if row.details})
