"""The public layer and each team have the same pages."""

from functools import cached_property
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase

from memories.models import Namespace
from memories.models.namespace import team_key
from memories.pages.base import Page
from memories.templatetags.pages import url_of


class LayerPage(Page):
    """About the team in its path, or the layer of the entry there, or else the public layer."""

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        kwargs.pop("team_id", None)  # `self.kwargs` keeps it.
        return super().dispatch(request, *args, **kwargs)

    @cached_property
    def layer(self) -> Namespace:
        if "team_id" in self.kwargs:
            return self.caller.namespace(team_key(self.kwargs["team_id"]))
        if "memory_id" in self.kwargs:
            return self.caller.shared_layer(memories=self.kwargs["memory_id"])
        if "review_id" in self.kwargs:
            return self.caller.shared_layer(reviews=self.kwargs["review_id"])
        return self.caller.public

    def url(self, page: str) -> str:
        return url_of(self.layer, page)

    def show(
        self, template: str, context: dict[str, Any] | None = None, *, partial: str = ""
    ) -> HttpResponse:
        frame: dict[str, Any] = {"layer": self.layer}
        if self.layer.is_team:
            frame["section"] = self.url("entries")
        return super().show(template, frame | (context or {}), partial=partial)
