from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from reviewapp.api import shapes
from reviewapp.core.errors import BadInput
from reviewapp.exchange.files import numbered_rows
from reviewapp.exchange.mapping import Mapping
from reviewapp.exchange.staging import Source
from reviewapp.projects.access import Action, access_project
from reviewapp.workflows.importing import run_import


@extend_schema(
    parameters=[OpenApiParameter("random_sample", bool, description="The labelled records were chosen at random.")],
    request={"application/json": {"type": "array", "items": {"type": "object"}}},
    responses={200: shapes.ImportCounts, "4XX": shapes.Error},
)
@api_view(["POST"])
def add_records(request: Request, project: str) -> Response:
    """Import a list of records: all of them, or none."""
    lead = access_project(request.user, project, Action.IMPORT)
    records = request.data
    if not isinstance(records, list):
        raise BadInput("send a JSON list of records")
    sources, declared = (
        [Source("the request", lambda: numbered_rows(records))],
        request.query_params.get("random_sample"),
    )
    receipt = run_import(project, sources, Mapping(), actor=lead, random_sample=declared == "true")
    return Response(receipt.counts | ({"notes": receipt.notes} if receipt.notes else {}))
