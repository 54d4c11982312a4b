"""The page for a request that Django refuses before any view sees it."""

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.template.loader import render_to_string

from memories import limits


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    # Without the request, which may not have got as far as having a user.
    return HttpResponseBadRequest(render_to_string("400.html", {"reason": _cause(exception)}))


def _cause(exception: Exception) -> str:
    if isinstance(exception, RequestDataTooBig):
        return f"That is too large. A form holds up to {limits.BODY_BYTES // limits.MIB} MiB."
    if isinstance(exception, TooManyFieldsSent):
        most = settings.DATA_UPLOAD_MAX_NUMBER_FIELDS
        return f"That is too many at once. A form holds up to {most:,} values."
    if isinstance(exception, TooManyFilesSent):
        most = settings.DATA_UPLOAD_MAX_NUMBER_FILES
        return f"That is too many files. Send up to {most:,} at once, or a zip of them."
    return ""
