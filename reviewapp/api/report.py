from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from reviewapp.api import shapes
from reviewapp.core.errors import BadInput
from reviewapp.projects.access import Action, access_project
from reviewapp.reports.report import project_report
from reviewapp.reports.scope import Scope


@extend_schema(responses={200: OpenApiTypes.OBJECT, "4XX": shapes.Error})
@api_view(["GET"])
def read_report(request: Request, project: str) -> Response:
    """The same document as `reviewapp report --json`."""
    member = access_project(request.user, project, Action.READ_REPORT)
    if request.query_params:
        raise BadInput("this call takes no parameters; `reviewapp report` can narrow a report")
    return Response(project_report(Scope(member.project)))
