"""Answers to the offer to make instructions of memories. The About me page shows it."""

from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize

from memories.curate import offers
from memories.pages.base import Page
from memories.pages.forms import IdsForm
from memories.pages.telling import named


class Accept(Page):
    def post(self, request: HttpRequest) -> HttpResponse:
        ids = self.valid(IdsForm(request.POST)).cleaned_data["ids"]
        count = offers.accept(self.caller, ids)
        if not count:
            return self.done("Nothing was changed, since that is no longer on offer.")
        if len(ids) == 1:
            return self.done(f"Made an instruction of {named(self.caller.memory(ids[0]))}.")
        return self.done(f"Made {count} instruction{pluralize(count)}.")


class Dismiss(Page):
    def post(self, request: HttpRequest) -> HttpResponse:
        ids = self.valid(IdsForm(request.POST)).cleaned_data["ids"]
        offers.dismiss(self.caller, ids)
        left = self.caller.personal.memories.filter(pk__in=ids)
        what = f"those {len(left)} memories"
        if len(left) == 1:
            what = named(left[0])
        return self.done(f"You won’t be asked about {what} again.")
