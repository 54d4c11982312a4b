"""Settings."""

from collections.abc import Iterable
from copy import copy
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.text import get_text_list

from memories import limits
from memories.curate import forget, preferences, topics
from memories.errors import RefusedError
from memories.extraction import client, endpoints
from memories.language.messages import storable
from memories.models import Namespace
from memories.pages.base import Page
from memories.pages.stale import KeepsOthersChanges
from memories.pages.telling import posting, quoted
from memories.retain import topic_list

CONFIRMATION = "erase everything"
# By the value of `save` that names it alone. The page sends "all".
SECTIONS = {
    "llm": "My own LLM",
    "scopes": "Kept apart",
    "topic": "Never remember",
    "chats": "Chats",
}


class ChatsForm(KeepsOthersChanges, forms.ModelForm):
    class Meta:
        model = Namespace
        fields = preferences.CHOICES
        labels = {
            "capture": "Learn from my chats",
            "recall": "Use memories in my chats",
            "profile": "Send my profile with every message",
            "ask_first": "Ask me before keeping anything",
            "always_share": "Share general knowledge without asking me",
            "forget_with_chat": "Forget when I delete a chat",
            "context_messages": "Messages to consider",
        }
        help_texts = {
            "capture": (
                "When off, nothing new is learnt. What is already here stays, "
                "and you can still ask in a chat to have it forgotten."
            ),
            "recall": "When off, the assistant sees none of your memories, and no public ones.",
            "profile": (
                "The few memories that matter most often, as listed under About me. "
                "When off, they are recalled only when a message needs them."
            ),
            "ask_first": "What is learnt waits in Review, and is not used until you keep it.",
            "always_share": (
                "What looks useful to everyone goes straight to the moderators, "
                "not to Review first."
            ),
            "forget_with_chat": (
                "Memories that came only from that chat are erased with it. "
                "So are those from a message that you delete or edit."
            ),
            "context_messages": "How many earlier messages are read to understand your latest one.",
        }

    def clean_profile(self) -> bool:
        """Release 1's form has neither the note nor this switch, so it hasn't turned it off."""
        if not self.was_shown and "profile" not in self.data:
            return self.instance.profile
        return self.cleaned_data["profile"]


class ScopesForm(KeepsOthersChanges, forms.Form):
    apart = forms.Field(required=False, widget=forms.CheckboxSelectMultiple)

    def clean_apart(self) -> list[str]:
        return [storable(name) for name in self.cleaned_data["apart"]]


class TopicForm(forms.Form):
    topic = forms.CharField(
        label="Add a topic",
        required=False,
        max_length=limits.TOPIC_CHARS,
        widget=forms.TextInput({"placeholder": "my health", "autocomplete": "off", "dir": "auto"}),
        help_text=(
            "In your own words, such as “my health” or “anything about my ex”. "
            f"Up to {limits.TOPICS} topics, of {limits.TOPIC_CHARS} characters each."
        ),
    )


class OwnLLMForm(KeepsOthersChanges, forms.Form):
    changes_with = {"url": "key"}

    url = forms.CharField(
        label="URL",
        required=False,
        max_length=500,
        widget=forms.URLInput({"placeholder": "https://llm.example.com/v1"}),
        help_text="Any OpenAI-compatible service. Your messages will be sent there.",
    )
    model = forms.CharField(
        required=False,
        max_length=limits.ID_CHARS,
        help_text="With no URL, it names one of this site’s models.",
    )
    key = forms.CharField(
        label="API key",
        required=False,
        empty_value=None,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="Stored encrypted. Leave it blank to keep the one that is saved for this URL.",
    )

    def clean(self) -> None:
        if self.cleaned_data.get("key") and self.cleaned_data.get("url") == "":
            self.add_error("url", "Give the URL that this key is for, or leave the key blank.")


class Settings(Page):
    """Its sections are one form, so each Save saves all that is on the page, or nothing."""

    def get(self, request: HttpRequest, **bound: forms.BaseForm) -> HttpResponse:
        return self._page({name.removesuffix("_form"): form for name, form in bound.items()})

    def post(self, request: HttpRequest) -> HttpResponse:
        asked = request.POST.get("save", "")
        if asked == "no-topic":
            return self._remove_topic(request.POST.get("topic", ""))
        if asked == "no-llm":
            endpoints.set_own(self.caller.personal, "", "")
            return self.done("Removed your own LLM, with its key.", to=request.path)
        sent = self._forms(request.POST)
        if asked == "all":
            return self._save({name: form for name, form in sent.items() if form.has_changed()})
        if asked not in sent:
            raise RefusedError("Nothing was saved. Reload the page and try again.")
        return self._save({asked: sent[asked]})

    def _page(self, bound: dict[str, forms.BaseForm]) -> HttpResponse:
        namespace = self.caller.personal
        shown = self._forms(None) | bound
        context = {
            "chats": shown["chats"],
            "topics": namespace.never_remember,
            "topic_form": shown["topic"],
            "scopes": namespace.scopes.order_by("label", "name"),
            "scopes_form": shown["scopes"],
            "llm": preferences.own_llm(self.caller),
            "llm_form": shown["llm"],
            "check_seconds": client.CHECK_SECONDS,
            "total": namespace.memories.count(),
            "extras": forget.extras_of(namespace),
            "confirmation": CONFIRMATION,
            "admins_read": settings.ADMINS_READ_PERSONAL,
        }
        return self.show("settings/page.html", context)

    def _forms(self, data: Any) -> dict[str, forms.BaseForm]:
        namespace = self.caller.personal
        llm = preferences.own_llm(self.caller)
        apart = namespace.scopes.filter(apart=True).values_list("name", flat=True)
        return {
            "llm": OwnLLMForm(data, initial={"url": llm.url, "model": llm.model}),
            "scopes": ScopesForm(data, initial={"apart": list(apart)}),
            "topic": TopicForm(data),
            "chats": ChatsForm(data, instance=copy(namespace)),
        }

    def _save(self, changed: dict[str, forms.BaseForm]) -> HttpResponse:
        if not changed:
            return self.done("There was nothing new to save.", to=self.request.path)
        had_key = preferences.own_llm(self.caller).encrypted_key
        if not self._store_all(changed):
            faulty = _listed(name for name, form in changed.items() if form.errors)
            messages.error(self.request, f"Nothing was saved. See what is marked under {faulty}.")
            return self._page(changed)
        if had_key and not preferences.own_llm(self.caller).encrypted_key:
            messages.warning(self.request, "The API key was for the old URL, so it is removed.")
        message = f"Saved your changes under {_listed(changed)}."
        if "topic" in changed:
            if topics.has_something_to_offer(self.caller):
                return self.done(message, to=reverse("topics"))
            topic_list.settle(self.caller.personal, self.caller.personal.new_topics)
        return self.done(message, to=self.request.path)

    @transaction.atomic
    def _store_all(self, changed: dict[str, forms.BaseForm]) -> bool:
        if any(form.errors for form in changed.values()):
            return False
        self.caller.personal.lock()
        for name, form in changed.items():
            try:
                self._store(name, form.cleaned_data)
            except RefusedError as error:
                form.add_error(None, str(error))
                transaction.set_rollback(True)
                return False
        return True

    def _store(self, section: str, values: dict[str, Any]) -> None:
        if section == "llm":
            endpoints.set_own(self.caller.personal, **values)
        elif section == "scopes":
            preferences.keep_apart(self.caller, values["apart"])
        elif section == "topic":
            topic_list.add(self.caller.personal, values["topic"])
        else:
            preferences.choose(self.caller, **values)

    def _remove_topic(self, topic: str) -> HttpResponse:
        page = self.request.path
        if topic not in self.caller.personal.never_remember:
            return self.done(f"{quoted(topic)} had already been removed.", to=page)
        topic_list.remove(self.caller.personal, topic)
        undo = posting(page, save="topic", topic=topic)
        return self.done(f"Removed {quoted(topic)} from “Never remember”.", to=page, undo=undo)


def _listed(sections: Iterable[str]) -> str:
    return str(get_text_list(sorted(quoted(SECTIONS[name]) for name in sections), "and"))


class CheckLLM(Page):
    def post(self, request: HttpRequest) -> HttpResponse:
        return self.done(f"The connection works: {preferences.check_llm(self.caller)} answered.")


class Wipe(Page):
    def post(self, request: HttpRequest) -> HttpResponse:
        if request.POST.get("confirm", "").casefold().split() != CONFIRMATION.split():
            raise RefusedError(f"Nothing was erased. Type “{CONFIRMATION}” to confirm.")
        forget.wipe(self.caller, self.caller.personal, also=request.POST.getlist("also"))
        return self.done("All your memories are erased.", to="/")
