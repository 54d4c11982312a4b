from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from memories.admin.base import DomainAdmin, caller
from memories.admin.memories import excerpt
from memories.curate import editing
from memories.models import Link


@admin.register(Link)
class LinkAdmin(DomainAdmin):
    list_display = ("origin_text", "kind", "target_text", "namespace", "automatic", "created_at")
    list_filter = ("namespace__layer", "kind", "automatic")
    search_fields = ("origin__content", "target__content")
    autocomplete_fields = ("origin", "target")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Link]:
        visible = caller(request).memories()
        links = super().get_queryset(request).filter(origin__in=visible, target__in=visible)
        return links.select_related("origin", "target", "namespace__owner")

    def get_fields(self, request: HttpRequest, obj: Link | None = None) -> Any:
        if obj:
            return self.list_display
        return ("origin", "kind", "target")

    def has_change_permission(self, request: HttpRequest, obj: Link | None = None) -> bool:
        return False

    @admin.display(description="from")
    def origin_text(self, link: Link) -> str:
        return excerpt(link.origin)

    @admin.display(description="to")
    def target_text(self, link: Link) -> str:
        return excerpt(link.target)

    def save_model(self, request: HttpRequest, obj: Link, form: Any, change: bool) -> None:
        obj.pk = editing.link(caller(request), obj.origin_id, obj.target_id, obj.kind).pk

    def delete_model(self, request: HttpRequest, obj: Link) -> None:
        editing.unlink(caller(request), obj.pk)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Link]) -> None:
        for link in queryset:
            self.delete_model(request, link)
