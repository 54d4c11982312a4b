"""A person's own choices about their memory."""

from collections.abc import Collection
from typing import Any

from django.db import transaction

from memories.access import Caller
from memories.errors import NotFoundError, RefusedError
from memories.extraction import client, endpoints
from memories.extraction.findings import ExtractionError
from memories.models import Endpoint, Namespace, Source

CHOICES = (
    "capture",
    "recall",
    "profile",
    "ask_first",
    "always_share",
    "forget_with_chat",
    "context_messages",
)


def choose(caller: Caller, **choices: Any) -> Namespace:
    """Sets any of CHOICES."""
    namespace = caller.personal
    for name, value in choices.items():
        setattr(namespace, name, value)
    namespace.save(update_fields=choices)
    return namespace


@transaction.atomic
def keep_apart(caller: Caller, names: Collection[str]) -> None:
    """From now on, what is learnt in these scopes, and only these, stays there."""
    scopes = caller.personal.scopes
    if scopes.filter(name__in=names).count() < len(set(names)):
        raise NotFoundError("There is no such scope. One appears once you have chatted in it.")
    scopes.exclude(name__in=names).update(apart=False)
    scopes.filter(name__in=names).update(apart=True)


def own_llm(caller: Caller) -> Endpoint:
    """Blank if they have none."""
    return Endpoint.objects.filter(namespace=caller.personal).first() or Endpoint()


def check_llm(caller: Caller) -> str:
    """Calls the LLM that would read the person's next turn, and returns its model."""
    try:
        connection = endpoints.for_source(Source(namespace=caller.personal))
        if not connection:
            raise RefusedError(
                "There is no fixed LLM to test. "
                "Save one first, or leave it to each chat's own model."
            )
        client.check(connection)
    except ExtractionError as error:
        raise RefusedError(str(error)) from None
    return connection.model
