"""Tells a web request from the worker's jobs and from commands, which may wait for long."""

from collections.abc import Callable
from contextvars import ContextVar

from django.http import HttpRequest, HttpResponse

IN_A_REQUEST = ContextVar("in_a_request", default=False)

Handler = Callable[[HttpRequest], HttpResponse]


def mark_requests(get_response: Handler) -> Handler:
    def marked(request: HttpRequest) -> HttpResponse:
        token = IN_A_REQUEST.set(True)
        try:
            return get_response(request)
        finally:
            IN_A_REQUEST.reset(token)

    return marked
