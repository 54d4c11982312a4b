"""About me: the instructions and the profile that go with every message."""

from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from memories import limits
from memories.curate import about, editing, offers, preferences
from memories.curate.browse import QUERY_CHARS, Filters, browse
from memories.models import Channel, Outcome
from memories.pages.base import Page
from memories.pages.forms import Text
from memories.pages.refusals import refusals_on
from memories.pages.telling import named, posting, trashing
from memories.store import gate
from memories.store.candidate import Candidate
from policies.models import INSTRUCTION

CHOICES_SHOWN = 6
PLACES = {"in": True, "out": False, "automatic": None}
PLACE_NAMES = {value: name for name, value in PLACES.items()}
PLACED = {
    "in": "{} is now in your profile.",
    "out": "{} is kept out of your profile, and still recalled when a message needs it.",
    "automatic": "MemoryHub now decides whether {} is in your profile.",
}
ADDED: dict[str, str] = {
    Outcome.DUPLICATE: "You already have this instruction: {}.",
    Outcome.REPLACED: "Added {}, in place of one that it contradicts.",
}


class InstructionForm(forms.Form):
    instruction = Text(
        label="Add an instruction",
        widget=forms.Textarea({"rows": 2, "dir": "auto", "placeholder": "Always answer in metric"}),
        help_text=f"The newest {limits.INSTRUCTIONS} are sent.",
    )


class SearchForm(forms.Form):
    q = forms.CharField(label="Search", required=False, max_length=QUERY_CHARS)


class PlaceForm(forms.Form):
    place = forms.ChoiceField(choices=[(name, name) for name in PLACES])


class SwitchForm(forms.Form):
    profile = forms.ChoiceField(choices=[("on", "On"), ("off", "Off")])


class AboutMe(Page):
    def get(self, request: HttpRequest) -> HttpResponse:
        if self.wants_part:
            return self.show("about/choices.html", self._choices())
        return self._page(InstructionForm())

    def post(self, request: HttpRequest) -> HttpResponse:
        form = InstructionForm(request.POST)
        if form.is_valid():
            with refusals_on(form):
                return self._add(form)
        return self._page(form)

    def _add(self, form: InstructionForm) -> HttpResponse:
        words = form.cleaned_data["instruction"]
        candidate = Candidate(words, kind=INSTRUCTION, reason="Added by hand.")
        [result] = gate.admit(self.caller, self.caller.personal, [candidate], channel=Channel.PAGE)
        if not result.memory:
            form.add_error("instruction", result.reason)
            return self._page(form)
        name, page = named(result.memory), reverse("about")
        if result.outcome in ADDED:
            return self.done(ADDED[result.outcome].format(name), to=page)
        return self.done(f"Added {name}.", to=page, undo=trashing(result.memory))

    def _page(self, form: InstructionForm) -> HttpResponse:
        found = about.of(self.caller)
        context = {
            "about": found,
            "form": form,
            "limits": limits,
            "offers": offers.waiting(self.caller),
            "page": self.paged(found.kept_out),
        }
        return self.show("about/page.html", context | self._choices())

    def _choices(self) -> dict[str, object]:
        query = self.valid(SearchForm(self.request.GET)).cleaned_data["q"]
        if not query:
            return {}
        found = browse(self.caller, Filters(q=query, pinned=False)).exclude(kind=INSTRUCTION)
        return {"query": query, "choices": found[:CHOICES_SHOWN]}


class Switch(Page):
    def post(self, request: HttpRequest) -> HttpResponse:
        state = self.valid(SwitchForm(request.POST)).cleaned_data["profile"]
        preferences.choose(self.caller, profile=state == "on")
        return self.done(f"Your profile is {state}.")


class Place(Page):
    def post(self, request: HttpRequest, memory_id: UUID) -> HttpResponse:
        place = self.valid(PlaceForm(request.POST)).cleaned_data["place"]
        before = PLACE_NAMES[self.caller.memory(memory_id).in_profile]
        memory = editing.edit(self.caller, memory_id, in_profile=PLACES[place])
        undo = posting(request.path, place=before)
        return self.done(PLACED[place].format(named(memory)), undo=undo)
