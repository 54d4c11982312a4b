"""What an agent is told: a few blocks of text, within the sizes that its proxy accepts."""

from typing import Any

import regex
from django.conf import settings
from django.utils import timezone

from memories.access import Caller
from memories.agents import entries
from memories.models import Memory, Status
from memories.recall import lookup, usage

# The proxy keeps 8 KiB of text, and discards a reply over 16 KiB. JSON may take two bytes for one.
TEXT_BYTES = 7_000
MAX_BLOCKS = 8
# The proxy wraps the blocks in such lines without escaping them.
MARKER = regex.compile(r"-{2,}(?= ?(?:BEGIN|END) MEMORY)", regex.IGNORECASE)


def recall_blocks(caller: Caller, chat: Any) -> list[dict[str, Any]]:
    """The best for the last user message or, with no text to search for, the newest."""
    most = min(settings.AGENT_BLOCKS, MAX_BLOCKS)
    said = entries.conversation(chat)
    if any(message["role"] == "user" and message["content"] for message in said):
        scored = [(match.memory, match.score) for match in lookup.look_up(caller, said, most)]
    else:
        scored = [(memory, 0) for memory in _newest(caller, most)]
    usage.note(memory for memory, _ in scored)
    return [_block(memory, score, TEXT_BYTES // len(scored)) for memory, score in scored]


def _newest(caller: Caller, most: int) -> list[Memory]:
    if not caller.personal.recall:
        return []
    active = caller.memories().filter(namespace=caller.personal, status=Status.ACTIVE)
    open_to_all = active.filter(scope="", local_only=False)
    unexpired = open_to_all.exclude(expires_at__lte=timezone.now())
    return list(unexpired.order_by("-at", "-created_at")[:most])


def _block(memory: Memory, score: float, most_bytes: int) -> dict[str, Any]:
    one_line = regex.sub(r"[\s\p{Cc}]+", " ", memory.content)
    text = MARKER.sub("–", one_line)
    return {
        "text": text.encode()[:most_bytes].decode(errors="ignore"),
        "score": round(score, 4),
        "kind": memory.kind,
        "source": f"memoryhub:{memory.layer}",
        "ts": memory.last_said_at,
    }
