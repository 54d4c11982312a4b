"""A form that is sent again, by a double click, a reload or a retry, acts only once.

`{% csrf_token %}` also draws a ticket, which is new each time. The same ticket with the same values
is a repeat. A request without one, such as a script's, always acts.
"""

import base64
import json
from collections.abc import Callable
from functools import wraps
from time import monotonic, sleep
from typing import Any, TypedDict

from cryptography.fernet import Fernet
from django.contrib import messages
from django.contrib.messages.storage.base import Message
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.utils.crypto import salted_hmac
from django.utils.http import url_has_allowed_host_and_scheme

from memories.models import Submission
from memories.templatetags.tickets import TICKET

WAIT_SECONDS = 10
POLL_SECONDS = 0.1
REPEATED = "That form had already been sent, so nothing was done twice."
UNFINISHED = "That form had already been sent, and has not finished. Reload in a moment to see."


class Outcome(TypedDict):
    to: str
    told: list[tuple[int, str, str | None]]  # Each message's level, text and extra tags.


def once(view: Callable[..., Any]) -> Callable[..., Any]:
    """A repeat gets the first one's redirect and messages.

    A view that answers with a page has not acted, unless it calls `if_repeated`.
    """

    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if request.method != "POST" or not request.POST.get(TICKET):
            return view(request, *args, **kwargs)
        sent = SentForm(request)
        if earlier := sent.claim():
            return _replay(request, earlier)
        outcome = None
        try:
            response = view(request, *args, **kwargs)
            outcome = _outcome_of(request, response)
        finally:
            sent.settle(outcome)
        return response

    return guarded


def if_repeated(response: HttpResponseBase, message: str, *, to: str) -> None:
    """For an act whose page must not be kept, such as one that shows a secret."""
    outcome = Outcome(to=to, told=[(messages.WARNING, message, "")])
    response.outcome = outcome  # type: ignore[attr-defined]


def previous_page(request: HttpRequest) -> str:
    url = request.headers.get("Referer", "")
    if url_has_allowed_host_and_scheme(url, request.get_host()):
        return url
    return "/"


class SentForm:
    """Messages quote memories, so they are kept under a key that takes the form itself to make."""

    def __init__(self, request: HttpRequest) -> None:
        self.request = request
        files = [(file.name, file.size) for _, each in request.FILES.lists() for file in each]
        values = sorted(request.POST.lists())
        whole = json.dumps([request.user.pk, request.get_full_path(), values, files])
        secret = salted_hmac("memories.Submission", whole, algorithm="sha512").digest()
        self.digest = secret[:32].hex()
        self.cipher = Fernet(base64.urlsafe_b64encode(secret[32:]))

    def claim(self) -> Outcome | None:
        """None for the first to arrive. Any other waits for that one's outcome."""
        deadline = monotonic() + WAIT_SECONDS
        while True:
            row, is_first = Submission.objects.get_or_create(digest=self.digest)
            if is_first:
                return None
            if row.outcome:
                outcome: Outcome = json.loads(self.cipher.decrypt(row.outcome))
                return outcome
            if monotonic() >= deadline:
                told = (messages.WARNING, UNFINISHED, "")
                return Outcome(to=previous_page(self.request), told=[told])
            sleep(POLL_SECONDS)

    def settle(self, outcome: Outcome | None) -> None:
        """With no outcome it has not acted, and may be sent again."""
        row = Submission.objects.filter(digest=self.digest)
        if outcome:
            row.update(outcome=self.cipher.encrypt(json.dumps(outcome).encode()).decode())
        else:
            row.delete()


def _outcome_of(request: HttpRequest, response: HttpResponseBase) -> Outcome | None:
    if not isinstance(response, HttpResponseRedirect):
        return getattr(response, "outcome", None)
    told = [(one.level, str(one), one.extra_tags) for one in _unshown(request)]
    return Outcome(to=response.url, told=[*told, (messages.INFO, REPEATED, "")])


def _replay(request: HttpRequest, outcome: Outcome) -> HttpResponseBase:
    # The browser may have taken the first reply's cookie without following it.
    waiting = [str(message) for message in _unshown(request)]
    for level, text, tags in outcome["told"]:
        if text not in waiting:
            messages.add_message(request, level, text, tags or "")
    return HttpResponseRedirect(outcome["to"])


def _unshown(request: HttpRequest) -> list[Message]:
    storage: Any = messages.get_messages(request)
    found = list(storage)
    storage.used = False
    return found
