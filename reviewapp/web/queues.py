from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from reviewapp.core.errors import BadInput, Conflict
from reviewapp.projects.access import Action, access_project, require
from reviewapp.projects.models import Member
from reviewapp.reviews import queues
from reviewapp.reviews.models import Queue
from reviewapp.reviews.seats import admits, queues_of
from reviewapp.web.pages import project_page


class DrawForm(forms.Form):
    name = forms.CharField(max_length=64, help_text="Letters, digits, - and _. Reviewers see it.")
    purpose = forms.ChoiceField(
        choices=[
            (Queue.Purpose.CALIBRATION, "Calibration: any candidate"),
            (Queue.Purpose.AUDIT, "Audit: accepted ones"),
            (Queue.Purpose.ESCALATION, "Escalation: undecided ones"),
        ],
        help_text="Calibration measures the graders.",
    )
    size = forms.IntegerField(label="Items", required=False, min_value=1, initial=100, help_text="Leave empty for all.")
    overlap = forms.IntegerField(
        label="Labels per item",
        min_value=1,
        max_value=queues.MAX_OVERLAP,
        initial=queues.DEFAULT_OVERLAP,
        help_text="Each from a different person.",
    )


def queue_rows(member: Member) -> list[dict[str, Any]]:
    listed = sorted(queues_of(member), key=lambda queue: queue.standing)
    progress = queues.progress(listed)
    return [
        {"queue": queue, "progress": progress[queue.id], "outlook": queues.outlook(queue, member)}
        for queue in listed
        if progress[queue.id].total
    ]


@require_http_methods(["GET", "POST"])
def queue_list(request: HttpRequest, project: str) -> HttpResponse:
    member = access_project(request.user, project, Action.LABEL)
    form = DrawForm(request.POST if request.method == "POST" else None)
    if form.is_bound:
        require(member, Action.DRAW)
    if form.is_valid():
        try:
            queue = queues.draw_queue(member.project, **form.cleaned_data, actor=member)
        except (BadInput, Conflict) as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, " ".join(queues.describe_draw(queue)))
            return redirect("queues", project)
    closed_to_me = [queue for queue in member.project.queues.filter(open=True) if not admits(queue, member)]
    context = {"rows": queue_rows(member), "form": form, "closed_to_me": closed_to_me}
    return project_page(request, member, "queues.html", context, status=400 if form.is_bound else 200)
