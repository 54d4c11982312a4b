"""The offer to erase what is already known on a "Never remember" topic."""

from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize
from django.urls import reverse

from memories.curate import topics
from memories.pages.base import Page
from memories.retain import topic_list

PAGE_SIZE = 200


class AnswerForm(forms.Form):
    answer = forms.ChoiceField(choices=[("erase", "Erase"), ("keep", "Keep")])
    topic = forms.Field(required=False, widget=forms.MultipleHiddenInput)
    memory = forms.Field(required=False, widget=forms.MultipleHiddenInput)
    more = forms.BooleanField(required=False)

    def clean_memory(self) -> list[UUID]:
        return [forms.UUIDField().clean(value) for value in self.cleaned_data["memory"]]


class Offer(Page):
    def get(self, request: HttpRequest) -> HttpResponse:
        offered = topics.offered(self.caller)
        page = self.paged(topics.memories_on(self.caller, offered), PAGE_SIZE)
        return self.show("settings/topics.html", {"topics": offered, "page": page})

    def post(self, request: HttpRequest) -> HttpResponse:
        form = self.valid(AnswerForm(request.POST)).cleaned_data
        namespace = self.caller.personal
        # Only those that the page showed: a chat may have added another since.
        shown = [topic for topic in namespace.never_remember if topic in form["topic"]]
        if form["answer"] == "keep":
            topic_list.settle(namespace, shown)
            return self.done("What was already there is kept.", to=reverse("settings"))
        count = topics.erase(self.caller, shown, form["memory"])
        message = f"Erased {count:,} memor{pluralize(count, 'y,ies')}, and such words elsewhere."
        if form["more"]:
            return self.done(message, to=request.path)
        topic_list.settle(namespace, shown)
        return self.done(message, to=reverse("settings"))
