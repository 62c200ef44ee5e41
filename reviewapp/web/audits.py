from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from reviewapp.core.errors import BadInput, Conflict, NotFound
from reviewapp.core.stats import audits as sizes
from reviewapp.projects.access import Action, access_project, may, require
from reviewapp.reports import audits, misses
from reviewapp.reports.presentation import present_audits, present_round
from reviewapp.reviews import desk, queues, reveals, sampling, schedules
from reviewapp.reviews.models import Queue, Reference
from reviewapp.reviews.progress import describe_draw, outlook
from reviewapp.web.draws import preview
from reviewapp.web.pages import project_page, wants_fragment
from reviewapp.web.queue_forms import AuditForm
from reviewapp.workflows.catch_up import catch_up_briefly


@require_http_methods(["GET", "POST"])
def audit_list(request: HttpRequest, project: str) -> HttpResponse:
    member = access_project(request.user, project, Action.READ_REPORT)
    if request.method == "POST":
        require(member, Action.AUDIT)
        schedules.stop_schedule(member.project, request.POST.get("stop", ""), member)
        messages.success(request, "No more rounds will be drawn.")
        return redirect("audits", project)
    context = present_audits(audits.audits_report(member.project))
    context["schedules"] = member.project.schedules.exclude(next_at=None).order_by("name")
    return project_page(request, member, "audits.html", context)


@require_http_methods(["GET", "POST"])
def plan_audit(request: HttpRequest, project: str) -> HttpResponse:
    member = access_project(request.user, project, Action.AUDIT)
    form = AuditForm(member, request.POST if request.method == "POST" else None)
    if wants_fragment(request):
        if not form.is_valid():
            return project_page(request, member, "parts/preview.html", {"preview": {"problem": form.first_problem()}})
        limit = form.cleaned_data["limit"] / 100
        options = {"smallest": sizes.smallest_audit(limit), "recommended": sizes.recommended_audit(limit)}
        return project_page(request, member, "parts/preview.html", {"preview": preview(member, form.plan()) | options})
    if form.is_valid():
        plan, terms, every = form.plan(), queues.Terms(owner=member), form.cleaned_data["every"]
        try:
            if every:
                queue = schedules.start_schedule(member.project, plan, every, terms, member)
            else:
                queue = sampling.draw_queue(member.project, plan, terms, member)
        except (BadInput, Conflict) as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, " ".join(describe_draw(queue)))
            return redirect("audit", project, queue.name)
    return project_page(request, member, "audit_plan.html", {"form": form}, 400 if form.is_bound else 200)


@require_http_methods(["GET", "POST"])
def audit_page(request: HttpRequest, project: str, queue: str) -> HttpResponse:
    """Posting to it ends the round early."""
    member = access_project(request.user, project, Action.READ_REPORT)
    found = queues.find_queue(member.project, queue)
    if found.purpose != Queue.Purpose.AUDIT:
        raise NotFound("there is no such audit")
    if request.method == "POST":
        require(member, Action.AUDIT)
        queues.set_state(found, Queue.State.CLOSED, member)
        catch_up_briefly(member.project)
        return redirect(request.path)
    this = audits.audit_round(member.project, found)
    hidden = misses.hidden_from(member, this.escapes)
    escapes = [candidate for candidate in this.escapes if candidate not in hidden]
    shown = escapes[: audits.MAX_ESCAPES_SHOWN]
    who, material = misses.identities(shown), {}
    if may(member, Action.LABEL):
        reveals.reveal(member, shown)
        material = desk.shown_items(member.project, [(candidate, None) for candidate in shown])
    references = list(
        Reference.objects.filter(subject__candidate__in=shown, claim__in=found.asked).select_related("claim", "subject")
    )
    failed = {(r.subject.candidate_id, r.claim.key) for r in references if r.claim.scale.passes(r.value) is False}
    rows = [
        who[c] | {"item": material.get((c, None)), "claims": sorted(key for candidate, key in failed if candidate == c)}
        for c in shown
    ]
    labels = may(member, Action.LABEL) and found.state == Queue.State.OPEN and found.admits(member)
    context = {
        "audit": present_round(this.summary),
        "escapes": rows,
        "not_listed": len(this.escapes) - len(rows),
        "outlook": outlook(found, member) if labels else None,
    }
    return project_page(request, member, "audit.html", context)
