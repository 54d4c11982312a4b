"""The page for a request that has raised an error."""

import sys

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views import defaults

from memories.errors import FULL_DISK, UnavailableError, is_full_disk


def server_error(request: HttpRequest) -> HttpResponse:
    if not is_full_disk(sys.exception()):
        return defaults.server_error(request)
    # Without the request, since its user may not be readable now.
    page = render_to_string("400.html", {"reason": FULL_DISK})
    return HttpResponse(page, status=UnavailableError.status)
