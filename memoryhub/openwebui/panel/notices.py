"""What a person is told, privately, when their message has replaced or removed a memory."""

from django.utils.text import Truncator

from memories.access import Caller
from memories.curate.changes import Entry
from memories.models import Change
from memoryhub.openwebui.panel import message

QUOTED_CHARS = 120
SHOWN = 3


def of(caller: Caller, source_id: str) -> list[str]:
    entries = message.changes_by(caller, source_id)
    told = [_notice(entry) for entry in entries if entry.before and not entry.change.undone_at]
    if len(told) <= SHOWN:
        return told
    # Open WebUI shows three at a time.
    more = len(told) - SHOWN + 1
    return [*told[: SHOWN - 1], f"{more} more memories changed. The panel lists them."]


def _notice(entry: Entry) -> str:
    earlier = " and ".join(_quoted(revision.content) for revision in entry.before)
    if entry.change.action == Change.Action.REMOVED:
        return f"Memory removed: {earlier}"
    return f"Memory replaced: {earlier} is now {_quoted(entry.change.memory.content)}"


def _quoted(text: str) -> str:
    return f"“{Truncator(' '.join(text.split())).chars(QUOTED_CHARS)}”"
