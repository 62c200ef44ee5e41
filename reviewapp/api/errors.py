"""Every error is {"detail": "..."}, with "fields" when particular fields are at fault."""

from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import exception_handler

from reviewapp.core.errors import BadInput, Refusal


def error_reply(error: Exception, context: Any) -> Response | None:
    if isinstance(error, RequestDataTooBig):
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        return Response({"detail": f"a request may have {limit:,} bytes; send the records in several"}, status=413)
    if isinstance(error, RecursionError):
        error = BadInput("the JSON is nested too deeply")
    if not isinstance(error, Refusal):
        return exception_handler(error, context)
    fields = {"fields": error.fields} if isinstance(error, BadInput) and error.fields else {}
    return Response({"detail": str(error), **fields}, status=error.status)


def body_of(request: Request, shape: str) -> dict[str, Any]:
    if not isinstance(request.data, dict):
        raise BadInput(f"send {shape}")
    return request.data


@login_not_required
@csrf_exempt
def no_such_call(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"detail": "there is no such call; addresses have no slash at the end"}, status=404)
