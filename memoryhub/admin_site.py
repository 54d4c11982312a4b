"""The admin's front: who gets in, and the overview."""

from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.contrib.admin.views.autocomplete import AutocompleteJsonView
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from memories.access import Caller
from memories.curate import llm_trial, overview
from memories.extraction import client, endpoints
from memories.extraction.findings import ExtractionError
from memories.extraction.llm import record
from memories.models import Endpoint, Memory
from memories.pages import submissions
from memoryhub.accounts.models import User
from memoryhub.openwebui import bridge


class Autocomplete(AutocompleteJsonView):
    def serialize_result(self, obj: Any, to_field_name: str) -> dict[str, str]:
        """A memory's own label has no text, but those that are found here may be read."""
        result = super().serialize_result(obj, to_field_name)
        if isinstance(obj, Memory):
            result["text"] = obj.content[:100]
        if isinstance(obj, User):
            result["text"] = obj.full_label
        return result


class Site(admin.AdminSite):
    site_header = site_title = "MemoryHub admin"
    index_title = "Overview"
    index_template = "admin/overview.html"
    enable_nav_sidebar = False

    def has_permission(self, request: Any) -> bool:
        return bool(super().has_permission(request) and request.user.is_superuser)

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        return super().admin_view(submissions.once(view), cacheable)

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """There is one place to sign in."""
        if self.has_permission(request):
            return redirect("admin:index")
        if request.user.is_authenticated:
            raise PermissionDenied("Only admins can do this.")
        return redirect_to_login(request.GET.get("next") or reverse("admin:index"))

    def get_urls(self) -> list[Any]:
        test_llm = self.admin_view(require_POST(self.test_llm))
        retry_failed = self.admin_view(require_POST(self.retry_failed))
        return [
            path("test-llm", test_llm, name="test-llm"),
            path("retry-failed", retry_failed, name="retry-failed"),
            path("open-webui", self.admin_view(self.open_webui), name="open-webui"),
            *super().get_urls(),
        ]

    def autocomplete_view(self, request: HttpRequest) -> Any:
        return Autocomplete.as_view(admin_site=self)(request)

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        """MemoryHub's own come first."""
        apps = super().get_app_list(request, app_label)
        ours = ("accounts", "memories", "policies")
        return sorted(apps, key=lambda app: app["app_label"] not in ours)

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        context = super().each_context(request)
        return context | {"admins_read_personal": settings.ADMINS_READ_PERSONAL}

    def index(self, request: Any, extra_context: Any = None) -> Any:
        context: dict[str, Any] = {
            "counts": overview.overview(Caller(request.user)),
            "lent": Endpoint.objects.exclude(service=None),
            "check_seconds": client.CHECK_SECONDS,
            "is_connected": bridge.connections().exists(),
            "doubted": llm_trial.doubted_models(),
        }
        try:
            if connection := endpoints.for_site():
                context["llm"] = connection
                context["verdict"] = record.of(connection).verdict
                context["on_trial"] = llm_trial.is_running(connection)
        except ExtractionError as error:
            context["llm_error"] = error
        return super().index(request, context)

    def open_webui(self, request: HttpRequest) -> HttpResponse:
        """The overview fetches this afterwards, so it never waits for Open WebUI."""
        return render(request, "admin/open_webui.html", {"problems": bridge.check_connections()})

    def test_llm(self, request: Any) -> HttpResponse:
        try:
            connection = endpoints.for_site()
            if connection:
                client.check(connection)
                llm_trial.start(Caller(request.user), connection)
                messages.success(request, f"The connection works: {connection.model} answered.")
            else:
                messages.warning(request, "The site has no LLM of its own to test.")
        except ExtractionError as error:
            messages.error(request, str(error))
        return redirect("admin:index")

    def retry_failed(self, request: Any) -> HttpResponse:
        count = overview.retry_failed(Caller(request.user))
        messages.success(request, f"Queued {count:,} turn{pluralize(count)} again.")
        return redirect("admin:index")
