from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from reviewapp.api import shapes
from reviewapp.projects.access import Action, access_project
from reviewapp.reports import report as reports
from reviewapp.reports.misses import as_seen_by


@extend_schema(
    parameters=[OpenApiParameter(name) for name in reports.Request.OPTIONS],
    responses={200: OpenApiTypes.OBJECT, "4XX": shapes.Error},
)
@api_view(["GET"])
def read_report(request: Request, project: str) -> Response:
    """The same document as `reviewapp report --json`."""
    member = access_project(request.user, project, Action.READ_REPORT)
    wanted = reports.Request.read(member.project, dict(request.query_params.lists()))
    return Response(as_seen_by(member, reports.project_report(wanted)))
