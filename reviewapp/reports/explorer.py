"""Finding candidates. Filters come from a fixed map, never from names that a client sends."""

import json
from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, time, timedelta
from itertools import islice
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from reviewapp.cases.models import Candidate, source_id_is
from reviewapp.cases.scope import has_tag
from reviewapp.core.errors import NotFound
from reviewapp.grading.graders import graded_claims
from reviewapp.grading.models import Grade
from reviewapp.projects.models import Member, Project
from reviewapp.reviews.desk import shown_items
from reviewapp.reviews.reveals import verdicts_withheld

PAGE_SIZE = 50
UNDECIDED = "none"


def _day(day: date) -> datetime:
    return datetime.combine(day, time(), UTC)


def _text_filter(text: str) -> Q:
    """A first sift; `_has_text` has the last word. SQLite ignores the case of ASCII letters only."""
    forms = [text] if text.isascii() else [text, text.lower(), text.upper(), text.capitalize()]
    spellings = {json.dumps(form, ensure_ascii=False)[1:-1] for form in forms}
    anywhere = Q(*(("content__fields__icontains", form) for form in spellings), _connector=Q.OR)
    return anywhere | source_id_is(text)


_FILTERS: dict[str, Callable[[Any], Q]] = {
    "text": _text_filter,
    "decision": lambda decision: Q(decision=None) if decision == UNDECIDED else Q(decision__final=decision),
    "cause": lambda why: Q(decision__automatic_causes__contains=f', "{why}"]'),
    "system": lambda system: Q(system=system),
    "risk": lambda risk: Q(risk=risk),
    "tag": has_tag,
    "since": lambda day: Q(time__gte=_day(day)),
    "until": lambda day: Q(time__lte=_day(day) + timedelta(days=1, microseconds=-1)),
}


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _texts(child)
    else:
        yield str(value)


def _has_text(candidate: Candidate, text: str) -> bool:
    wanted = text.casefold()
    return str(candidate.case.source_id) == text or any(
        wanted in part.casefold() for part in _texts(candidate.content.fields)
    )


def _graded_as(project: Project, key: str, outcome: str) -> Q:
    """By the grader that decides the claim; without a key, that decides any claim."""
    deciders = [graded.decider for graded in graded_claims(project) if graded.decider and key in ("", graded.claim.key)]
    grades = Grade.objects.filter(subject__candidate=OuterRef("pk"), subject__retired=False, grader__in=deciders)
    return Q(Exists((grades.filter(outcome=outcome) if outcome else grades).in_force(project.published_batch)))


def search(lead: Member, filters: dict[str, Any], before: int | None = None) -> tuple[list[Candidate], int | None]:
    """A page of matches, newest first, and the cursor of the next."""
    page = list(islice(matching(lead, filters, before), PAGE_SIZE + 1))
    return page[:PAGE_SIZE], page[PAGE_SIZE - 1].id if len(page) > PAGE_SIZE else None


def matching(lead: Member, filters: dict[str, Any], before: int | None = None) -> Iterator[Candidate]:
    """Withheld candidates match nothing at all."""
    chosen = {name: value for name, value in filters.items() if value}
    candidates = Candidate.objects.current(lead.project).exclude(verdicts_withheld(lead))
    candidates = candidates.filter(*(_FILTERS[name](value) for name, value in chosen.items() if name in _FILTERS))
    if "claim" in chosen or "outcome" in chosen:
        candidates = candidates.filter(_graded_as(lead.project, chosen.get("claim", ""), chosen.get("outcome", "")))
    return (
        candidate
        for candidate in _newest_first(candidates, before)
        if "text" not in chosen or _has_text(candidate, chosen["text"])
    )


def _newest_first(candidates: QuerySet[Candidate], before: int | None) -> Iterator[Candidate]:
    candidates = candidates.select_related("content", "case", "decision").order_by("-id")
    while True:
        some = list((candidates.filter(id__lt=before) if before else candidates)[: 2 * PAGE_SIZE])
        yield from some
        if len(some) < 2 * PAGE_SIZE:
            return
        before = some[-1].id


def withheld(lead: Member) -> QuerySet[Candidate]:
    return Candidate.objects.current(lead.project).filter(verdicts_withheld(lead))


def withheld_items(lead: Member) -> list[tuple[int, dict[str, Any]]]:
    """Some of them, as a reviewer would see them, in an order that says nothing of where they came from."""
    ids = list(withheld(lead).order_by("digest").values_list("id", flat=True)[:PAGE_SIZE])
    items = shown_items(lead.project, [(candidate, None) for candidate in ids])
    return [(candidate, items[candidate, None]) for candidate in ids]


def access_candidate(lead: Member, candidate_id: int) -> tuple[Candidate, bool]:
    """Any published revision, and whether its verdicts are withheld from this lead."""
    found = Candidate.objects.filter(project=lead.project, batch__lte=lead.project.published_batch, pk=candidate_id)
    candidate = found.select_related("content", "case", "decision").first()
    if candidate is None:
        raise NotFound("this project has no such candidate")
    return candidate, found.filter(verdicts_withheld(lead)).exists()


def shown_siblings(lead: Member, candidate: Candidate) -> QuerySet[Candidate]:
    """The other candidates of its case that are not withheld from this lead."""
    published = candidate.case.candidate_set.filter(batch__lte=lead.project.published_batch)
    return published.exclude(pk=candidate.pk).exclude(verdicts_withheld(lead)).order_by("id")


def shown_rivals(lead: Member, candidate: Candidate) -> list[Candidate]:
    """A pair is about both sides, so nothing of it is shown while the rival is withheld."""
    paired = candidate.subjects.exclude(rival=None).values("rival")
    return list(shown_siblings(lead, candidate).filter(id__in=paired).select_related("content"))
