from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_GET, require_http_methods

from reviewapp.projects.access import Action, access_project
from reviewapp.reviews import desk, flags, reveals
from reviewapp.storage.paging import page_of
from reviewapp.web.disputes import list_page
from reviewapp.web.pages import page_number, project_page


@require_GET
def flag_list(request: HttpRequest, project: str) -> HttpResponse:
    """Without their notes, which may hold an opinion of the item."""
    lead = access_project(request.user, project, Action.RULE)
    return list_page(
        request, lead, "flags.html", {"page": page_of(flags.open_flags(lead.project), page_number(request))}
    )


@require_http_methods(["GET", "POST"])
def flag_page(request: HttpRequest, project: str, flag: str) -> HttpResponse:
    """Posting without a `reply` is the choice to read a note that was withheld."""
    lead = access_project(request.user, project, Action.RULE)
    found, withheld = flags.access_flag(lead, flag)
    lease = found.lease
    if "reply" in request.POST:
        flags.close_flag(lead, found, request.POST["reply"], withdraw="withdraw" in request.POST)
        messages.success(request, "The flag is closed.")
        return redirect("flags", project)
    if lease.member_id != lead.id and (request.method == "POST" or not withheld):
        reveals.reveal(lead, lease.sides)
    if request.method == "POST":
        return redirect(request.path)
    item = None if withheld else desk.show(lead.project, lease.sides, lease.sides_swapped).item
    return project_page(request, lead, "flag.html", {"flag": found, "item": item})
