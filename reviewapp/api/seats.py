from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from reviewapp.api import shapes
from reviewapp.api.errors import body_of
from reviewapp.core.errors import BadInput
from reviewapp.projects.access import Action, access_project
from reviewapp.reviews import desk, flags, labels, leases
from reviewapp.reviews.questions import asked_in, by_claim, by_question, read_answers
from reviewapp.reviews.queues import access_queue
from reviewapp.reviews.verdicts import verdicts_for_reviewer

_STORED = {201: shapes.Stored, 200: shapes.Stored, "4XX": shapes.Error}


@extend_schema(request=None, responses={200: shapes.Seat, 204: None, "4XX": shapes.Error})
@api_view(["POST"])
def next_seat(request: Request, project: str, queue: str) -> Response:
    """The seat that you already hold, else a new one. 204 when nothing is free for you, or the queue is not open."""
    member = access_project(request.user, project, Action.LABEL)
    lease = leases.next_lease(access_queue(member, queue), member)
    return Response(desk.blinded_seat(lease)) if lease else Response(status=204)


def _store(request: Request, seat: str, store: Any) -> Response:
    lease = leases.access_lease(request.user, seat)
    shape = '{"labels": {CLAIM: {"value": ...}}}'
    if not isinstance(given := body_of(request, shape).get("labels"), dict):
        raise BadInput(f"send {shape}")
    questions = asked_in(lease)
    answers = read_answers(questions, by_question(questions, given))
    receipt = store(lease, answers)
    reply = {"repeat": receipt.repeat} | ({"notice": receipt.notice} if receipt.notice else {})
    if marked := desk.feedback(lease, questions, [answer.value for answer in answers]):
        reply["feedback"] = by_claim(questions, [entry and entry._asdict() for entry in marked])
    return Response(reply, status=200 if receipt.repeat else 201)


@extend_schema(request=shapes.Labels, responses=_STORED)
@api_view(["POST"])
def add_labels(request: Request, seat: str) -> Response:
    """Store one label for each claim. Sending the same again stores nothing more."""
    return _store(request, seat, labels.submit)


@extend_schema(request=shapes.Labels, responses=_STORED)
@api_view(["POST"])
def correct_labels(request: Request, seat: str) -> Response:
    """Replace your answers on a seat. After a reveal they are kept, but not counted."""
    return _store(request, seat, labels.correct)


@extend_schema(request=None, responses={204: None, "4XX": shapes.Error})
@api_view(["POST"])
def skip_seat(request: Request, seat: str) -> Response:
    """Give the seat up to others."""
    leases.skip(leases.access_lease(request.user, seat))
    return Response(status=204)


@extend_schema(request=shapes.NewFlag, responses=_STORED)
@api_view(["POST"])
def flag_seat(request: Request, seat: str) -> Response:
    """Tell the leads that something is wrong with the item."""
    lease = leases.access_lease(request.user, seat)
    stored = flags.raise_flag(lease, body_of(request, '{"note": ...}').get("note"))
    return Response({"repeat": not stored}, status=201 if stored else 200)


@extend_schema(request=None, responses={200: shapes.Verdicts, "4XX": shapes.Error})
@api_view(["POST"])
def reveal_verdicts(request: Request, seat: str) -> Response:
    """The graders' verdicts on an item that you have labelled. The reveal is recorded."""
    lease = leases.access_lease(request.user, seat)
    questions = asked_in(lease)
    found = verdicts_for_reviewer(lease, questions)
    grades = by_claim(questions, [[grade._asdict() for grade in grades] for grades in found.grades])
    return Response({"decision": found.decision and found.decision.automatic, "grades": grades})
