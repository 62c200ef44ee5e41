from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from reviewapp.api import shapes
from reviewapp.api.errors import body_of
from reviewapp.projects.access import Action, access_project
from reviewapp.projects.models import Member
from reviewapp.reviews import desk, disputes, follow_ups, reveals, rulings
from reviewapp.reviews.dockets import open_docket
from reviewapp.reviews.models import Dispute
from reviewapp.reviews.questions import question_about


def _described(lead: Member, dispute: Dispute, *, withheld: bool) -> dict[str, Any]:
    described = {
        "id": dispute.public_id,
        "claim": dispute.claim.key,
        "asked": desk.claim_as_asked(dispute.claim),
        "opened_at": dispute.opened_at,
        "open": dispute.open,
        "withheld": withheld,
    }
    if withheld:
        return described | {"item": None}
    shown = desk.show(lead.project, dispute.subject.sides, False, [question_about(dispute.claim, dispute.subject)])
    return described | {"item": shown.item} | ({"element": shown.elements[0]} if dispute.claim.each else {})


def _in_full(lead: Member, dispute: Dispute) -> Response:
    withheld = bool(disputes.withheld(lead, [dispute]))
    described = _described(lead, dispute, withheld=withheld)
    for entry in [] if withheld else open_docket(lead, dispute.subject.sides).entries:
        if entry.dispute == dispute:
            described["labels"] = [{"reviewer": o.reviewer, **o.answer._asdict()} for o in entry.opinions]
            described["ruling"] = entry.ruling and shapes.Ruling(entry.ruling).data
    return Response(described)


@extend_schema(parameters=[OpenApiParameter("cursor")], responses={200: shapes.DisputePage, "4XX": shapes.Error})
@api_view(["GET"])
def list_disputes(request: Request, project: str) -> Response:
    """The open disputes, by risk and then age, without their labels."""
    lead = access_project(request.user, project, Action.RULE)
    page, cursor = disputes.dispute_page(lead.project, request.query_params.get("cursor", ""))
    visible = disputes.listable(lead, page)
    results = [_described(lead, dispute, withheld=dispute not in visible) for dispute in page]
    return Response({"results": results, "next": cursor and request.build_absolute_uri(f"?cursor={cursor}")})


@extend_schema(request=None, responses={200: shapes.Dispute, 204: None, "4XX": shapes.Error})
@api_view(["POST"])
def next_dispute(request: Request, project: str) -> Response:
    """Lease the first dispute that you can rule on, with the others on its item. 204 when there is none."""
    lead = access_project(request.user, project, Action.RULE)
    dispute = disputes.take_next(lead)
    return _in_full(lead, dispute) if dispute else Response(status=204)


@extend_schema(operation_id="disputes_read", responses={200: shapes.Dispute, "4XX": shapes.Error})
@api_view(["GET"])
def read_dispute(request: Request, dispute: str) -> Response:
    """One dispute with its labels, unless it is withheld. Having seen them, you get no seat on its item."""
    return _in_full(*disputes.access_dispute(request.user, dispute))


@extend_schema(request=None, responses={200: shapes.Dispute, "4XX": shapes.Error})
@api_view(["POST"])
def reveal_dispute(request: Request, dispute: str) -> Response:
    """See a withheld dispute, and give up labelling its item blind."""
    lead, found = disputes.access_dispute(request.user, dispute)
    reveals.reveal(lead, found.subject.sides)
    return _in_full(lead, found)


@extend_schema(request=None, responses={204: None, "4XX": shapes.Error})
@api_view(["POST"])
def one_more_label(request: Request, dispute: str) -> Response:
    """Ask one more reviewer for a blind label."""
    follow_ups.ask_one_more(*disputes.access_dispute(request.user, dispute))
    return Response(status=204)


@extend_schema(request=shapes.NewRuling, responses={201: shapes.Stored, 200: shapes.Stored, "4XX": shapes.Error})
@api_view(["POST"])
def add_ruling(request: Request, dispute: str) -> Response:
    """Rule on a dispute. Sending the same again stores nothing more."""
    lead, found = disputes.access_dispute(request.user, dispute)
    given = body_of(request, '{"value": ..., "rationale": ...}')
    proposals = {(found.subject_id, found.claim_id): rulings.read_proposal(found.claim, given)}
    stored = rulings.rule(lead, found.subject.sides, proposals, supersede=given.get("supersede") is True)
    notice = {"notice": rulings.NOT_BLIND} if stored and not stored[0].blind else {}
    return Response({"repeat": not stored, **notice}, status=201 if stored else 200)
