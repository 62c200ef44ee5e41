"""Drawing a sample, with a preview of its strata and precision."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods, require_POST

from reviewapp.core.errors import BadInput, Conflict
from reviewapp.core.text import counted
from reviewapp.projects.access import Action, access_project
from reviewapp.projects.models import Member
from reviewapp.reports import previews
from reviewapp.reviews import sampling
from reviewapp.reviews.draws import Plan
from reviewapp.reviews.progress import describe_draw
from reviewapp.reviews.queues import Terms, find_queue
from reviewapp.web.pages import project_page, wants_fragment
from reviewapp.web.queue_forms import DrawForm, TermsForm


def preview(member: Member, plan: Plan) -> dict[str, Any]:
    try:
        planned = sampling.blueprint(member.project, plan)
    except BadInput as error:
        return {"problem": str(error)}
    return {
        "rows": previews.strata_rows(planned),
        "more": max(0, len(planned.strata) - previews.MAX_ROWS),
        "drawn": sum(planned.allocation.values()),
        "frame": len(planned.frame),
        "buys": previews.what_it_buys(plan, planned),
    }


@require_http_methods(["GET", "POST"])
def draw(request: HttpRequest, project: str) -> HttpResponse:
    """The form posts itself as it is filled in, for the preview alone."""
    lead, given = access_project(request.user, project, Action.DRAW), request.POST if request.method == "POST" else None
    form, terms = DrawForm(lead, given), TermsForm(lead, given, Terms(owner=lead))
    if wants_fragment(request):
        found = preview(lead, form.plan()) if form.is_valid() else {"problem": form.first_problem()}
        return project_page(request, lead, "parts/preview.html", {"preview": found})
    if form.is_valid() and terms.is_valid():
        try:
            queue = sampling.draw_queue(lead.project, form.plan(), terms.terms(), lead)
        except (BadInput, Conflict) as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, " ".join(describe_draw(queue)))
            return redirect("queues", project)
    return project_page(request, lead, "draw.html", {"form": form, "terms": terms}, 400 if form.is_bound else 200)


@require_POST
def extend(request: HttpRequest, project: str, queue: str) -> HttpResponse:
    lead = access_project(request.user, project, Action.DRAW)
    found, size = find_queue(lead.project, queue), request.POST.get("size", "")[:9]
    try:
        added = sampling.extend_queue(found, int(size) if size.isdecimal() else 0, lead)
        messages.success(request, f"{counted(added, 'item')} added, where they narrow the figures most.")
    except (BadInput, Conflict) as error:
        messages.warning(request, f"Nothing was added: {error}.")
    return redirect("queue", project, queue)
