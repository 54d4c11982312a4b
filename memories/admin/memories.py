from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize
from django.utils.html import format_html_join
from django.utils.text import Truncator

from memories import limits
from memories.admin.base import DomainAdmin, answers, caller
from memories.api.serializers import LOCAL_ONLY_HELP, SCOPE_HELP
from memories.curate import bulk, editing, forget, merge, moderation
from memories.errors import ConflictError, RefusedError
from memories.models import Memory, Outcome, Revision
from memories.pages.stale import KeepsOthersChanges
from memories.store import ancestry

WORDING = ("content", "title", "kind", "tags", "pinned", "expires_at")
FACTS = ("namespace", "status", "reason", "scope", "local_only", "at", "revisions")


def excerpt(memory: Memory | Revision) -> str:
    return Truncator(memory.content).chars(100)


class MemoryForm(KeepsOthersChanges, forms.ModelForm):
    taken_as_sent = ("opened_at_version",)

    kind = forms.CharField(
        max_length=limits.KIND_CHARS,
        required=False,
        help_text="One that the layer's policy allows.",
    )
    opened_at_version = forms.IntegerField(required=False, widget=forms.HiddenInput)

    class Meta:
        help_texts = {"scope": SCOPE_HELP, "local_only": LOCAL_ONLY_HELP}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["opened_at_version"] = self.instance.version


class RejectForm(forms.Form):
    reason = forms.CharField(
        widget=forms.Textarea, max_length=moderation.NOTE_CHARS, help_text="The authors see it."
    )


class MergeForm(forms.Form):
    content = forms.CharField(
        label="Merged text", widget=forms.Textarea, max_length=limits.CONTENT_CHARS
    )


@admin.register(Memory)
class MemoryAdmin(DomainAdmin):
    form = MemoryForm
    list_display = ("text", "namespace", "kind", "status", "at")
    list_filter = ("namespace__layer", "status", "kind", "pinned", "at")
    list_select_related = ("namespace__owner",)
    search_fields = ("content", "title", "tags")
    ordering = ("-at",)
    readonly_fields = FACTS
    actions = ("approve", "reject", "merge", "trash", "restore")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Memory]:
        # Every list, search, autocomplete, history and confirmation of the admin starts from this.
        visible = caller(request).memories()
        return visible.select_related("namespace__owner").order_by(*self.ordering)

    def get_fields(self, request: HttpRequest, obj: Memory | None = None) -> Any:
        if obj:
            return (*WORDING, *FACTS, "opened_at_version")
        return WORDING

    @admin.display(ordering="content")
    def text(self, memory: Memory) -> str:
        return excerpt(memory)

    def revisions(self, memory: Memory) -> str:
        rows = memory.revisions.select_related("actor", "merged_into")
        lines = ((row.version, _act(row), row.by or "MemoryHub", row.content) for row in rows)
        return format_html_join("", "<p><b>{}. {}</b> by {}: {}</p>", lines)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        if hasattr(request, "refusal"):
            # They now see what it has become, so saving again is their choice.
            form = context["adminform"].form
            form.data = form.data.copy()
            form.data["opened_at_version"] = form.instance.version
        return super().render_change_form(request, context, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: Memory, form: Any, change: bool) -> None:
        words = {name: form.cleaned_data[name] for name in WORDING if name in form.changed_data}
        if change:
            version = form.cleaned_data["opened_at_version"]
            editing.edit(caller(request), obj.pk, version=version, **words)
            return
        result = moderation.add(caller(request), **words)
        if result.outcome == Outcome.DUPLICATE:
            raise ConflictError(result.reason)
        obj.pk = result.id

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        listed = [excerpt(memory) for memory in objs]
        counted = {"Memories, with their history": len(objs)}
        doomed = ancestry.erased_with({memory.pk for memory in objs})
        if others := len(doomed) - len(objs):
            counted["Memories that were merged into them, or made from them"] = others
        return listed, counted, set(), []

    def delete_model(self, request: HttpRequest, obj: Memory) -> None:
        forget.forget(caller(request), memory_ids=[obj.pk])

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Memory]) -> None:
        forget.forget(caller(request), memory_ids=_ids(queryset))

    @admin.action(description="Approve selected candidates")
    def approve(self, request: HttpRequest, selected: QuerySet[Memory]) -> None:
        ids = _ids(selected)
        left = moderation.decide_all(caller(request), ids, "approve")
        _tally(request, "Approved", len(ids), left)

    @admin.action(description="Reject selected candidates")
    def reject(self, request: HttpRequest, selected: QuerySet[Memory]) -> HttpResponse | None:
        form = RejectForm(answers(request, selected))
        if not form.is_valid():
            items = map(excerpt, selected)
            return self.ask(request, "Reject these candidates?", items, form, selected)
        ids = _ids(selected)
        left = moderation.decide_all(caller(request), ids, "reject", form.cleaned_data["reason"])
        _tally(request, "Rejected", len(ids), left)
        return None

    @admin.action(description="Merge selected memories")
    def merge(self, request: HttpRequest, selected: QuerySet[Memory]) -> HttpResponse | None:
        parts = list(selected[: limits.MERGE_MEMORIES + 1])
        if "confirmed" not in request.POST:  # Later, a refusal must keep what has been typed.
            merge.parts_of(caller(request), [part.pk for part in parts])
        form = MergeForm(answers(request, selected), initial={"content": merge.joined(parts)})
        if form.is_valid():
            ids = [part.pk for part in parts]
            try:
                merge.merge(caller(request), ids, form.cleaned_data["content"])
            except RefusedError as error:
                form.add_error(None, str(error))
            else:
                messages.success(request, f"Merged {len(parts)} memories.")
                return None
        return self.ask(request, "Merge these memories?", map(excerpt, parts), form, selected)

    @admin.action(description="Move selected memories to the trash")
    def trash(self, request: HttpRequest, selected: QuerySet[Memory]) -> None:
        _apply(request, "Trashed", "trash", selected)

    @admin.action(description="Restore selected memories")
    def restore(self, request: HttpRequest, selected: QuerySet[Memory]) -> None:
        _apply(request, "Restored", "restore", selected)


def _act(revision: Revision) -> str:
    if revision.merged_into:
        return f"{revision.action} into “{excerpt(revision.merged_into)}”"
    return revision.action


def _ids(memories: QuerySet[Memory]) -> list[Any]:
    return list(memories.values_list("pk", flat=True))


def _apply(request: HttpRequest, verb: str, action: str, selected: QuerySet[Memory]) -> None:
    batch = bulk.apply(caller(request), action, selected)
    _tally(request, verb, len(batch.changed) + len(batch.refused), batch.refused)
    if batch.passed_over:
        why = bulk.PASSED_OVER[action]
        messages.warning(request, f"Left {batch.passed_over:,} unchanged: {why}.")


def _tally(request: HttpRequest, verb: str, total: int, left: dict[Any, str]) -> None:
    done = total - len(left)
    if done:
        messages.success(request, f"{verb} {done} memor{pluralize(done, 'y,ies')}.")
    if left:
        reasons = " ".join(dict.fromkeys(left.values()))
        messages.warning(request, f"Left {len(left)} unchanged: {reasons}")
