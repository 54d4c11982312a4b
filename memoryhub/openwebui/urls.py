from django.http import Http404, HttpRequest, HttpResponse
from django.urls import include, path, re_path
from django.views.decorators.http import require_safe

from memories.api.errors import no_such_route
from memoryhub.openwebui import api, compatible
from memoryhub.openwebui.panel import api as panel
from memoryhub.openwebui.plugin import PLUGINS


@require_safe
def download(request: HttpRequest, name: str) -> HttpResponse:
    """A plugin, for pasting in by hand. It holds no key, so it needs no login."""
    for plugin in PLUGINS:
        if plugin.name == name:
            return HttpResponse(plugin.source, content_type="text/plain; charset=utf-8")
    raise Http404


plugin_routes = [
    path("remember", api.RememberView.as_view()),
    path("chats", api.ChatsView.as_view()),
    path("chats/deleted", api.DeletedChatsView.as_view()),
    path("messages", api.MessagesView.as_view()),
    path("messages/changed", api.ChangedMessagesView.as_view()),
    path("directory", api.DirectoryView.as_view()),
    path("shares", api.SharesView.as_view()),
    path("briefings", panel.BriefingsView.as_view()),
    path("panel", panel.PanelView.as_view()),
    path("notices", panel.NoticesView.as_view()),
    path("people", api.PeopleView.as_view()),
    path("person", api.PersonView.as_view()),
]

memory_routes = [
    path("add", compatible.AddView.as_view()),
    path("query", compatible.QueryView.as_view()),
    path("search", compatible.SearchView.as_view()),
    path("reset", compatible.ResetView.as_view()),
    path("delete/user", compatible.DeleteAllView.as_view()),
    path("<uuid:memory_id>/update", compatible.UpdateView.as_view()),
    path("<uuid:memory_id>", compatible.DeleteView.as_view()),
]

urlpatterns = [
    path("plugins/<slug:name>.py", download, name="openwebui-plugin"),
    re_path(r"^api/v1/memories/?$", compatible.ListView.as_view()),
    path("api/v1/memories/", include(memory_routes)),
    path("api/<path:rest>", no_such_route),
]
