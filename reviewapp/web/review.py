"""The review page. Submitting stores the labels and returns the next item, in one round trip."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods, require_POST

from reviewapp.core.answers import Answer
from reviewapp.core.errors import BadInput, Conflict, Forbidden, NotFound
from reviewapp.projects.access import Action, access_project
from reviewapp.projects.models import Member
from reviewapp.reviews import desk, labels, leases, practice
from reviewapp.reviews.models import Lease, Queue
from reviewapp.reviews.progress import outlook
from reviewapp.reviews.questions import asked_in, read_answers
from reviewapp.reviews.queues import access_queue
from reviewapp.web.choices import question_rows
from reviewapp.web.pages import project_page, wants_fragment

_PASSED_ON = "This item has passed to someone else. Your label will be kept, and counts only if a seat is free."


@require_http_methods(["GET", "POST"])
def review(request: HttpRequest, project: str, queue: str) -> HttpResponse:
    """`?seat=` asks for one of their own items again: to finish a draft, or to correct it."""
    if request.method == "POST":
        return _store(request, leases.access_lease(request.user, request.POST.get("seat", ""), project), queue)
    member = access_project(request.user, project, Action.LABEL)
    chosen = access_queue(member, queue)
    if "seat" not in request.GET:
        return _next(request, member, chosen, {})
    lease = leases.access_lease(request.user, request.GET["seat"], project)
    notice = "" if lease.labelled or lease.skip or leases.hold(lease) else _PASSED_ON
    return _item(request, member, lease, {"notice": notice})


@require_POST
def recall(request: HttpRequest, project: str, queue: str) -> HttpResponse:
    member = access_project(request.user, project, Action.LABEL)
    leases.recall_skipped(access_queue(member, queue), member)
    return redirect("review", project, queue)


def _store(request: HttpRequest, lease: Lease, queue_name: str) -> HttpResponse:
    """Answers are kept even if their queue has been paused, closed or replaced since the item was shown."""
    member, questions, correcting = lease.member, asked_in(lease), "correcting" in request.POST
    given = {q.name: {part: request.POST.get(f"{q.name}.{part}", "") for part in Answer._fields} for q in questions}
    try:
        receipt = (labels.correct if correcting else labels.submit)(lease, read_answers(questions, given))
        notice = receipt.notice
    except BadInput as error:
        return _item(request, member, lease, {}, given, error.fields)
    except Conflict as error:
        problem = {"notice": f"Nothing new was stored: {error}."}
        return _item(request, member, lease, problem, given if not labels.why_final(lease) else None)
    training = lease.queue.purpose == Queue.Purpose.TRAINING
    if not wants_fragment(request):
        messages.warning(request, notice)
        return redirect(request.path + (f"?seat={lease.public_id}" if training else ""))
    news = {"notice": notice, "stored": lease.public_id, "corrected": correcting}
    if training:
        return _item(request, member, lease, news)
    try:
        same = lease.queue.name == queue_name and lease.queue.admits(member)
        queue = lease.queue if same else access_queue(member, queue_name)
    except (Forbidden, NotFound) as error:
        return _page(request, member, lease.queue, news | {"shut_out": str(error)})
    return _next(request, member, queue, news)


def _next(request: HttpRequest, member: Member, queue: Queue, news: dict[str, Any]) -> HttpResponse:
    if lease := leases.next_lease(queue, member):
        return _item(request, member, lease, news)
    last = leases.last_lease(queue, member)
    context = {
        "outlook": outlook(queue, member),
        "labelled": leases.labelled_so_far(last),
        "previous": leases.last_labelled(last),
        "result": practice.result(queue, member) if queue.practice else None,
    }
    return _page(request, member, queue, news | context)


def _item(
    request: HttpRequest,
    member: Member,
    lease: Lease,
    news: dict[str, Any],
    given: dict[str, dict[str, str]] | None = None,
    problems: dict[str, str] | None = None,
) -> HttpResponse:
    questions, feedback = asked_in(lease), None
    if lease.labelled and given is None:
        answers = labels.given_in([lease])[lease.pk]
        given = {question.name: answer._asdict() for question, answer in zip(questions, answers, strict=True)}
        feedback = desk.feedback(lease, questions, [answer.value for answer in answers])
    shown = desk.show(member.project, lease.sides, lease.sides_swapped, questions)
    context = {
        "seat": lease.public_id,
        "draft": lease.public_id + lease.answers_digest[:8],
        "labelled": lease.labelled_before,
        "previous": lease.previous,
        "answered": lease.labelled,
        "final": labels.why_final(lease) if lease.labelled else "",
        "item": shown.item,
        "questions": question_rows(questions, shown.elements, given or {}, problems or {}, feedback),
    }
    return _page(request, member, lease.queue, news | context, 422 if problems else 200)


def _page(
    request: HttpRequest, member: Member, queue: Queue, context: dict[str, Any], status: int = 200
) -> HttpResponse:
    """The template gets no more of the queue than a reviewer may know."""
    public = {"name": queue.name, "state": queue.state, "practice": queue.purpose if queue.practice else ""}
    template = "review.html#desk" if wants_fragment(request) else "review.html"
    return project_page(request, member, template, context | {"queue": public | {"grants": queue.grants}}, status)
