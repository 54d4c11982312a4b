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
from django.utils.http import url_has_allowed_host_and_scheme
from django.views import View
from django_htmx.http import HttpResponseClientRedirect, replace_url
from django_htmx.middleware import HtmxDetails

from memories.access import Caller
from memories.errors import ForbiddenError, NotFoundError, RefusedError

if TYPE_CHECKING:
    from memoryhub.accounts.models import User

F = TypeVar("F", bound=forms.BaseForm)

PAGE_SIZE = 30
ZONE_COOKIE = "memoryhub_zone"


class Page(View):
    """For a signed-in person. An action is a POST that goes back to the page that it came from, with a message."""

    @property
    def person(self) -> "User":
        return cast("User", self.request.user)

    @cached_property
    def caller(self) -> Caller:
        return Caller(self.person)

    @cached_property
    def htmx(self) -> HtmxDetails:
        return HtmxDetails(self.request)

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not request.user.is_authenticated:
            return self._ask_to_sign_in()
        with timezone.override(self._zone()):
            try:
                response = super().dispatch(request, *args, **kwargs)
            except RefusedError as error:
                response = self._refuse(error)
        add_never_cache_headers(response)
        return response

    def show(self, template: str, context: dict[str, Any] | None = None, *, partial: str = "") -> HttpResponse:
        """Renders `template` or, when htmx asks for a part of the page, `partial`."""
        wants_part = partial and self.htmx and not self.htmx.boosted
        response = render(self.request, partial if wants_part else template, {"caller": self.caller, **(context or {})})
        if self.htmx.boosted:
            # An action in place is no step in the browser's history.
            replace_url(response, self.request.get_full_path() if self.request.method == "GET" else False)
        return response

    def done(self, message: str = "", *, to: str = "", undo: str = "") -> HttpResponse:
        """Goes to `to`, or back. `undo` is a URL that the message offers to POST to."""
        if message:
            messages.success(self.request, message, extra_tags=undo)
        return HttpResponseRedirect(to or self._previous())

    def came_from(self, path: str) -> bool:
        return urlsplit(self._previous()).path == path

    def valid(self, form: F) -> F:
        """For a form with nothing typed that could be lost: its first error becomes the page's message."""
        for name, errors in form.errors.items():
            raise RefusedError(f"{form[name].label}: {errors[0]}" if name in form.fields else errors[0])
        return form

    def paged(self, rows: QuerySet[Any], size: int = PAGE_SIZE) -> "paginator.Page[Any]":
        return paginator.Paginator(rows, size).get_page(self.request.GET.get("page"))

    def _refuse(self, error: RefusedError) -> HttpResponse:
        is_off_limits = isinstance(error, ForbiddenError | NotFoundError)
        if self.request.method == "POST" and (self.htmx or not is_off_limits):
            messages.error(self.request, str(error))
            return self.done()
        template = f"{error.status}.html" if is_off_limits else "400.html"
        return render(self.request, template, {"reason": error}, status=error.status)

    def _ask_to_sign_in(self) -> HttpResponseBase:
        is_visit = self.request.method == "GET" and not self.htmx
        response = redirect_to_login(self.request.get_full_path() if is_visit else self._previous())
        return HttpResponseClientRedirect(response.url) if self.htmx else response

    def _previous(self) -> str:
        url = self.request.headers.get("Referer", "")
        return url if url_has_allowed_host_and_scheme(url, self.request.get_host()) else "/"

    def _zone(self) -> ZoneInfo:
        """The browser's, which the pages' script reports."""
        with suppress(ZoneInfoNotFoundError, ValueError, OSError):
            return ZoneInfo(self.request.COOKIES.get(ZONE_COOKIE, ""))
        return timezone.get_default_timezone()
