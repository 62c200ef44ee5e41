"""The review page. Submitting stores the labels and returns the next item, in one round trip."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from reviewapp.core.answers import Answer
from reviewapp.core.errors import BadInput, Conflict, NotFound
from reviewapp.projects.access import Action, access_project
from reviewapp.projects.models import ClaimVersion, Member
from reviewapp.reviews import labels
from reviewapp.reviews.desk import blinded_candidate
from reviewapp.reviews.models import Lease, Queue
from reviewapp.reviews.queues import access_queue, outlook
from reviewapp.reviews.seats import next_lease
from reviewapp.web.choices import answer_choices, reason_choices
from reviewapp.web.pages import project_page


@require_http_methods(["GET", "POST"])
def review(request: HttpRequest, project: str, queue: str) -> HttpResponse:
    member = access_project(request.user, project, Action.LABEL)
    chosen = access_queue(member, queue)
    claims = list(chosen.claims.all())
    notice = ""
    if request.method == "POST":
        lease = labels.access_lease(request.user, request.POST.get("seat", ""))
        if lease.member_id != member.id:
            raise NotFound("you hold no such seat")
        # A standing queue may have been replaced since the item was shown, and the answers are to the old one.
        asked = claims if lease.queue_id == chosen.id else list(lease.queue.claims.all())
        given = {
            claim.key: {part: request.POST.get(f"{claim.key}.{part}", "") for part in Answer._fields} for claim in asked
        }
        try:
            notice = labels.submit(lease, labels.read_answers(asked, given)).notice
        except BadInput as error:
            return _desk(request, member, chosen, lease, _questions(asked, given, error.fields), status=422)
        except Conflict as error:
            notice = f"Nothing new was stored: {error}."
        if not _wants_fragment(request):
            messages.warning(request, notice)
            return redirect(request.path)
    return _desk(request, member, chosen, next_lease(chosen, member), _questions(claims, {}, {}), notice)


def _wants_fragment(request: Any) -> bool:
    return bool(request.htmx)


def _questions(claims: list[ClaimVersion], given: dict[str, Any], problems: dict[str, str]) -> list[dict[str, Any]]:
    return [
        {
            "claim": claim,
            "answers": answer_choices(claim),
            "reasons": reason_choices(claim),
            "given": given.get(claim.key, dict.fromkeys(Answer._fields, "")),
            "problem": problems.get(claim.key, ""),
        }
        for claim in claims
    ]


def _desk(
    request: HttpRequest,
    member: Member,
    queue: Queue,
    lease: Lease | None,
    questions: list[dict[str, Any]],
    notice: str = "",
    status: int = 200,
) -> HttpResponse:
    context: dict[str, Any] = {"queue_name": queue.name, "notice": notice}
    if lease:
        context |= {
            "seat": lease.public_id,
            "labelled": lease.labelled_before,
            "item": blinded_candidate(lease.seat.candidate_id),
            "questions": questions,
        }
    else:
        context["outlook"] = outlook(queue, member)
    return project_page(
        request, member, "review.html#desk" if _wants_fragment(request) else "review.html", context, status
    )
