from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from reviewapp.api import shapes
from reviewapp.core.errors import BadInput
from reviewapp.projects.access import Action, access_project
from reviewapp.reviews import disputes, reveals
from reviewapp.reviews.desk import claim_as_asked


def _described(brief: disputes.Brief) -> dict[str, Any]:
    dispute = brief.dispute
    return {
        "id": dispute.public_id,
        "claim": dispute.claim.key,
        "asked": claim_as_asked(dispute.claim),
        "opened_at": dispute.opened_at,
        "withheld": brief.item is None,
        "item": brief.item,
    } | ({"labels": brief.labels} if brief.labels else {})


@extend_schema(parameters=[OpenApiParameter("cursor")], responses={200: shapes.DisputePage, "4XX": shapes.Error})
@api_view(["GET"])
def list_disputes(request: Request, project: str) -> Response:
    """The open disputes, oldest first, without their labels."""
    lead = access_project(request.user, project, Action.RULE)
    page, cursor = disputes.dispute_page(lead.project, request.query_params.get("cursor", ""))
    results = [_described(brief) for brief in disputes.briefs(lead, page, with_labels=False)]
    return Response({"results": results, "next": cursor and request.build_absolute_uri(f"?cursor={cursor}")})


@extend_schema(operation_id="disputes_read", responses={200: shapes.Dispute, "4XX": shapes.Error})
@api_view(["GET"])
def read_dispute(request: Request, dispute: str) -> Response:
    """One dispute with its labels, unless it is withheld. Having seen them, you get no seat on its item."""
    lead, found = disputes.access_dispute(request.user, dispute)
    return Response(_described(disputes.briefs(lead, [found], with_labels=True)[0]))


@extend_schema(request=None, responses={200: shapes.Dispute, "4XX": shapes.Error})
@api_view(["POST"])
def reveal_dispute(request: Request, dispute: str) -> Response:
    """See a withheld dispute, and give up labelling its item blind."""
    lead, found = disputes.access_dispute(request.user, dispute)
    reveals.reveal(lead, [found.subject.candidate_id])
    return Response(_described(disputes.briefs(lead, [found], with_labels=True)[0]))


@extend_schema(request=shapes.NewRuling, responses={201: shapes.Stored, 200: shapes.Stored, "4XX": shapes.Error})
@api_view(["POST"])
def add_ruling(request: Request, dispute: str) -> Response:
    """Rule on a dispute. Sending the same again stores nothing more."""
    lead, found = disputes.access_dispute(request.user, dispute)
    if not isinstance(request.data, dict):
        raise BadInput('send {"value": ..., "rationale": ...}')
    stored = disputes.rule(lead, found, request.data)
    return Response({"repeat": not stored}, status=201 if stored else 200)
