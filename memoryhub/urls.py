from django.contrib import admin
from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from memories.agents import views as agents
from memories.api.errors import no_such_route, not_found
from memories.mcp.view import MCPView
from memoryhub.accounts import urls as accounts
from memoryhub.accounts.keyless import AgentAuthentication
from memoryhub.health import health
from memoryhub.metrics import MetricsView
from memoryhub.openwebui import urls as openwebui

api_routes = [
    path("", include("memories.api.urls")),
    path("", include(accounts.api_routes)),
    path("openwebui/", include(openwebui.plugin_routes)),
]

handler404 = not_found

urlpatterns = [
    path("api/v1/", include((api_routes, "api"))),
    path("api/schema", SpectacularAPIView.as_view(), name="schema"),
    path("api/docs", SpectacularSwaggerSplitView.as_view(), name="api-docs"),
    path("api/<path:rest>", no_such_route),
    path("health", health, name="health"),
    path("metrics", MetricsView.as_view(), name="metrics"),
    path("recall", agents.RecallView.as_view(authentication_classes=[AgentAuthentication])),
    path("retain", agents.RetainView.as_view(authentication_classes=[AgentAuthentication])),
    path("forget", agents.ForgetView.as_view(authentication_classes=[AgentAuthentication])),
    path("mcp", MCPView.as_view()),
    path("openwebui/", include(openwebui)),
    path("admin/", admin.site.urls),
    path("", include(accounts)),
    path("", include("memories.pages.urls")),
]

handler400 = "memories.pages.unreadable.bad_request"
handler500 = "memories.pages.faults.server_error"
