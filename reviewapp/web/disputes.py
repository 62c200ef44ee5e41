"""The lead's lists: open disputes, settled ones, and conflicts between graders and people."""

from collections import defaultdict
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.http import require_GET

from reviewapp.cases.models import Subject
from reviewapp.core.decision import RISKS
from reviewapp.core.text import storable
from reviewapp.projects.access import Action, access_project
from reviewapp.projects.models import Member
from reviewapp.projects.rubric import current_claims
from reviewapp.reports import conflicts, friction
from reviewapp.reviews import desk, disputes, flags, reveals
from reviewapp.reviews.models import Lesson, Reveal
from reviewapp.reviews.references import last_words, rulings_in_force
from reviewapp.storage.paging import page_of
from reviewapp.web.pages import page_number, project_page


def list_page(request: HttpRequest, lead: Member, template: str, context: dict[str, Any]) -> HttpResponse:
    """One of the tabs under Disputes."""
    tabs = {"total": disputes.open_disputes(lead.project).count(), "flag_count": flags.open_flags(lead.project).count()}
    return project_page(request, lead, template, tabs | context)


def _items(lead: Member, subjects: list[Subject]) -> dict[int, dict[str, Any]]:
    items = desk.shown_items(lead.project, {(subject.candidate_id, None) for subject in subjects})
    return {subject.id: items[subject.candidate_id, None] for subject in subjects}


@require_GET
def dispute_list(request: HttpRequest, project: str) -> HttpResponse:
    lead = access_project(request.user, project, Action.RULE)
    page, cursor = disputes.dispute_page(lead.project, request.GET.get("cursor", ""))
    visible = disputes.listable(lead, page)
    items, others, by_item = (
        _items(lead, [d.subject for d in visible]),
        disputes.not_theirs(lead, visible),
        defaultdict(list),
    )
    for dispute in page:
        by_item[tuple(dispute.subject.sides)].append(dispute)
    rows = [
        {
            "dispute": first,
            "claims": list(dict.fromkeys(dispute.claim.key for dispute in group)),
            "item": items.get(first.subject_id),
            "risk": RISKS[::-1][first.priority] if first.priority < 2 else "",
            "held_by": first.held_by if first.held_until and first.held_until > timezone.now() else None,
            "not_theirs": all((dispute.subject_id, dispute.claim_id) in others for dispute in group),
        }
        for group in by_item.values()
        for first in group[:1]
    ]
    return list_page(request, lead, "disputes.html", {"rows": rows, "cursor": cursor})


@require_GET
def settled_list(request: HttpRequest, project: str) -> HttpResponse:
    lead = access_project(request.user, project, Action.RULE)
    narrowed = {name: storable(request.GET.get(name, "")) for name in ("claim", "reason", "cause")}
    page = page_of(friction.settled_disputes(lead, **narrowed), page_number(request))
    subjects = [dispute.subject for dispute in page.rows]
    reveals.reveal(lead, {side for subject in subjects for side in subject.sides})
    items, rulings = _items(lead, subjects), last_words(rulings_in_force(lead.project, [s.id for s in subjects]))
    lessons = defaultdict(set)
    for lesson in Lesson.objects.filter(subject__in=subjects, active=True):
        lessons[lesson.subject_id, lesson.claim_id].add(lesson.kind)
    rows = [
        {"dispute": dispute, "item": items[key[0]], "ruling": rulings.get(key), "lessons": lessons[key]}
        for dispute in page.rows
        for key in [(dispute.subject_id, dispute.claim_id)]
    ]
    context = {"rows": rows, "page": page, "narrowed": list(filter(None, narrowed.values()))}
    return list_page(request, lead, "settled.html", context)


@require_GET
def conflict_list(request: HttpRequest, project: str) -> HttpResponse:
    lead = access_project(request.user, project, Action.RULE)
    claim, looked_at = request.GET.get("claim", ""), "looked-at" in request.GET
    page = conflicts.conflict_page(lead, claim, looked_at=looked_at, page=page_number(request))
    subjects = [conflict.reference.subject for conflict in page.rows]
    reveals.reveal(lead, {side for subject in subjects for side in subject.sides}, Reveal.Saw.VERDICTS)
    items = _items(lead, subjects)
    context = {
        "rows": [(conflict, subject, items[subject.id]) for conflict, subject in zip(page.rows, subjects, strict=True)],
        **{"page": page, "claim": claim, "looked_at": looked_at},
        "claims": [claim.key for claim in current_claims(lead.project)],
    }
    return list_page(request, lead, "conflicts.html", context)
