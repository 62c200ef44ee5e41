"""The rubric, and what disputes have taught it."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_GET, require_POST

from reviewapp.core.errors import BadInput
from reviewapp.core.text import storable
from reviewapp.grading.graders import graded_claims
from reviewapp.projects import rubric
from reviewapp.projects.access import Action, access_project
from reviewapp.projects.models import ClaimVersion, Member
from reviewapp.reports.friction import friction
from reviewapp.reviews import follow_ups, lessons
from reviewapp.reviews.models import Lesson
from reviewapp.reviews.progress import describe_draw
from reviewapp.web.pages import project_page

_LESSON_NEWS = {
    (Lesson.Kind.EXAMPLE, True): "Reviewers now see it among the claim's examples.",
    (Lesson.Kind.EXAMPLE, False): "It is no longer an example.",
    (Lesson.Kind.GOLD, True): "It is now a gold item, for any queue that has a share of them.",
    (Lesson.Kind.GOLD, False): "It is no longer a gold item.",
}


@require_GET
def rubric_page(request: HttpRequest, project: str) -> HttpResponse:
    lead = access_project(request.user, project, Action.RULE)
    versions = list(lead.project.claims.all())
    cards = [
        _card(lead, graded.claim, [v for v in versions if v.key == graded.claim.key]) | {"checked": graded.checked}
        for graded in sorted(graded_claims(lead.project), key=lambda graded: graded.checked)
    ]
    return project_page(request, lead, "rubric.html", {"cards": cards})


def _card(lead: Member, claim: ClaimVersion, versions: list[ClaimVersion]) -> dict[str, Any]:
    others = sorted((version for version in versions if version != claim), key=lambda version: -version.number)
    card = {
        "claim": claim,
        "friction": friction(lead, claim),
        "anchors": lessons.anchors(lead, claim),
        "gold": claim.lessons.filter(kind=Lesson.Kind.GOLD, active=True).count(),
        "versions": [(v, rubric.differences(v, claim), v.given_labels.counted(lead.project).count()) for v in others],
    }
    if others:
        card["affected"] = len(follow_ups.affected(claim))
        card["affected_disputed"] = len(follow_ups.affected(claim, disputed_only=True))
        card["queues_behind"] = [queue.name for queue in follow_ups.queues_behind(claim)]
    return card


@require_POST
def change_claim(request: HttpRequest, project: str, claim: str) -> HttpResponse:
    lead, given = access_project(request.user, project, Action.RULE), request.POST
    found = rubric.find_claim(lead.project, claim)
    try:
        if "requeue" in given:
            queue = follow_ups.requeue(found, lead, disputed_only=given["requeue"] == "disputed")
            news = " ".join(describe_draw(queue)) if queue else f"Its queues now ask version {found.number}."
        elif "forget" in given:
            rubric.forget_reason(found, given["forget"], lead)
            news = "Reviewers are no longer offered that reason. Labels that gave it keep it."
        else:
            code = rubric.learn_reason(found, storable(given.get("reason", "")), lead)
            news = f"Reviewers can now give the reason {code}."
        messages.success(request, news)
    except BadInput as error:
        messages.warning(request, f"Nothing was changed: {error}.")
    return redirect("rubric", project)


@require_POST
def set_lesson(request: HttpRequest, project: str, ruling: int) -> HttpResponse:
    """The form has `add` or `remove`, with the kind of lesson."""
    lead = access_project(request.user, project, Action.RULE)
    found, active = lessons.access_ruling(lead, ruling), "add" in request.POST
    kind = request.POST.get("add" if active else "remove", "")
    try:
        lessons.set_lesson(lead, found.subject, found.claim, kind, active=active)
        messages.success(request, _LESSON_NEWS[Lesson.Kind(kind), active])
    except BadInput as error:
        messages.warning(request, f"Nothing was changed: {error}.")
    back = request.POST.get("back", "")
    return redirect(
        back
        if back.startswith("/") and url_has_allowed_host_and_scheme(back, None)
        else reverse("rubric", args=[project])
    )
