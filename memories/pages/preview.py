"""What would the assistant see?"""

from dataclasses import dataclass
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse

from memories import limits
from memories.models import Namespace, SiteSettings
from memories.pages.base import Page
from memories.pages.forms import ChoicesForm, Text
from memories.recall import context, recollection
from memories.recall.ranking import Match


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


class Preview(Page):
    def get(self, request: HttpRequest) -> HttpResponse:
        return self.show("memories/preview.html", {"form": MessageForm(self.caller.personal, None)})

    # A POST, because a message may be too long and too private for an address.
    def post(self, request: HttpRequest) -> HttpResponse:
        form = MessageForm(self.caller.personal, request.POST)
        shown: dict[str, Any] = {"form": form}
        if form.is_valid() and form.cleaned_data["message"]:
            asked = form.cleaned_data
            found = recollection.recall(
                self.caller, asked["message"], scopes=[asked["scope"]], model=asked["model"]
            )
            shown |= {"found": found, **_explain(found)}
        return self.show("memories/preview.html", shown, partial="memories/previewed.html")


def _explain(found: recollection.Recollection) -> dict[str, list[Verdict]]:
    recalled: list[Verdict] = []
    missed: list[Verdict] = []
    block = ""
    for match in found.matches:
        so_far = [verdict.match.memory for verdict in recalled]
        longer = context.block([*so_far, match.memory], found.max_chars)
        if longer == block:
            missed.append(Verdict(match, "There was no room left for it"))
        else:
            recalled.append(Verdict(match, _why_recalled(match)))
            block = longer
    nearest_first = sorted(found.near_misses, key=lambda match: match.floor - match.score)
    for match in nearest_first[: recollection.NEAR_MISSES]:
        missed.append(Verdict(match, _why_missed(match)))
    return {"recalled": recalled, "missed": missed}


def _why_recalled(match: Match) -> str:
    if match.memory.pinned:
        return "Pinned, so it is always recalled"
    if match.keywords:
        return "Shares words with your message"
    return "Among the closest in meaning"


def _why_missed(match: Match) -> str:
    if match.is_relevant:
        return "It fits, but others fit better"
    return "Not close enough"
