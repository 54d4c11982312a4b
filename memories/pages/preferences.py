"""Settings."""

from copy import copy
from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from memories import limits
from memories.curate import forget, preferences, topics
from memories.errors import RefusedError
from memories.extraction import endpoints
from memories.language.messages import storable
from memories.models import Namespace
from memories.pages.base import Page
from memories.pages.stale import KeepsOthersChanges
from memories.retain import topic_list

CONFIRMATION = "erase everything"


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
            "capture": "When off, nothing that you say is stored. What is already here stays.",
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


class ScopesForm(KeepsOthersChanges, forms.Form):
    apart = forms.Field(required=False, widget=forms.CheckboxSelectMultiple)

    def clean_apart(self) -> list[str]:
        return [storable(name) for name in self.cleaned_data["apart"]]


class TopicForm(forms.Form):
    topic = forms.CharField(
        label="Add a topic",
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


class Settings(Page):
    def get(self, request: HttpRequest, **bound: Any) -> HttpResponse:
        namespace = self.caller.personal
        context = {
            "chats": ChatsForm(instance=namespace),
            "topics": namespace.never_remember,
            "topic_form": TopicForm(),
            "scopes": namespace.scopes.order_by("label", "name"),
            "scopes_form": self._scopes_form(),
            "llm": preferences.own_llm(self.caller),
            "llm_form": self._llm_form(),
            "total": namespace.memories.count(),
            "extras": forget.extras_of(namespace),
            "confirmation": CONFIRMATION,
            "admins_read": settings.ADMINS_READ_PERSONAL,
        }
        return self.show("settings/page.html", context | bound)

    def post(self, request: HttpRequest) -> HttpResponse:
        # Every form posts here, so that one with an error comes back within the page.
        savers = {
            "chats": self._chats,
            "topic": self._topic,
            "no-topic": self._no_topic,
            "scopes": self._scopes,
            "llm": self._llm,
            "no-llm": self._no_llm,
        }
        save = savers.get(request.POST.get("save", ""))
        if not save:
            raise RefusedError("Nothing was saved. Reload the page and try again.")
        other_page = save(request)
        return other_page or self.done("Saved.", to=request.path)

    def _chats(self, request: HttpRequest) -> HttpResponse | None:
        form = ChatsForm(request.POST, instance=copy(self.caller.personal))
        if not form.is_valid():
            return self.get(request, chats=form)
        preferences.choose(self.caller, **form.cleaned_data)
        return None

    def _topic(self, request: HttpRequest) -> HttpResponse | None:
        form = TopicForm(request.POST)
        if form.is_valid():
            try:
                topic_list.add(self.caller.personal, form.cleaned_data["topic"])
            except RefusedError as error:
                form.add_error("topic", str(error))
        if form.errors:
            return self.get(request, topic_form=form)
        if topics.has_something_to_offer(self.caller):
            return self.done("Saved.", to=reverse("topics"))
        topic_list.settle(self.caller.personal, self.caller.personal.new_topics)
        return None

    def _no_topic(self, request: HttpRequest) -> None:
        topic_list.remove(self.caller.personal, request.POST.get("topic", ""))

    def _scopes(self, request: HttpRequest) -> None:
        form = self.valid(self._scopes_form(request.POST))
        preferences.keep_apart(self.caller, form.cleaned_data["apart"])

    def _llm(self, request: HttpRequest) -> HttpResponse | None:
        form = self._llm_form(request.POST)
        if form.is_valid():
            try:
                endpoints.set_own(self.caller.personal, **form.cleaned_data)
            except RefusedError as error:
                form.add_error(None, str(error))
        if form.errors:
            return self.get(request, llm_form=form)
        return None

    def _no_llm(self, request: HttpRequest) -> None:
        endpoints.set_own(self.caller.personal, "", "")

    def _scopes_form(self, data: Any = None) -> ScopesForm:
        apart = self.caller.personal.scopes.filter(apart=True).values_list("name", flat=True)
        return ScopesForm(data, initial={"apart": list(apart)})

    def _llm_form(self, data: Any = None) -> OwnLLMForm:
        llm = preferences.own_llm(self.caller)
        return OwnLLMForm(data, initial={"url": llm.url, "model": llm.model})


class CheckLLM(Page):
    def post(self, request: HttpRequest) -> HttpResponse:
        return self.done(f"The connection works: {preferences.check_llm(self.caller)} answered.")


class Wipe(Page):
    def post(self, request: HttpRequest) -> HttpResponse:
        if request.POST.get("confirm", "").casefold().split() != CONFIRMATION.split():
            raise RefusedError(f"Nothing was erased. Type “{CONFIRMATION}” to confirm.")
        forget.wipe(self.caller, self.caller.personal, also=request.POST.getlist("also"))
        return self.done("All your memories are erased.", to="/")
