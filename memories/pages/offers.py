"""Answers to the offer to make instructions of memories. The About me page shows it."""

from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize

from memories.curate import offers
from memories.pages.base import Page
from memories.pages.forms import IdsForm


class Accept(Page):
    def post(self, request: HttpRequest) -> HttpResponse:
        count = offers.accept(self.caller, self.valid(IdsForm(request.POST)).cleaned_data["ids"])
        if not count:
            return self.done("Nothing was changed, since that is no longer on offer.")
        return self.done(f"Made {count} instruction{pluralize(count)}.")


class Dismiss(Page):
    def post(self, request: HttpRequest) -> HttpResponse:
        offers.dismiss(self.caller, self.valid(IdsForm(request.POST)).cleaned_data["ids"])
        return self.done("You won’t be asked about that again.")
