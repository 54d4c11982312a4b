"""Teams, with their members and counts. Their text is for members alone."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest

from memories.admin.base import DomainAdmin, by_state, caller, names_of
from memories.admin.namespaces import NamespaceAdmin, count_of
from memories.curate import teams
from memories.models import Membership, Memory, Status, Team


class MembershipInline(admin.TabularInline):
    """Of a team that follows a group, only who moderates is chosen here."""

    model = Membership
    verbose_name = "member"
    autocomplete_fields = ("person",)
    fields = ("person", "email", "is_moderator")
    extra = 0

    def email(self, membership: Membership) -> str:
        return membership.person.email

    def get_queryset(self, request: HttpRequest) -> QuerySet[Membership]:
        return super().get_queryset(request).select_related("person", "team")

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        # So that an old tab saves only the rows that were changed in it.
        is_the_role = db_field.name == "is_moderator"
        return super().formfield_for_dbfield(
            db_field, request, show_hidden_initial=is_the_role, **kwargs
        )

    def get_readonly_fields(self, request: HttpRequest, obj: Team | None = None) -> Any:
        if _is_by_hand(obj):
            return ("email",)
        return ("person", "email")

    def has_add_permission(self, request: HttpRequest, obj: Team | None = None) -> bool:
        return _is_by_hand(obj)

    def has_delete_permission(self, request: HttpRequest, obj: Team | None = None) -> bool:
        return _is_by_hand(obj)


def _is_by_hand(team: Team | None) -> bool:
    return not (team and team.service_id)


class TeamForm(forms.ModelForm):
    class Meta:
        help_texts = {"external_id": "What programs call it. Blank: it is made from the name."}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if "name" in self.fields:
            self.fields["name"].required = True


@admin.register(Team)
class TeamAdmin(DomainAdmin):
    form = TeamForm
    inlines = (MembershipInline,)
    list_display = ("name", "service", "members", "moderators", "active", "waiting", "closed_at")
    list_filter = (("closed_at", by_state("Open", "Closed")), "service", "approval")
    list_select_related = ("service",)
    search_fields = ("name", "external_id")
    ordering = ("name",)
    actions = ("reopen_by_hand", "reopen", "wipe")

    wipe = NamespaceAdmin.wipe
    active = NamespaceAdmin.active

    def get_queryset(self, request: HttpRequest) -> QuerySet[Team]:
        # As on the team's own page. Someone who is switched off can decide nothing.
        present = Membership.objects.filter(person__is_active=True)
        return Team.objects.annotate(
            members=count_of(present, "team"),
            moderators=count_of(present.filter(teams.MODERATING), "team"),
            active=count_of(Memory.objects.filter(status=Status.ACTIVE)),
            waiting=count_of(Memory.objects.filter(status=Status.PENDING)),
            total=count_of(Memory.objects.all()),
        ).order_by(*self.ordering)

    def get_fields(self, request: HttpRequest, obj: Team | None = None) -> Any:
        fields = ["name", "external_id", "approval"]
        if obj:
            fields += ["service", "active", "waiting"]
        if obj and obj.closed_at:
            fields.append("closed_at")
        return fields

    def get_readonly_fields(self, request: HttpRequest, obj: Team | None = None) -> Any:
        if not obj:
            return ()
        fixed = ("external_id", "service", "active", "waiting", "closed_at")
        if obj.service_id:
            return ("name", *fixed)
        return fixed

    @admin.display(description="active members", ordering="members")
    def members(self, team: Any) -> int:
        return int(team.members)

    @admin.display(ordering="moderators")
    def moderators(self, team: Any) -> int:
        return int(team.moderators)

    @admin.display(description="waiting for approval", ordering="waiting")
    def waiting(self, team: Any) -> int:
        return int(team.waiting)

    def save_model(self, request: HttpRequest, obj: Team, form: Any, change: bool) -> None:
        if not change:
            obj.pk = teams.create(caller(request), obj.name, obj.external_id).pk
        elif "name" in form.changed_data:
            obj.save(update_fields=["name"])
        if "approval" in form.changed_data:
            teams.set_approval(caller(request), obj, wanted=obj.approval)
        obj.refresh_from_db()

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Counts: Django's own list would name everything in them."""
        memories = Memory.objects.filter(namespace__in=[team.pk for team in objs])
        counts = {"teams": len(objs), "memories, with their history": memories.count()}
        return [str(team) for team in objs], counts, set(), []

    def delete_model(self, request: HttpRequest, obj: Team) -> None:
        teams.delete(caller(request), obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Team]) -> None:
        for team in queryset:
            self.delete_model(request, team)

    @admin.action(description="Open selected closed teams, and keep their members by hand")
    def reopen_by_hand(self, request: HttpRequest, selected: QuerySet[Team]) -> None:
        self._reopen(request, selected, by_hand=True)

    @admin.action(description="Open selected closed teams, whose groups exist again")
    def reopen(self, request: HttpRequest, selected: QuerySet[Team]) -> None:
        self._reopen(request, selected, by_hand=False)

    def _reopen(self, request: HttpRequest, selected: QuerySet[Team], *, by_hand: bool) -> None:
        closed = list(selected.exclude(closed_at=None))
        for team in closed:
            teams.reopen(caller(request), team, by_hand=by_hand)
            self.log_change(request, team, "Opened again.")
        if closed:
            messages.success(request, f"Opened {names_of(closed, 'teams')}.")
        else:
            messages.warning(request, "None of these is closed.")
