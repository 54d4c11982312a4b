"""What the pages' views share."""

from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar, cast
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from django import forms
from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.core import paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import render
from django.utils import timezone
from django.utils.cache import add_never_cache_headers
from django.views import View
from django_htmx.http import HttpResponseClientRedirect, replace_url
from django_htmx.middleware import HtmxDetails

from memories.access import Caller
from memories.errors import ForbiddenError, NotFoundError, RefusedError
from memories.pages import submissions

if TYPE_CHECKING:
    from memoryhub.accounts.models import User

F = TypeVar("F", bound=forms.BaseForm)

PAGE_SIZE = 30
ZONE_COOKIE = "memoryhub_zone"
SIGNED_OUT = "You were signed out, so that was not done. Sign in, and try again."


class Page(View):
    """For a signed-in person.

    An action is a POST that goes back to the page that it came from, with a message.
    """

    # Unless it must first look at the request's size. It then applies `submissions.once` itself.
    may_read_the_body = True

    @property
    def person(self) -> "User":
        return cast("User", self.request.user)

    @cached_property
    def caller(self) -> Caller:
        return Caller(self.person)

    @cached_property
    def htmx(self) -> HtmxDetails:
        return HtmxDetails(self.request)

    @property
    def wants_part(self) -> bool:
        """Whether htmx asks for a part of the page, not for the whole of it."""
        return bool(self.htmx) and not self.htmx.boosted

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not request.user.is_authenticated:
            return self._ask_to_sign_in()
        handle = super().dispatch
        if self.may_read_the_body:
            handle = submissions.once(handle)
        with timezone.override(self._zone()):
            try:
                response = handle(request, *args, **kwargs)
            except RefusedError as error:
                response = self._refuse(error)
        add_never_cache_headers(response)
        return response

    def show(
        self, template: str, context: dict[str, Any] | None = None, *, partial: str = ""
    ) -> HttpResponse:
        """Renders `template` or, when htmx asks for a part of the page, `partial`."""
        if partial and self.wants_part:
            template = partial
        response = render(self.request, template, {"caller": self.caller, **(context or {})})
        if not self.htmx.boosted:
            return response
        # An action in place is no step in the browser's history.
        if self.request.method == "GET":
            return replace_url(response, self.request.get_full_path())
        return replace_url(response, False)

    def done(self, message: str = "", *, to: str = "", undo: str = "") -> HttpResponse:
        """Goes to `to`, or back. `undo` is a URL that the message offers to POST to.

        `telling.py` has the means to name what was acted on, and to give the undo its fields.
        """
        if message:
            messages.success(self.request, message, extra_tags=undo)
        return HttpResponseRedirect(to or self._previous())

    def came_from(self, path: str) -> bool:
        return urlsplit(self._previous()).path == path

    def valid(self, form: F) -> F:
        """For a form with nothing typed that could be lost: its first error becomes the message."""
        for name, errors in form.errors.items():
            if name in form.fields:
                raise RefusedError(f"{form[name].label}: {errors[0]}")
            raise RefusedError(errors[0])
        return form

    def paged(
        self, rows: QuerySet[Any] | list[Any], size: int = PAGE_SIZE
    ) -> "paginator.Page[Any]":
        return paginator.Paginator(rows, size).get_page(self.request.GET.get("page"))

    def _refuse(self, error: RefusedError) -> HttpResponse:
        is_off_limits = isinstance(error, ForbiddenError | NotFoundError)
        if self.request.method == "POST" and (self.htmx or not is_off_limits):
            messages.error(self.request, _as_told(error))
            return self.done()
        template = "400.html"
        if is_off_limits:
            template = f"{error.status}.html"
        return render(self.request, template, {"reason": error}, status=error.status)

    def _ask_to_sign_in(self) -> HttpResponseBase:
        if self.request.method == "POST":
            messages.error(self.request, SIGNED_OUT)
        if self.htmx:
            return HttpResponseClientRedirect(redirect_to_login(self._previous()).url)
        if self.request.method == "GET":
            return redirect_to_login(self.request.get_full_path())
        return redirect_to_login(self._previous())

    def _previous(self) -> str:
        return submissions.previous_page(self.request)

    def _zone(self) -> ZoneInfo:
        """The browser's, which the pages' script reports."""
        with suppress(ZoneInfoNotFoundError, ValueError, OSError):
            return ZoneInfo(self.request.COOKIES.get(ZONE_COOKIE, ""))
        return timezone.get_default_timezone()


def _as_told(error: RefusedError) -> str:
    """A page offers only what was there when it was drawn."""
    if isinstance(error, NotFoundError):
        return f"{error} It may have been removed since you opened this page."
    return str(error)
