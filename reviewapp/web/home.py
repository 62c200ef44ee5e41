from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from reviewapp.projects.access import Action, may
from reviewapp.projects.models import Member, Project
from reviewapp.web.pages import permissions
from reviewapp.web.queues import queue_rows


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    members = Member.objects.filter(user=request.user.pk).select_related("project").order_by("project__name")
    projects = [
        {
            "member": member,
            "may": permissions(member),
            "queues": queue_rows(member) if may(member, Action.LABEL) else [],
        }
        for member in members
    ]
    return render(request, "home.html", {"projects": projects})


@login_not_required
@require_safe
def health(request: HttpRequest) -> HttpResponse:
    try:
        Project.objects.exists()
    except DatabaseError:
        return HttpResponse("the database is unreachable\n", content_type="text/plain", status=503)
    return HttpResponse("ok\n", content_type="text/plain")
