from typing import Any

from django.contrib import admin, messages
from django.db.models import Count, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from memories.admin.base import DomainAdmin, caller
from memories.admin.namespaces import count_of
from memories.curate import tuning
from memories.models import Namespace
from policies.models import TUNED, PolicyProfile


@admin.register(PolicyProfile)
class PolicyProfileAdmin(DomainAdmin):
    list_display = ("name", "layer", "is_default", "tunable", "used_by", "preview")
    list_filter = ("layer", "tunable")
    search_fields = ("name",)
    actions = ("reset",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[PolicyProfile]:
        directly = Count("namespaces", distinct=True)
        by_own_copy = count_of(Namespace.objects.all(), "policy__copy_of")
        return tuning.shared(caller(request)).annotate(used_by=directly + by_own_copy)

    def get_fields(self, request: HttpRequest, obj: PolicyProfile | None = None) -> Any:
        if obj:
            return ("name", "layer", "preview", "tunable", *TUNED)
        return ("name", "layer")

    def get_readonly_fields(self, request: HttpRequest, obj: PolicyProfile | None = None) -> Any:
        if obj:
            return ("layer", "preview")
        return ()

    @admin.display(description="namespaces", ordering="used_by")
    def used_by(self, profile: Any) -> int:
        return int(profile.used_by)

    def preview(self, profile: PolicyProfile) -> str:
        page = reverse("policy", args=[profile.pk])
        return format_html('<a href="{}">Tune with a preview</a>', page)

    def save_model(self, request: HttpRequest, obj: PolicyProfile, form: Any, change: bool) -> None:
        if change:
            tuning.change(caller(request), obj.pk, **form.cleaned_data)
        else:
            obj.pk = tuning.create(caller(request), **form.cleaned_data).pk

    def delete_model(self, request: HttpRequest, obj: PolicyProfile) -> None:
        tuning.delete(caller(request), obj.pk)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[PolicyProfile]) -> None:
        for profile in queryset:
            self.delete_model(request, profile)

    @admin.action(description="Reset selected profiles to the defaults")
    def reset(self, request: HttpRequest, selected: QuerySet[PolicyProfile]) -> None:
        for profile in selected:
            tuning.reset(caller(request), profile.pk)
            messages.success(request, f"Reset “{profile}”. Its history can undo that.")
