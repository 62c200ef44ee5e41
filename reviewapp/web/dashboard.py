from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_GET

from reviewapp.core.errors import BadInput, NotFound
from reviewapp.demo.judging import Biases
from reviewapp.projects.access import Action, access_project, may
from reviewapp.projects.models import Member
from reviewapp.reports import items, misses
from reviewapp.reports.document import html_document
from reviewapp.reports.presentation import present
from reviewapp.reports.report import EVERY_GRADER, Evidence, Request, project_report
from reviewapp.reviews import desk, reveals
from reviewapp.reviews.models import Reveal
from reviewapp.storage.paging import PAGE_SIZE, Page
from reviewapp.web.pages import page_number, project_page
from reviewapp.web.queues import queue_rows


def _request(request: HttpRequest, member: Member) -> Request:
    return Request.read(member.project, {name: request.GET.getlist(name) for name in Request.OPTIONS})


@require_GET
def dashboard(request: HttpRequest, project: str) -> HttpResponse:
    member = access_project(request.user, project)
    if not may(member, Action.READ_REPORT):
        return redirect("queues", project)
    context: dict[str, Any] = {"systems": member.project.systems, "versions": _versions(member)}
    context["compared"] = [*request.GET.getlist("compare"), "", ""][:2]
    try:
        wanted = _request(request, member)
    except BadInput as error:
        return project_page(request, member, "dashboard.html", context | {"problem": str(error)}, status=400)
    report = misses.as_seen_by(member, project_report(wanted))
    rows = queue_rows(member) if may(member, Action.LABEL) else []
    waiting = [row for row in rows if row["outlook"].available and not (row["paused"] or row["practice"])]
    context |= present(wanted, report) | {
        "judge_biases": Biases().describe() if settings.DEMO else [],
        "disputes": sum(row["disputes"] for row in report["backlog"]),
        "to_label": sum(row["outlook"].available for row in waiting),
        "first_queue": waiting[0] if waiting else None,
    }
    return project_page(request, member, "dashboard.html", context)


def _versions(member: Member) -> list[tuple[str, str]]:
    earlier = member.project.claims.filter(current=False).order_by("key", "-number")
    claims = [(f"{claim.key}={claim.number}", f"{claim.key}, version {claim.number}") for claim in earlier]
    return [(EVERY_GRADER, "With earlier graders"), *claims]


@require_GET
def download(request: HttpRequest, project: str) -> HttpResponse:
    member = access_project(request.user, project, Action.READ_REPORT)
    wanted = _request(request, member)
    document = html_document(wanted, misses.as_seen_by(member, project_report(wanted)))
    return HttpResponse(document, headers={"Content-Disposition": f'attachment; filename="{project}-report.html"'})


@require_GET
def item_list(request: HttpRequest, project: str, claim: str) -> HttpResponse:
    """Only a lead is shown the items' text. For anyone who labels, the list counts as seeing their verdicts."""
    member = access_project(request.user, project, Action.READ_REPORT)
    wanted, number = _request(request, member), page_number(request)
    evidence = next((Evidence(wanted, graded) for graded in wanted.claims if graded.claim.key == claim), None)
    if evidence is None:
        raise NotFound("this project has no such claim")
    chosen = {name: request.GET.getlist(name) for name in items.FILTERS if name in request.GET}
    found = items.items_behind(evidence, chosen)
    hidden = misses.hidden_from(member)
    visible = found[~(found["candidate"].isin(hidden) | found["rival"].isin(hidden))]
    part = visible.iloc[number * PAGE_SIZE : (number + 1) * PAGE_SIZE]
    candidates, labels = part["candidate"].tolist(), evidence.labels[evidence.labels["item"].isin(part.index)]
    who, material = misses.identities(candidates), {}
    if may(member, Action.LABEL):
        reveals.reveal(member, {*candidates, *filter(None, part["rival"].tolist())}, Reveal.Saw.VERDICTS)
    if may(member, Action.EXPLORE):
        material = desk.shown_items(member.project, [(candidate, None) for candidate in candidates])
    rows = [
        {name: value if isinstance(value, str) else None for name, value in row.items()}
        | who[row["candidate"]]
        | {"item": material.get((row["candidate"], None)), "labels": sorted(labels["value"][labels["item"] == subject])}
        for subject, row in part.to_dict("index").items()
    ]
    context = {
        "claim": evidence.claim,
        "page": Page(rows, number, len(visible) > (number + 1) * PAGE_SIZE),
        "total": len(visible),
        "some_withheld": bool(hidden),
        "among": items.AMONG[request.GET.get("among") or "labelled"],
        "narrowed": [*wanted.scope.limits.items(), *((n, v) for n, vs in chosen.items() if n != "among" for v in vs)],
    }
    return project_page(request, member, "items.html", context)
