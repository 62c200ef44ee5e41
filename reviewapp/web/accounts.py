"""Signing in, beyond what Django's own views do."""

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_GET

from reviewapp.accounts.tokens import token_owner
from reviewapp.core.errors import NotFound


@login_not_required
@require_GET
def enter_demo(request: HttpRequest, secret: str) -> HttpResponse:
    user = token_owner(secret) if settings.DEMO else None
    if user is None:
        raise NotFound("this sign-in link is not valid")
    login(request, user)
    membership = user.memberships.select_related("project").order_by("id").first()
    return redirect("dashboard", membership.project.slug) if membership else redirect("home")
