"""The Grading page: the estimate, the run under way, past runs, and the graders."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_GET, require_http_methods
from django_htmx.http import HttpResponseClientRefresh

from reviewapp.core.errors import BadInput
from reviewapp.core.spending import Limit
from reviewapp.grading import grades, pending, previews, runs
from reviewapp.grading.graders import graded_claims, latest_resolutions, own_judges
from reviewapp.grading.models import Run
from reviewapp.projects.access import Action, access_project
from reviewapp.projects.models import Member, Project
from reviewapp.reports import explorer
from reviewapp.web.pages import project_page
from reviewapp.workflows.grading import start_run

_REDO = {"start": "", "errors": pending.Redo.ERRORS, "outdated": pending.Redo.OUTDATED}


class BudgetForm(forms.Form):
    cost = forms.FloatField(label="Stop at a cost of", required=False, min_value=0)
    tokens = forms.IntegerField(label="Stop at this many tokens", required=False, min_value=0)


def _status(project: Project) -> dict[str, Any]:
    """`state` changes when the rest of the page would."""
    run, unchecked = runs.open_run(project), pending.rows(project, pending.Stage.CHECKS).count()
    latest = project.runs.order_by("id").values_list("id", "state").last() or ()
    state = "-".join(map(str, (*latest, bool(unchecked))))
    return {"run": run, "unchecked": unchecked, "total": runs.size(project, run) if run else 0, "state": state}


@require_GET
def progress(request: HttpRequest, project: str) -> HttpResponse:
    lead = access_project(request.user, project, Action.GRADE)
    status = _status(lead.project)
    if status["state"] != request.GET.get("state"):
        return HttpResponseClientRefresh()
    return project_page(request, lead, "grading.html#progress", status)


@require_http_methods(["GET", "POST"])
def grading(request: HttpRequest, project: str) -> HttpResponse:
    lead = access_project(request.user, project, Action.GRADE)
    form = BudgetForm(request.POST if request.method == "POST" else None)
    action = request.POST.get("action", "")
    if action == "cancel":
        runs.cancel(lead.project, lead)
        return redirect(request.path)
    if action in _REDO and form.is_valid():
        try:
            start_run(lead.project, Limit(**form.cleaned_data), _REDO[action], lead)
        except BadInput as error:
            messages.warning(request, f"Not started: {error}.")
        return redirect(request.path)
    return project_page(request, lead, "grading.html", _overview(lead) | {"form": form}, 400 if form.is_bound else 200)


def _overview(lead: Member) -> dict[str, Any]:
    project, status = lead.project, _status(lead.project)
    claims = graded_claims(project)
    judges = own_judges(claims)
    answered = latest_resolutions(judges)
    running = status["run"] is not None and status["run"].state == Run.State.RUNNING
    estimate = previews.estimate(project) if judges else None
    example = explorer.search(lead, {})[0][:1] if judges else []
    return status | {
        "running": running,
        "can_start": status["run"] is None or status["run"].state == Run.State.FAILED,
        "estimate": estimate if estimate and estimate.candidates else None,
        "example": example[0] if example else None,
        "errors": grades.errors(project).count(),
        "outdated": grades.outdated(project).count(),
        "warnings": previews.family_warnings(project),
        "graders": [
            (graded.claim, graded.decider, answered.get(graded.decider.id) if graded.decider else None)
            for graded in claims
        ],
        "has_judges": bool(judges),
        "priced": all(judge.price for judge in judges),
        "limit": str(runs.project_limit(project)),
        "spent": runs.project_spend(project),
        "past_runs": project.runs.exclude(ended_at=None).select_related("started_by").order_by("-id")[:15],
    }
