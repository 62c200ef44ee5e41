from datetime import date
from typing import Any

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_GET, require_http_methods

from reviewapp.core.errors import BadInput
from reviewapp.projects.access import Action, access_project, may
from reviewapp.projects.models import Member
from reviewapp.reviews import practice, progress, queues
from reviewapp.reviews.models import Queue, Seat
from reviewapp.reviews.sampling import can_extend
from reviewapp.web.pages import project_page
from reviewapp.web.queue_forms import TermsForm
from reviewapp.workflows.catch_up import catch_up_briefly


def queue_rows(member: Member) -> list[dict[str, Any]]:
    """Soonest due first. A row says nothing of why its queue was made, unless it is for practice."""
    listed = sorted(queues.queues_of(member), key=lambda queue: (queue.due or date.max, queue.standing))
    filled = progress.progress(listed)
    return [
        {
            **{name: getattr(queue, name) for name in ("name", "owner", "due", "overdue", "grants")},
            "paused": queue.state == Queue.State.PAUSED,
            "practice": queue.purpose if queue.practice else "",
            "result": practice.result(queue, member) if queue.practice else None,
            "progress": filled[queue.id],
            "outlook": progress.outlook(queue, member),
        }
        for queue in listed
        if filled[queue.id].total or queue.practice
    ]


@require_GET
def queue_list(request: HttpRequest, project: str) -> HttpResponse:
    member = access_project(request.user, project, Action.LABEL)
    rows = queue_rows(member)
    others = queues.drawn_queues(member.project).exclude(name__in=[row["name"] for row in rows])
    unqualified = [q for q in others.filter(state=Queue.State.OPEN) if q.names(member.id) and not q.admits(member)]
    context: dict[str, Any] = {
        "rows": rows,
        "unqualified": [(queue.name, queue.qualifications) for queue in unqualified],
    }
    if may(member, Action.DRAW):
        context["others"] = others.exclude(Q(standing=True) & (Q(state=Queue.State.CLOSED) | Q(items=None))).order_by(
            "-id"
        )
    return project_page(request, member, "queues.html", context)


@require_http_methods(["GET", "POST"])
def queue_page(request: HttpRequest, project: str, queue: str) -> HttpResponse:
    lead = access_project(request.user, project, Action.DRAW)
    found = queues.find_queue(lead.project, queue)
    if "state" in request.POST:
        queues.set_state(found, request.POST["state"], lead)
        catch_up_briefly(lead.project)
        messages.success(request, f"The queue is {found.state}.")
        return redirect(request.path)
    form = TermsForm(lead, request.POST if request.method == "POST" else None, queues.Terms.of(found))
    if form.is_valid():
        try:
            queues.set_terms(found, form.terms(), lead)
        except BadInput as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, "Saved.")
            return redirect(request.path)
    done = found.seats.filter(state=Seat.State.DONE).values_list("member__name").annotate(n=Count("id"))
    starters = lead.project.members.filter(leases__queue=found).distinct().order_by("name") if found.practice else []
    filled = progress.progress([found])[found.id]
    context = {
        "queue": found,
        "short_handed": progress.short_handed(found, filled),
        "form": form,
        "strata": []
        if found.practice
        else found.strata.defer("members").annotate(drawn=Count("item")).order_by("-drawn", "name")[:15],
        "extendable": can_extend(found),
        "description": progress.describe_draw(found),
        "progress": filled,
        "done": done.order_by("-n", "member__name"),
        "results": [(member, practice.result(found, member)) for member in starters],
    }
    return project_page(request, lead, "queue.html", context, status=400 if form.is_bound else 200)
