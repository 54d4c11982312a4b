from typing import Any

from django.contrib import admin, messages
from django.contrib.auth.admin import GroupAdmin, UserAdmin
from django.contrib.auth.models import Group
from django.db import models
from django.db.models import Count, Q, QuerySet
from django.forms import CheckboxSelectMultiple
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize
from django.template.response import TemplateResponse

from memories.admin import llm
from memories.admin.base import CarefulAdmin
from memories.models import Memory, Namespace
from memoryhub.accounts.models import Key, Service, User, digest
from memoryhub.accounts.removal import delete_person

admin.site.unregister(Group)


@admin.register(Group)
class CarefulGroupAdmin(CarefulAdmin, GroupAdmin):
    pass


@admin.register(User)
class PersonAdmin(CarefulAdmin, UserAdmin):
    list_display = (
        "__str__",
        "service",
        "is_agent",
        "moderator",
        "is_superuser",
        "is_active",
        "last_login",
    )
    list_filter = ("is_agent", "service", "groups", "is_superuser", "is_active")
    search_fields = ("username", "first_name", "last_name", "email", "external_id")
    ordering = ("first_name", "external_id", "username")
    # Another service or id would hand this person's memories to someone else.
    readonly_fields = ("service", "external_id", "is_agent", "last_login", "date_joined")
    fieldsets = (
        (None, {"fields": ("username", "password", "first_name", "last_name", "email")}),
        ("Rights", {"fields": ("is_active", "groups", "is_superuser")}),
        ("Origin", {"fields": readonly_fields}),
    )
    filter_horizontal = ()
    formfield_overrides = {models.ManyToManyField: {"widget": CheckboxSelectMultiple}}

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).select_related("service").prefetch_related("groups")

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> Any:
        if obj == request.user:
            # The last admin must not be able to lock themselves out.
            return (*self.readonly_fields, "is_active", "is_superuser")
        return self.readonly_fields

    @admin.display(boolean=True)
    def moderator(self, person: User) -> bool:
        return any(group.name == "Moderators" for group in person.groups.all())

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.is_staff = obj.is_superuser
        if "is_active" in form.changed_data:
            obj.switched_off_by_service = False
        obj.save()
        Namespace.objects.personal(obj.pk)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Counts: Django's own list would name everything in their layers."""
        names = [str(person) for person in objs]
        memories = Memory.objects.filter(namespace__owner__in=objs)
        counts = {"people": len(objs), "personal memories": memories.count()}
        not_allowed = set()
        if request.user in objs:
            not_allowed.add("your own account")
        return names, counts, not_allowed, []

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        delete_person(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        for person in queryset:
            delete_person(person)


@admin.register(Service)
class ServiceAdmin(admin.ModelAdmin):
    list_display = ("name", "head_count", "usable_keys", "created_at")
    search_fields = ("name",)
    ordering = ("name",)
    form = llm.EndpointForm
    fieldsets = (
        (None, {"fields": ("name",)}),
        (
            "The LLM that it lends",
            {
                "fields": llm.FIELDS,
                "description": "Reads this service's chats while the site has no LLM of its own. "
                "The connect command fills this in. A blank model means each chat's own.",
            },
        ),
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet[Service]:
        usable = Count("keys", filter=Q(keys__revoked_at=None), distinct=True)
        people = Count("people", distinct=True)
        return super().get_queryset(request).annotate(head_count=people, usable_keys=usable)

    def save_model(self, request: HttpRequest, obj: Service, form: Any, change: bool) -> None:
        obj.save()
        form.save_endpoint()

    @admin.display(description="people and agents", ordering="head_count")
    def head_count(self, service: Any) -> int:
        return int(service.head_count)

    @admin.display(ordering="usable_keys")
    def usable_keys(self, service: Any) -> int:
        return int(service.usable_keys)


@admin.register(Key)
class KeyAdmin(CarefulAdmin):
    """Issues only services' keys. A personal one reads its owner's memories, so they make it."""

    list_display = ("__str__", "name", "service", "user", "created_at", "revoked_at")
    list_filter = (("revoked_at", admin.EmptyFieldListFilter), "service")
    list_select_related = ("service", "user")
    search_fields = ("prefix", "name", "service__name", "user__username", "user__external_id")
    actions = ("revoke",)

    def get_fields(self, request: HttpRequest, obj: Key | None = None) -> Any:
        if not obj:
            return ("service", "name")
        return ("name", *self.get_readonly_fields(request, obj))

    def get_readonly_fields(self, request: HttpRequest, obj: Key | None = None) -> Any:
        if not obj:
            return ()
        return ("service", "user", "created_at", "revoked_at")

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        return super().formfield_for_foreignkey(db_field, request, required=True, **kwargs)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if change:
            obj.save(update_fields=["name"])
        else:
            obj.secret = Key.objects.issue(obj.service, obj.name)
            obj.pk = Key.objects.get(digest=digest(obj.secret)).pk
            obj.refresh_from_db()

    def response_add(
        self, request: HttpRequest, obj: Any, post_url_continue: str | None = None
    ) -> HttpResponse:
        """On a page of its own: a message would leave the secret in a cookie."""
        context = self.admin_site.each_context(request)
        context |= {"title": f"New key for {obj.service}", "secret": obj.secret}
        return TemplateResponse(request, "admin/new_key.html", context)

    @admin.action(description="Revoke selected keys")
    def revoke(self, request: HttpRequest, selected: Any) -> None:
        for key in selected.usable():
            self.log_change(request, key, "Revoked.")
        count = selected.revoke()
        messages.success(request, f"Revoked {count} key{pluralize(count)}.")
