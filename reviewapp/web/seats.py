"""What a reviewer can do with an item, beside labelling it."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_GET, require_POST

from reviewapp.reviews import flags, labels, leases, lessons
from reviewapp.reviews.questions import asked_in
from reviewapp.reviews.verdicts import verdicts_for_reviewer
from reviewapp.web.pages import project_page


@require_POST
def skip(request: HttpRequest, project: str, seat: str) -> HttpResponse:
    """With a `flag`, it is flagged first."""
    lease = leases.access_lease(request.user, seat, project)
    if "flag" in request.POST:
        flags.raise_flag(lease, request.POST["flag"])
    if not lease.labelled:
        leases.skip(lease)
    return redirect("review", project, lease.queue.name)


@require_POST
def flag(request: HttpRequest, project: str, seat: str) -> HttpResponse:
    lease = leases.access_lease(request.user, seat, project)
    flags.raise_flag(lease, request.POST.get("flag"))
    return project_page(request, lease.member, "review.html#flagged", {})


@require_POST
def hold(request: HttpRequest, project: str, seat: str) -> HttpResponse:
    """The page calls this while someone is at work on a long item."""
    leases.hold(leases.access_lease(request.user, seat, project))
    return HttpResponse(status=204)


@require_GET
def guide(request: HttpRequest, project: str, seat: str) -> HttpResponse:
    lease = leases.access_lease(request.user, seat, project)
    claims = dict.fromkeys(question.claim for question in asked_in(lease))
    context = {"claims": [(claim, lessons.anchors(lease.member, claim)) for claim in claims]}
    return project_page(request, lease.member, "parts/guide.html", context)


@require_POST
def verdicts(request: HttpRequest, project: str, seat: str) -> HttpResponse:
    lease = leases.access_lease(request.user, seat, project)
    questions = asked_in(lease)
    found = verdicts_for_reviewer(lease, questions)
    context = {
        "decision": found.decision,
        "rows": zip(questions, labels.given_in([lease])[lease.pk], found.grades, strict=True),
        "mirrored": lease.sides_swapped,
    }
    return project_page(request, lease.member, "parts/verdicts.html", context)
