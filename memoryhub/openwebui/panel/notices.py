"""What a person is told, privately, when their message has replaced or removed a memory."""

from django.db import transaction
from django.utils.text import Truncator

from memories.curate.changes import Entry
from memories.models import Change, Source
from memoryhub.openwebui.panel.message import Message

QUOTED_CHARS = 120
SHOWN = 3


def take(message: Message) -> list[str]:
    """Each is handed out once, whichever answer to the message asks first."""
    told = _not_yet_given(message, _all_of(message))
    if len(told) <= SHOWN:
        return told
    # Open WebUI shows three at a time.
    more = len(told) - SHOWN + 1
    return [*told[: SHOWN - 1], f"{more} more memories changed. The panel lists them."]


def _all_of(message: Message) -> dict[str, str]:
    """By key. A removal has its memory's, which outlasts its entry in Recent changes."""
    found = {}
    for entry in message.entries:
        if entry.before and not entry.change.undone_at:
            found[_key(entry.change)] = _notice(entry)
    for memory in message.taken_back:
        found[f"removed:{memory.pk}"] = f"Memory removed: {_quoted(memory.content)}"
    return found


def _key(change: Change) -> str:
    if change.action == Change.Action.REMOVED:
        return f"removed:{change.memory_id}"
    return f"change:{change.pk}"


def _not_yet_given(message: Message, notices: dict[str, str]) -> list[str]:
    if not (notices and message.turn):
        return []
    turn = Source.objects.filter(pk=message.turn.pk)
    with transaction.atomic():
        given = turn.select_for_update(no_key=True).values_list("notices_given", flat=True).get()
        fresh = [key for key in notices if key not in given]
        turn.update(notices_given=[*given, *fresh])
    return [notices[key] for key in fresh]


def _notice(entry: Entry) -> str:
    earlier = " and ".join(_quoted(revision.content) for revision in entry.before)
    if entry.change.action == Change.Action.REMOVED:
        return f"Memory removed: {earlier}"
    now = _quoted(entry.change.memory.content)
    if len(entry.before) > 1:
        return f"Memories replaced: {earlier} are now {now}"
    return f"Memory {entry.change.action}: {earlier} is now {now}"


def _quoted(text: str) -> str:
    return f"“{Truncator(' '.join(text.split())).chars(QUOTED_CHARS)}”"
