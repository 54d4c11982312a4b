"""What a message after an act is made of: the name of its object, and its Undo."""

from typing import Any
from urllib.parse import urlencode

from django.urls import reverse
from django.utils.text import Truncator

from memories.models import Memory, Status

NAME_CHARS = 60


def quoted(text: object) -> str:
    one_line = " ".join(str(text).split())
    return f"“{Truncator(one_line).chars(NAME_CHARS).removesuffix('.')}”"


def named(memory: Memory) -> str:
    return quoted(memory.content)


def posting(url: str, **fields: Any) -> str:
    """An `undo` that sends these fields. They go in the form, since addresses are logged."""
    return f"{url}#{urlencode(fields, doseq=True)}"


def trashing(memory: Memory) -> str:
    """The `undo` of adding it."""
    return posting(reverse("act"), action="trash", ids=memory.pk)


def taking_back(entry: Memory) -> str:
    """The `undo` of giving it to a shared layer."""
    if entry.status == Status.PENDING:
        return reverse("withdraw", args=[entry.pk])
    return trashing(entry)
