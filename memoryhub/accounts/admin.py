from typing import Any

from django.contrib import admin, messages
from django.contrib.auth.admin import GroupAdmin, UserAdmin
from django.contrib.auth.models import Group
from django.db import models
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.forms import CheckboxSelectMultiple
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.html import format_html_join
from django.utils.safestring import mark_safe

from memories.admin import llm
from memories.admin.base import CarefulAdmin, by_state, names_of
from memories.curate import erasure
from memories.models import Membership, Memory, Namespace
from memories.pages import submissions
from memoryhub.accounts import keys
from memoryhub.accounts.models import Identity, Key, Service, User, digest
from memoryhub.accounts.removal import delete_person

admin.site.unregister(Group)


@admin.register(Group)
class CarefulGroupAdmin(CarefulAdmin, GroupAdmin):
    pass


class IdentityInline(admin.TabularInline):
    """Deleting one parts the provider's person from this account, which keeps the memories."""

    model = Identity
    fields = readonly_fields = ("issuer", "email", "is_moderator", "signed_in_at")

    def has_add_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return False


@admin.register(User)
class PersonAdmin(CarefulAdmin, UserAdmin):
    list_display = (
        "__str__",
        "email",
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
    origin = ("service", "external_id", "is_agent", "last_login", "date_joined")
    readonly_fields = (*origin, "teams")
    fieldsets = (
        (None, {"fields": ("username", "password", "first_name", "last_name", "email")}),
        ("Rights", {"fields": ("is_active", "groups", "is_superuser", "teams")}),
        ("Origin", {"fields": origin}),
    )
    filter_horizontal = ()
    formfield_overrides = {models.ManyToManyField: {"widget": CheckboxSelectMultiple}}

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        claimed = Exists(Identity.objects.moderating().filter(person=OuterRef("pk")))
        people = super().get_queryset(request).annotate(moderates_by_claim=claimed)
        return people.select_related("service").prefetch_related("groups")

    def get_fieldsets(self, request: HttpRequest, obj: User | None = None) -> Any:
        fieldsets = super().get_fieldsets(request, obj)
        if obj and obj.switched_off_by_service:
            return (("Switched off", {"fields": ("switched_off_by_service",)}), *fieldsets)
        return fieldsets

    def get_inlines(self, request: HttpRequest, obj: User | None) -> Any:
        if obj and obj.identities.exists():
            return (IdentityInline,)
        return ()

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> Any:
        if obj == request.user:
            # The last admin must not be able to lock themselves out.
            return (*self.readonly_fields, "is_active", "is_superuser")
        return self.readonly_fields

    @admin.display(boolean=True)
    def moderator(self, person: Any) -> bool:
        by_hand = any(group.name == "Moderators" for group in person.groups.all())
        return by_hand or person.moderates_by_claim

    def teams(self, person: User) -> str:
        memberships = person.memberships.select_related("team__service").order_by("team__name")
        links = (
            (reverse("admin:memories_team_change", args=[row.team_id]), row.team, _about(row))
            for row in memberships
        )
        listed = format_html_join(mark_safe("<br>"), '<a href="{}">{}</a> ({})', links)
        return listed or self.get_empty_value_display()

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.is_staff = obj.is_superuser
        if "is_active" in form.changed_data:
            obj.switched_off_by_service = False
        obj.save()
        Namespace.objects.personal(obj.pk)
        if obj.is_superuser and "is_superuser" in form.changed_data:
            _warn_of_keys(request, obj)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Counts: Django's own list would name everything in their layers."""
        names = [person.full_label for person in objs]
        memories = Memory.objects.filter(namespace__owner__in=objs)
        counts = {"people": len(objs), "personal memories": memories.count()}
        suggested = erasure.unapproved(Memory.objects.filter(author__in=objs))
        if suggestions := suggested.count():
            counts["suggestions that were never approved"] = suggestions
        not_allowed = set()
        if request.user in objs:
            not_allowed.add("your own account")
        return names, counts, not_allowed, []

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        delete_person(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        for person in queryset:
            delete_person(person)


def _warn_of_keys(request: HttpRequest, new_admin: User) -> None:
    """Whoever signed them in, a service or a provider, could have made one."""
    count = Key.objects.usable().filter(user=new_admin).count()
    if count:
        messages.warning(
            request,
            f"{new_admin} has {count} personal key{pluralize(count)}, now with an admin's rights. "
            "Under Keys, revoke any that they did not make.",
        )


def _about(membership: Membership) -> str:
    notes = [str(membership.team.service or "kept by hand")]
    if membership.is_moderator:
        notes.append("moderator")
    if membership.team.closed_at:
        notes.append("closed")
    return ", ".join(notes)


@admin.register(Service)
class ServiceAdmin(admin.ModelAdmin):
    list_display = ("name", "head_count", "usable_keys", "emails_trusted", "created_at")
    search_fields = ("name",)
    ordering = ("name",)
    form = llm.EndpointForm
    fieldsets = (
        (None, {"fields": ("name",)}),
        ("Single sign-on", {"fields": ("emails_trusted",)}),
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

    list_display = ("__str__", "name", "service", "person", "created_at", "revoked_at")
    list_filter = (("revoked_at", by_state("In use", "Revoked")), "service")
    list_select_related = ("service", "user")
    search_fields = (
        "prefix",
        "name",
        "service__name",
        *(f"user__{field}" for field in PersonAdmin.search_fields),
    )
    actions = ("revoke",)

    @admin.display(ordering="user__first_name")
    def person(self, key: Key) -> str | None:
        if not key.user:
            return None
        return key.user.label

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
        response = TemplateResponse(request, "admin/new_key.html", context)
        the_list = reverse("admin:accounts_key_changelist")
        submissions.if_repeated(response, keys.ALREADY_MADE, to=the_list)
        return response

    @admin.action(description="Revoke selected keys")
    def revoke(self, request: HttpRequest, selected: Any) -> None:
        usable = list(selected.usable())
        for key in usable:
            self.log_change(request, key, "Revoked.")
        selected.revoke()
        if usable:
            messages.success(request, f"Revoked {names_of(usable, 'keys')}.")
        else:
            messages.warning(request, "These had already been revoked.")
