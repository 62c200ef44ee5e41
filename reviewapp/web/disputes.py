from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from reviewapp.core.errors import BadInput, Conflict, NotFound
from reviewapp.projects.access import Action, access_project
from reviewapp.projects.models import Member
from reviewapp.reviews import disputes, reveals
from reviewapp.reviews.models import Dispute, Ruling
from reviewapp.web.choices import answer_choices
from reviewapp.web.pages import project_page


@require_GET
def dispute_list(request: HttpRequest, project: str) -> HttpResponse:
    lead = access_project(request.user, project, Action.RULE)
    page, cursor = disputes.dispute_page(lead.project, request.GET.get("cursor", ""))
    context = {
        "briefs": disputes.briefs(lead, page, with_labels=False),
        "cursor": cursor,
        "total": disputes.open_disputes(lead.project).count(),
    }
    return project_page(request, lead, "disputes.html", context)


def _access(request: HttpRequest, project: str, public_id: str) -> tuple[Member, Dispute]:
    lead, dispute = disputes.access_dispute(request.user, public_id)
    if lead.project.slug != project:
        raise NotFound("there is no such dispute")
    return lead, dispute


@require_http_methods(["GET", "POST"])
def adjudicate(request: HttpRequest, project: str, dispute: str) -> HttpResponse:
    lead, found = _access(request, project, dispute)
    problems, status = {}, 200
    if request.method == "POST":
        try:
            disputes.rule(lead, found, request.POST)
        except BadInput as error:
            problems, status = error.fields, 400
        except Conflict as error:
            problems, status = {"conflict": str(error)}, 409
            found.refresh_from_db()
        else:
            messages.success(request, "Your ruling is stored.")
            following = disputes.next_dispute(lead, found)
            return redirect("dispute", project, following.public_id) if following else redirect("disputes", project)
    context = {
        "brief": disputes.briefs(lead, [found], with_labels=True)[0],
        "ruling": disputes.ruling_on(found, lead.project),
        "answers": answer_choices(found.claim),
        "causes": Ruling.Cause.choices,
        "given": request.POST,
        "problems": problems,
        "total": disputes.open_disputes(lead.project).count(),
    }
    return project_page(request, lead, "dispute.html", context, status)


@require_POST
def reveal(request: HttpRequest, project: str, dispute: str) -> HttpResponse:
    lead, found = _access(request, project, dispute)
    reveals.reveal(lead, [found.subject.candidate_id])
    return redirect("dispute", project, dispute)
