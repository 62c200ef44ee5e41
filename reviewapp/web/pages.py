"""What every page of a project shares."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from reviewapp.projects.access import Action, may
from reviewapp.projects.models import Member


def permissions(member: Member) -> dict[str, bool]:
    return {action.name.lower(): may(member, action) for action in Action}


def project_page(
    request: HttpRequest, member: Member, template: str, context: dict[str, Any], status: int = 200
) -> HttpResponse:
    shared = {"member": member, "project": member.project, "may": permissions(member), "demo": settings.DEMO}
    return render(request, template, shared | context, status=status)


def wants_fragment(request: Any) -> bool:
    return bool(request.htmx)


def page_number(request: HttpRequest) -> int:
    """From 0."""
    given = request.GET.get("page", "")[:6]
    return int(given) if given.isdecimal() else 0
