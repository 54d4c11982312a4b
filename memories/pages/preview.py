"""What would the assistant see?"""

from dataclasses import dataclass
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from memories import limits
from memories.models import Memory, Namespace, SiteSettings, Status
from memories.pages.base import Page
from memories.pages.forms import ChoicesForm, Text
from memories.recall import kept_away, recollection, searching
from memories.recall.match import Match, Timely
from memories.recall.recollection import Recollection

AN_INSTRUCTION = "An instruction, so it goes with every message"
IN_THE_PROFILE = "In your profile, so it goes with every message"
PINNED = "Pinned, so it is always recalled"
NO_ROOM = "There was no room left for it"
OBSTACLES = {
    "paused": "Paused",
    "scope": "Kept apart for another folder or model",
    "local_only": "Local-only, so it needs a trusted model",
}


class MessageForm(ChoicesForm):
    message = Text(label="Your message", required=False, max_length=limits.CONTEXT_CHARS)
    scope = forms.ChoiceField(label="Sent in", required=False)
    model = forms.ChoiceField(label="Sent to", required=False)

    def __init__(self, namespace: Namespace, data: Any) -> None:
        super().__init__(data)
        self.fields["message"].widget.attrs["placeholder"] = "What should I cook tonight?"
        labels = dict(namespace.scopes.values_list("name", "label"))
        scoped = namespace.memories.exclude(scope="").order_by("scope")
        scopes = {"": "Any chat"}
        for scope in scoped.values_list("scope", flat=True).distinct():
            scopes[scope] = labels.get(scope) or scope
        self.offer("scope", scopes)
        trusted = SiteSettings.objects.get().trusted_models
        self.offer("model", {"": "Any model"} | {model: f"{model} (trusted)" for model in trusted})


@dataclass(frozen=True)
class Verdict:
    match: Match
    why: str
    is_scored: bool = True

    @classmethod
    def unscored(cls, memory: Memory, why: str) -> "Verdict":
        return cls(Match(memory, 0, 0, 0), why, is_scored=False)


class Preview(Page):
    def get(self, request: HttpRequest) -> HttpResponse:
        return self.show("memories/preview.html", {"form": MessageForm(self.caller.personal, None)})

    # A POST, because a message may be too long and too private for an address.
    def post(self, request: HttpRequest) -> HttpResponse:
        form = MessageForm(self.caller.personal, request.POST)
        shown: dict[str, Any] = {"form": form}
        if form.is_valid() and form.cleaned_data["message"]:
            shown |= self._briefing(**form.cleaned_data)
        return self.show("memories/preview.html", shown, partial="memories/previewed.html")

    def _briefing(self, message: str, scope: str, model: str) -> dict[str, Any]:
        now = timezone.localtime()
        found = recollection.recall(
            self.caller, message, scopes=[scope], model=model, standing=True, at=now
        )
        away = kept_away.find(self.caller.personal, message, now.date(), [scope], model)
        recalled = _recalled(found)
        return {
            "found": found,
            "recalled": recalled,
            "kept_away": [Verdict.unscored(memory, _why_away(away[memory])) for memory in away],
            "missed": _missed(found, {verdict.match.memory for verdict in recalled}),
        }


def _recalled(found: Recollection) -> list[Verdict]:
    """Each memory once, for the reason that gave it its place."""
    given = [match for match in found.matches if match not in found.no_room]
    verdicts = [Verdict.unscored(memory, AN_INSTRUCTION) for memory in found.instructions]
    verdicts += [Verdict(match, PINNED) for match in given if match in found.pinned]
    verdicts += [Verdict.unscored(memory, IN_THE_PROFILE) for memory in found.profile]
    verdicts += [Verdict(match, _why_relevant(match)) for match in given]
    return _first_of_each(verdicts, besides=set())


def _missed(found: Recollection, recalled: set[Memory]) -> list[Verdict]:
    verdicts = [Verdict(match, NO_ROOM) for match in found.no_room]
    if found.standing:
        standing = found.standing.instructions + found.standing.profile
        verdicts += [Verdict.unscored(memory, NO_ROOM) for memory in standing]
    near = [match for match in found.near_misses if match.memory not in recalled]
    near.sort(key=lambda match: match.floor - match.score)
    verdicts += [Verdict(match, _why_missed(match)) for match in near[: searching.NEAR_MISSES]]
    return _first_of_each(verdicts, besides=recalled)


def _first_of_each(verdicts: list[Verdict], besides: set[Memory]) -> list[Verdict]:
    first: dict[Memory, Verdict] = {}
    for verdict in verdicts:
        if verdict.match.memory not in besides:
            first.setdefault(verdict.match.memory, verdict)
    return list(first.values())


def _why_relevant(match: Match) -> str:
    if match.memory.status == Status.REPLACED:
        return "No longer true, but you ask about the past"
    if match.timely == Timely.HAPPENS_THEN:
        return "Its date is in the time that you ask about"
    if match.timely == Timely.SAID_THEN:
        return "Said at the time that you ask about"
    if match.keywords:
        return "Shares words with your message"
    return "Among the closest in meaning"


def _why_missed(match: Match) -> str:
    if match.is_relevant:
        return "It fits, but others fit better"
    return "Not close enough"


def _why_away(obstacles: list[str]) -> str:
    return " · ".join(OBSTACLES[name] for name in obstacles)
