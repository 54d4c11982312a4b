"""Adding, editing, merging and suggesting.

A refusal comes back in the form, with all that was typed.
"""

from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django_htmx.http import push_url, reswap, retarget

from memories.access import Right
from memories.curate import editing, merge
from memories.errors import ForbiddenError, RefusedError
from memories.models import Channel, Memory, Outcome, Status
from memories.models.memory import earliest_end
from memories.pages.base import Page
from memories.pages.forms import IdsForm, MemoryForm, WordingForm
from memories.pages.refusals import refusals_on
from memories.pages.telling import named, quoted, taking_back, trashing
from memories.store import gate, repeats, sharing, wording
from memories.store.candidate import Candidate, Result
from memories.templatetags.pages import list_of

# An older tab still offers to edit these, and their row then leaves the list.
OUT_OF_USE: dict[str, str] = {
    Status.TRASHED: " It is in the trash, so it is not recalled.",
    Status.REPLACED: " Another memory has replaced it.",
    Status.EXPIRED: " It has passed its last day.",
}


class Editor(Page):
    """A form that opens in place or, without htmx, as a page."""

    def editor(self, form: MemoryForm, **context: Any) -> HttpResponse:
        context["form"] = form
        if not self.htmx.boosted:
            return self.show("memories/edit.html", context, partial="memories/editor.html")
        response = render(self.request, "memories/editor.html", context)
        retarget(response, "this")
        reswap(response, "outerHTML")
        return push_url(response, False)


class Add(Editor):
    def get(self, request: HttpRequest) -> HttpResponse:
        return self.editor(MemoryForm(self.caller.personal))

    def post(self, request: HttpRequest) -> HttpResponse:
        form = MemoryForm(self.caller.personal, request.POST)
        if form.is_valid():
            with refusals_on(form):
                return self._add(form)
        return self.editor(form)

    def _add(self, form: MemoryForm) -> HttpResponse:
        namespace = self.caller.personal
        keeps_both = "both" in self.request.POST
        candidate = Candidate(**form.changes(), verbatim=keeps_both, reason="Added by hand.")
        has_chosen = keeps_both or "same" in self.request.POST
        if not has_chosen and (twin := gate.reworded_by(self.caller, namespace, candidate)):
            return self.editor(form, twin=twin)
        [result] = gate.admit(self.caller, namespace, [candidate], channel=Channel.PAGE)
        if not result.memory:
            form.add_error(None, result.reason)
            return self.editor(form)
        name = named(result.memory)
        if result.outcome == Outcome.DUPLICATE:
            return self.done(f"You already have {name}.", to=reverse("memory", args=[result.id]))
        if result.outcome == Outcome.REPLACED:
            message = f"Remembered {name}, in place of an instruction that it contradicts."
            return self.done(message, to="/")
        return self.done(f"Remembered {name}.", to="/", undo=trashing(result.memory))


class Edit(Editor):
    def get(self, request: HttpRequest, memory_id: UUID) -> HttpResponse:
        memory = self._memory(memory_id)
        return self.editor(MemoryForm(memory.namespace, memory=memory), memory=memory)

    def post(self, request: HttpRequest, memory_id: UUID) -> HttpResponse:
        memory = self._memory(memory_id)
        form = MemoryForm(memory.namespace, request.POST.dict(), memory)
        if not form.is_valid():
            return self.editor(form, memory=memory)
        version, changes = form.cleaned_data["version"], form.changes()
        try:
            saved = editing.edit(self.caller, memory_id, version=version, **changes)
        except RefusedError as error:
            form.add_error(None, str(error))
            form.catch_up(memory.version)
            return self.editor(form, memory=memory)
        undo = ""
        # An earlier revision brings back only these.
        if saved.version != memory.version and changes.keys() <= {"content", "title"}:
            undo = reverse("restore-revision", args=[memory_id, memory.version])
        to = ""
        if not self.htmx:
            to = reverse("memory", args=[memory_id])
        message = f"Saved {named(saved)}.{OUT_OF_USE.get(saved.status, '')}"
        return self.done(message, to=to, undo=undo)

    def _memory(self, memory_id: UUID) -> Memory:
        memory = self.caller.memory(memory_id)
        self.caller.require(Right.CHANGE, memory.namespace)
        return memory


class Merge(Page):
    def get(self, request: HttpRequest) -> HttpResponse:
        return self.post(request)

    def post(self, request: HttpRequest) -> HttpResponse:
        ids = self.valid(IdsForm(request.GET)).cleaned_data["ids"]
        parts = merge.parts_of(self.caller, ids)
        title = next((part.title for part in parts if part.title), "")
        initial = {"content": merge.joined(parts), "title": title, "kind": parts[0].kind}
        form = WordingForm(parts[0].namespace, request.POST or None, initial=initial)
        if form.is_valid():
            try:
                whole = merge.merge(self.caller, [part.pk for part in parts], **form.cleaned_data)
            except RefusedError as error:
                form.add_error(None, str(error))
            else:
                return self.done(
                    f"Merged {len(parts)} memories into {named(whole)}.",
                    to=reverse("memory", args=[whole.pk]),
                    undo=reverse("unmerge", args=[whole.pk]),
                )
        context = {
            "form": form,
            "parts": parts,
            "tags": wording.united(*(part.tags for part in parts)),
            "status": merge.status_of(parts),
            "end": earliest_end(parts),
        }
        return self.show("memories/merge.html", context)


class Unmerge(Page):
    def post(self, request: HttpRequest, memory_id: UUID) -> HttpResponse:
        parts = merge.unmerge(self.caller, memory_id)
        name = named(self.caller.memory(memory_id))
        message = f"The merge into {name} is undone, and its {len(parts)} memories are back."
        if self.came_from(reverse("memory", args=[memory_id])):
            return self.done(message, to=list_of(parts[0].namespace.key))
        return self.done(message)


class Suggest(Page):
    def get(self, request: HttpRequest, memory_id: UUID) -> HttpResponse:
        return self.post(request, memory_id)

    def post(self, request: HttpRequest, memory_id: UUID) -> HttpResponse:
        memory = self.caller.memory(memory_id)
        if memory.namespace.is_team:
            raise ForbiddenError(sharing.STAYS_IN_THE_TEAM)
        form = WordingForm(self.caller.public, request.POST or None, initial=self._wording(memory))
        if form.is_valid():
            try:
                result = sharing.suggest(self.caller, memory_id, **form.cleaned_data)
            except RefusedError as error:
                form.add_error(None, str(error))
            else:
                return self._sent(memory, quoted(form.cleaned_data["content"]), result)
        return self.show("memories/suggest.html", {"form": form, "memory": memory})

    def _wording(self, memory: Memory) -> dict[str, str]:
        """What the form starts with. Only a draft's title was written for the public."""
        kind = sharing.kind_in(self.caller.public, memory)
        initial = {"content": memory.content, "title": "", "kind": kind}
        if memory.status == Status.DRAFT:
            initial["title"] = memory.title
        return initial

    def _sent(self, memory: Memory, name: str, result: Result) -> HttpResponse:
        message = f"Sent {name} to the moderators."
        undo = ""
        if result.outcome == Outcome.DUPLICATE and result.memory:
            message = repeats.whereabouts(result.memory, name)
        elif result.memory:
            undo = taking_back(result.memory)
        if memory.status == Status.DRAFT:
            return self.done(message, to=reverse("review"))
        return self.done(message, to=reverse("memory", args=[memory.pk]), undo=undo)
