"""A person's teams, each one's members, and sharing a memory with one."""

from typing import Any, cast
from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from memories.access import Caller, Right
from memories.curate import forget, teams
from memories.errors import NotFoundError, RefusedError
from memories.models import Memory, Outcome
from memories.pages.base import Page
from memories.pages.forms import ChoicesForm, Text
from memories.pages.refusals import refusals_on
from memories.pages.shared import LayerPage
from memories.pages.telling import quoted, taking_back
from memories.store import repeats, sharing

MEMBERS = 100
SHARED = {
    Outcome.STORED: "Shared {name} with {team}.",
    Outcome.PENDING: "Sent {name} to the moderators of {team}.",
}


class ShareForm(ChoicesForm):
    team = forms.ChoiceField(error_messages={"invalid_choice": "You are no longer in this team."})
    content = Text(
        label="What the team gets",
        help_text="Word it so that a colleague can tell whom and what it is about.",
    )

    def __init__(self, caller: Caller, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        names = [team.name for team in caller.teams]
        choices = {}
        if len(names) > 1:  # So that none is picked by oversight.
            choices[""] = "Choose a team"
        for team in caller.teams:
            choices[team.key] = team.name
            if names.count(team.name) > 1:
                choices[team.key] = f"{team.name} ({team.full_id})"
        self.offer("team", choices)


class Teams(Page):
    def get(self, request: HttpRequest) -> HttpResponse:
        return self.show("teams/list.html", {"summaries": teams.summaries(self.caller)})


class Members(LayerPage):
    def get(self, request: HttpRequest) -> HttpResponse:
        members = teams.members(self.caller, self.layer)
        context: dict[str, Any] = {
            "page": self.paged(members, MEMBERS),
            "has_moderator": members.filter(teams.MODERATING).exists(),
        }
        if self.caller.may(Right.WIPE, self.layer):
            context["total"] = self.layer.memories.count()
        return self.show("teams/members.html", context)


class Approval(LayerPage):
    def post(self, request: HttpRequest) -> HttpResponse:
        wanted = request.POST.get("approval") == "on"
        teams.set_approval(self.caller, self.layer, wanted=wanted)
        if wanted:
            return self.done(f"In {self.layer}, members’ entries now wait for a moderator.")
        return self.done(f"In {self.layer}, members now add and correct entries themselves.")


class Wipe(LayerPage):
    def post(self, request: HttpRequest) -> HttpResponse:
        self.caller.require(Right.WIPE, self.layer)
        if request.POST.get("word", "").strip().casefold() != "wipe":
            raise RefusedError("Type the word wipe to confirm. Nothing was erased.")
        forget.wipe(self.caller, self.layer)
        return self.done(f"The memories of {self.layer} are erased.", to=self.url("entries"))


class Share(Page):
    def get(self, request: HttpRequest, memory_id: UUID) -> HttpResponse:
        return self.post(request, memory_id)

    def post(self, request: HttpRequest, memory_id: UUID) -> HttpResponse:
        memory = self.caller.memory(memory_id)
        if memory.namespace != self.caller.personal:
            raise NotFoundError("There is no such memory.")
        initial = {"content": sharing.with_speaker(memory)}
        form = ShareForm(self.caller, request.POST or None, initial=initial)
        if form.is_valid():
            with refusals_on(form):
                team = self.caller.namespace(form.cleaned_data["team"])
                result = sharing.share(self.caller, memory_id, team, form.cleaned_data["content"])
                page = reverse("memory", args=[memory_id])
                name = quoted(form.cleaned_data["content"])
                if result.outcome == Outcome.DUPLICATE and result.memory:
                    return self.done(repeats.whereabouts(result.memory, name), to=page)
                message = SHARED[result.outcome].format(name=name, team=team)
                return self.done(message, to=page, undo=taking_back(cast(Memory, result.memory)))
        return self.show("teams/share.html", {"form": form, "memory": memory})
