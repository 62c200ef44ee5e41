from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from reviewapp.api import shapes
from reviewapp.core.errors import BadInput
from reviewapp.projects.access import Action, access_project
from reviewapp.reviews import labels
from reviewapp.reviews.desk import blinded_seat
from reviewapp.reviews.queues import access_queue
from reviewapp.reviews.seats import next_lease


@extend_schema(request=None, responses={200: shapes.Seat, 204: None, "4XX": shapes.Error})
@api_view(["POST"])
def next_seat(request: Request, project: str, queue: str) -> Response:
    """The seat that you already hold, else a new one. 204 when nothing is free for you."""
    member = access_project(request.user, project, Action.LABEL)
    chosen = access_queue(member, queue)
    lease = next_lease(chosen, member)
    return Response(blinded_seat(lease, list(chosen.claims.all()))) if lease else Response(status=204)


@extend_schema(request=shapes.Labels, responses={201: shapes.Stored, 200: shapes.Stored, "4XX": shapes.Error})
@api_view(["POST"])
def add_labels(request: Request, seat: str) -> Response:
    """Store one label for each claim. Sending the same again stores nothing more."""
    lease = labels.access_lease(request.user, seat)
    given = request.data.get("labels") if isinstance(request.data, dict) else None
    if not isinstance(given, dict):
        raise BadInput('send {"labels": {CLAIM: {"value": ...}}}')
    receipt = labels.submit(lease, labels.read_answers(list(lease.queue.claims.all()), given))
    notice = {"notice": receipt.notice} if receipt.notice else {}
    return Response({"repeat": receipt.repeat, **notice}, status=200 if receipt.repeat else 201)
