from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Func, IntegerField, OuterRef, Q, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize

from memories.admin.base import DomainAdmin, answers, caller, names_of
from memories.curate import forget, tuning
from memories.models import Memory, Namespace, Progress, Source, Status
from policies.models import PolicyProfile


def count_of(rows: QuerySet[Any], field: str = "namespace") -> Subquery:
    """Joins would multiply each other's rows."""
    count = Func("pk", function="count", output_field=IntegerField())
    return Subquery(rows.filter(**{field: OuterRef("pk")}).values(count=count))


class NamespaceForm(forms.ModelForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        choices = PolicyProfile.objects.filter(Q(copy_of=None) | Q(pk=self.instance.policy_id))
        self.fields["policy"] = forms.ModelChoiceField(
            choices.filter(layer=self.instance.layer),
            empty_label=None,
            help_text="Another one takes the place of the owner's own copy too.",
        )


class WipeForm(forms.Form):
    word = forms.RegexField(
        r"(?i)^wipe\Z",
        strip=True,
        label="Type “wipe” to confirm",
        help_text=(
            "This erases the memories with their history, sources and queued work. "
            "It can't be undone."
        ),
        error_messages={"invalid": "Type the word wipe."},
    )


@admin.register(Namespace)
class NamespaceAdmin(DomainAdmin):
    form = NamespaceForm
    list_display = ("namespace", "holder", "service_name", "active", "total", "failed", "policy")
    list_filter = ("layer", "owner__is_agent", "owner__service")
    search_fields = (
        "name",
        "owner__username",
        "owner__first_name",
        "owner__last_name",
        "owner__email",
        "owner__external_id",
    )
    readonly_fields = (
        "owner",
        "holder",
        "service_name",
        "active",
        "total",
        "failed",
        "capture",
        "recall",
        "created_at",
    )
    fields = ("policy", *readonly_fields)
    actions = ("wipe",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Namespace]:
        return tuning.namespaces(caller(request)).annotate(
            active=count_of(Memory.objects.filter(status=Status.ACTIVE)),
            total=count_of(Memory.objects.all()),
            failed=count_of(Source.objects.filter(status=Progress.FAILED)),
        )

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Namespace | None = None) -> bool:
        return False

    def namespace(self, namespace: Namespace) -> str:
        return namespace.label

    @admin.display(description="belongs to")
    def holder(self, namespace: Namespace) -> str:
        if namespace.is_public:
            return "Everyone"
        if namespace.is_team:
            return "A team"
        if namespace.owner and namespace.owner.is_agent:
            return "An agent"
        return "A person"

    @admin.display(description="service", ordering="owner__service__name")
    def service(self, namespace: Namespace) -> Any:
        if namespace.owner and namespace.owner.service:
            return namespace.owner.service
        return namespace.service or self.get_empty_value_display()

    service_name = service  # By the other name, the admin would show the model's field.

    @admin.display(description="active memories", ordering="active")
    def active(self, namespace: Any) -> int:
        return int(namespace.active)

    @admin.display(description="all memories", ordering="total")
    def total(self, namespace: Any) -> int:
        return int(namespace.total)

    @admin.display(description="failed turns", ordering="failed")
    def failed(self, namespace: Any) -> int:
        return int(namespace.failed)

    def save_model(self, request: HttpRequest, obj: Namespace, form: Any, change: bool) -> None:
        if form.has_changed():
            tuning.assign(caller(request), obj.policy_id, obj.pk)

    @admin.action(description="Wipe selected %(verbose_name_plural)s")
    def wipe(self, request: HttpRequest, selected: QuerySet[Any]) -> HttpResponse | None:
        form = WipeForm(answers(request, selected))
        if not form.is_valid():
            items = (
                f"{row.label}: {row.total:,} memor{pluralize(row.total, 'y,ies')}"
                for row in selected
            )
            return self.ask(
                request, f"Wipe these {self.opts.verbose_name_plural}?", items, form, selected
            )
        namespaces = list(selected)
        for namespace in namespaces:
            forget.wipe(caller(request), namespace)
            self.log_change(request, namespace, "Wiped.")
        labels = [namespace.label for namespace in namespaces]
        messages.success(request, f"Wiped the memories of {names_of(labels, 'namespaces')}.")
        return None
