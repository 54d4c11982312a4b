"""Gives every error the one shape: {"error": {"code", "message", "fields"}}."""

import logging
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, SuspiciousOperation, TooManyFilesSent
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.defaults import page_not_found
from rest_framework import exceptions
from rest_framework.response import Response
from rest_framework.views import exception_handler

from memories import limits
from memories.errors import FULL_DISK, RefusedError, TooLargeError, UnavailableError, is_full_disk

logger = logging.getLogger(__name__)

PROBLEMS_IN_MESSAGE = 3


def handle(error: Exception, context: dict[str, Any]) -> Response:
    error = _in_our_terms(error)
    if isinstance(error, RefusedError):
        return Response(shape(error.code, str(error)), error.status)
    response = exception_handler(error, context)
    if not response:
        logger.error("A request to %s failed", type(context["view"]).__name__, exc_info=error)
        return Response(shape("fault", "MemoryHub hit a fault. The admin's log has more."), 500)
    if isinstance(error, exceptions.ValidationError):
        response.data = _invalid(dict(_by_field(error.detail)))
    else:
        detail = response.data["detail"]
        response.data = shape(detail.code, str(detail))
    return response


def shape(code: str, message: str, fields: dict[str, str] | None = None) -> dict[str, Any]:
    return {"error": {"code": code, "message": message, "fields": fields or {}}}


@csrf_exempt
def no_such_route(request: HttpRequest, rest: str) -> JsonResponse:
    body = shape("not_found", "There is no such route. Routes have no trailing slash.")
    return JsonResponse(body, status=404)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    """No route matches a path with a line break, not even the API's last."""
    if request.path_info.startswith(("/api/", "/openwebui/api/")):
        return no_such_route(request, "")
    return page_not_found(request, exception)


def _in_our_terms(error: Exception) -> Exception:
    """Django's and the database's errors as refusals. Any other is returned as it is."""
    if isinstance(error, RequestDataTooBig):
        return TooLargeError(f"A request holds up to {limits.BODY_BYTES // limits.MIB} MiB.")
    if isinstance(error, TooManyFilesSent):
        most = settings.DATA_UPLOAD_MAX_NUMBER_FILES
        return TooLargeError(f"A request holds up to {most} files. Send more in a zip.")
    if isinstance(error, SuspiciousOperation):
        return RefusedError("The request is malformed, or has too many fields.")
    if isinstance(error, OperationalError | InterfaceError):
        logger.warning("The database failed a request (%s)", type(error.__cause__).__name__)
        if is_full_disk(error):
            return UnavailableError(FULL_DISK)
        return UnavailableError("The database is not available. Try again shortly.")
    return error


def _invalid(problems: dict[str, str]) -> dict[str, Any]:
    """`problems` is by field. One that concerns the whole request has no name."""
    sentences = []
    for name, text in list(problems.items())[:PROBLEMS_IN_MESSAGE]:
        if name:
            sentences.append(f"{name}: {text}")
        else:
            sentences.append(text)
    fields = {name: text for name, text in problems.items() if name}
    return shape("invalid", " ".join(sentences), fields)


def _by_field(detail: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Flattens DRF's nested errors to pairs such as ("items.2.content", "It is required.")."""
    if isinstance(detail, str):
        yield path, detail
    elif isinstance(detail, dict):
        for key, inner in detail.items():
            if key == "non_field_errors":
                yield from _by_field(inner, path)
            else:
                yield from _by_field(inner, f"{path}.{key}".lstrip("."))
    elif detail and all(isinstance(item, str) for item in detail):
        yield path, " ".join(detail)
    else:
        yield from _by_field(dict(enumerate(detail)), path)
