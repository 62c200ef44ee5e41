"""Noticing slices of the traffic that have not been seen before."""

import hashlib

from django.db.models import Count

from reviewapp.cases.models import Candidate
from reviewapp.core.judge_prompt import as_text
from reviewapp.projects.models import Project
from reviewapp.reviews.models import NewSlice
from reviewapp.storage import bulk


def note_new_slices(project: Project, candidate_ids: list[int]) -> None:
    """Mark the first few candidates with each value of a watched tag, or of `system`. Call with the project locked."""
    rules = project.policy.escalation
    if not rules.new_slices:
        return
    candidates = Candidate.objects.current(project).filter(id__in=candidate_ids).order_by("id")
    met = [
        (candidate, tag, hashlib.sha256(as_text([tag, values[tag]]).encode()).hexdigest()[:32])
        for candidate, tags, system in candidates.values_list("id", "tags", "system")
        for tag in {name.casefold() for name in rules.new_slices}
        if tag in (values := {"system": system} | tags)
    ]
    known = NewSlice.objects.filter(project=project, key__in={key for _, _, key in met})
    counts = dict(known.values_list("key").annotate(Count("id")))
    marked = set(known.filter(candidate__in=candidate_ids).values_list("candidate", "key"))
    firsts = []
    for candidate, tag, key in met:
        if counts.get(key, 0) < rules.per_slice and (candidate, key) not in marked:
            counts[key] = counts.get(key, 0) + 1
            firsts.append((candidate, tag, key))
    bulk.insert(NewSlice, "candidate tag key", firsts, project=project.id)
