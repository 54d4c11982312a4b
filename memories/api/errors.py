"""Gives every error the one shape: {"error": {"code", "message", "fields"}}."""

import logging
from collections.abc import Iterator
from typing import Any

from django.core.exceptions import RequestDataTooBig, SuspiciousOperation
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions
from rest_framework.response import Response
from rest_framework.views import exception_handler

from memories import limits
from memories.errors import RefusedError, TooLargeError, UnavailableError

logger = logging.getLogger(__name__)


def handle(error: Exception, context: dict[str, Any]) -> Response:
    if isinstance(error, RequestDataTooBig):
        error = TooLargeError(f"A request holds up to {limits.BODY_BYTES // limits.MIB} MiB.")
    elif isinstance(error, SuspiciousOperation):
        error = RefusedError("The request is malformed, or has too many fields.")
    elif isinstance(error, OperationalError | InterfaceError):
        logger.warning("The database failed a request (%s)", type(error.__cause__).__name__)
        error = UnavailableError("The database is not available. Try again shortly.")
    if isinstance(error, RefusedError):
        return Response(shape(error.code, str(error)), error.status)
    if not (response := exception_handler(error, context)):
        logger.error("A request to %s failed", type(context["view"]).__name__, exc_info=error)
        return Response(shape("fault", "MemoryHub hit a fault. The admin's log has more."), 500)
    if isinstance(error, exceptions.ValidationError):
        fields = dict(_by_field(error.detail))
        message = " ".join(f"{name}: {text}" if name else text for name, text in list(fields.items())[:3])
        response.data = shape("invalid", message, {name: text for name, text in fields.items() if name})
    else:
        response.data = shape(response.data["detail"].code, str(response.data["detail"]))
    return response


def shape(code: str, message: str, fields: dict[str, str] | None = None) -> dict[str, Any]:
    return {"error": {"code": code, "message": message, "fields": fields or {}}}


@csrf_exempt
def no_such_route(request: HttpRequest, rest: str) -> JsonResponse:
    return JsonResponse(shape("not_found", "There is no such route. Routes have no trailing slash."), status=404)


def _by_field(detail: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Flattens DRF's nested errors to pairs such as ("items.2.content", "This field is required.")."""
    if isinstance(detail, list) and detail and all(isinstance(item, str) for item in detail):
        yield path, " ".join(detail)
    elif isinstance(detail, str):
        yield path, detail
    else:
        for key, inner in detail.items() if isinstance(detail, dict) else enumerate(detail):
            yield from _by_field(inner, path if key == "non_field_errors" else f"{path}.{key}".lstrip("."))
