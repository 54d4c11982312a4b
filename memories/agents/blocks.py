"""What an agent is told: a few blocks of text, within the sizes that its proxy accepts."""

from dataclasses import replace
from typing import Any

import regex
from django.conf import settings
from django.utils import timezone

from memories.access import Caller
from memories.agents import entries
from memories.models import Memory, Status
from memories.recall import context, lookup, recollection, usage
from memories.recall.recollection import Recollection
from policies.models import Layer

# The proxy keeps 8 KiB of text, and discards a reply over 16 KiB. JSON may take two bytes for one.
TEXT_BYTES = 7_000
STANDING_BYTES = TEXT_BYTES // 2
MAX_BLOCKS = 8
# The proxy wraps the blocks in such lines without escaping them.
MARKER = regex.compile(r"(?<!-)-{2,}+(?= ?(?:BEGIN|END) MEMORY)", regex.IGNORECASE)


def recall_blocks(caller: Caller, chat: Any) -> list[dict[str, Any]]:
    """The instructions and the profile, as one block. Then the best for the last user message."""
    most = min(settings.AGENT_BLOCKS, MAX_BLOCKS)
    said = entries.without_envelopes(entries.conversation(chat))
    # A single block is for the best match.
    found = _fitted(recollection.recall(caller, said, k=most, standing=most > 1))
    blocks = []
    given = found.instructions + found.profile
    if given:
        given += [match.memory for match in found.pinned if match not in found.no_room]
        blocks.append(_standing_block(found, given))
    if any(message["role"] == "user" and message["content"] for message in said):
        scored = [(match.memory, match.score) for match in lookup.best_first(found)]
    else:
        scored = [(memory, 0) for memory in _newest(caller, most + len(given))]
    others = [(memory, score) for memory, score in scored if memory not in given]
    others = others[: most - len(blocks)]
    usage.note([*given, *(memory for memory, _ in others)])
    room = TEXT_BYTES - sum(len(block["text"].encode()) for block in blocks)
    return blocks + [_block(memory, score, room // len(others)) for memory, score in others]


def _fitted(found: Recollection) -> Recollection:
    """Recall counts characters, and the proxy bytes. An instruction that is cut short misleads."""
    while len(_standing_text(found).encode()) > STANDING_BYTES:
        found = replace(found, max_chars=found.max_chars * 9 // 10)
    return found


def _standing_text(found: Recollection) -> str:
    return "\n".join(_one_line(line) for line in found.pinned_context.splitlines())


def _standing_block(found: Recollection, memories: list[Memory]) -> dict[str, Any]:
    return {
        "text": _standing_text(found),
        "score": 1,
        "kind": "standing",
        "source": f"memoryhub:{Layer.PERSONAL}",
        "ts": max(memory.last_said_at for memory in memories),
    }


def _newest(caller: Caller, most: int) -> list[Memory]:
    """For a request with no text to search for."""
    if not caller.personal.recall:
        return []
    active = caller.memories().filter(namespace=caller.personal, status=Status.ACTIVE)
    open_to_all = active.filter(scope="", local_only=False)
    unexpired = open_to_all.exclude(expires_at__lte=timezone.now())
    return list(unexpired.order_by("-at", "-created_at")[:most])


def _block(memory: Memory, score: float, most_bytes: int) -> dict[str, Any]:
    text = _one_line(memory.content)
    if memory.status == Status.REPLACED:
        text = f"{context.PAST} {text}"
    if memory.namespace.is_team:
        text = _one_line(f"(From the team {context.team_name(memory.namespace)}) {text}")
    return {
        "text": text.encode()[:most_bytes].decode(errors="ignore"),
        "score": round(score, 4),
        "kind": memory.kind,
        "source": f"memoryhub:{memory.layer}",
        "ts": memory.last_said_at,
    }


def _one_line(text: str) -> str:
    return MARKER.sub("–", regex.sub(r"[\s\p{Cc}]+", " ", text))
