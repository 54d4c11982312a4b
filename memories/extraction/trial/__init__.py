"""Tries extraction on chats whose right result is known.

The chats are invented, model-written and model-labelled.
"""

import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from random import Random

from django.contrib.auth import get_user_model
from django.db import transaction
from pydantic import BaseModel, TypeAdapter

from memories import extraction
from memories.extraction.endpoints import Connection
from memories.extraction.findings import Findings
from memories.extraction.llm import record
from memories.language import messages, secrets
from memories.models import Namespace, Source, Status

CHATS = Path(__file__).parent / "trial_chats.json"


class Chat(BaseModel):
    messages: list[dict[str, object]]
    at: datetime
    keep: list[list[str]]  # For each lasting fact, the words of which one must be stored.
    never: list[str]
    why: str = ""

    def kept(self, stored: Iterable[str]) -> list[bool]:
        text = "\n".join(stored).lower()
        return [_has_any(text, spellings) for spellings in self.keep]

    def junk(self, stored: Iterable[str]) -> list[str]:
        if not self.keep:
            return list(stored)
        return [text for text in stored if _has_any(text.lower(), self.never)]


@dataclass(frozen=True)
class Attempt:
    chat: Chat
    findings: Findings

    def contents(self, status: Status = Status.ACTIVE) -> list[str]:
        candidates = self.findings.candidates
        proposed = [candidate.content for candidate in candidates if candidate.status == status]
        # The gate, which a trial skips, would reject these.
        return [content for content in proposed if not secrets.is_only_a_secret(content)]


def read(path: Path = CHATS) -> list[Chat]:
    return TypeAdapter(list[Chat]).validate_json(path.read_bytes())


def sample(chats: Sequence[Chat], count: int) -> list[Chat]:
    """The same each time, so that two models can be compared."""
    return Random(0).sample(list(chats), min(count, len(chats)))


def run(chats: Iterable[Chat], connection: Connection) -> Iterator[Attempt]:
    """Each chat is a new person's first. Only the model's record keeps anything of it."""
    record.open_for(connection)
    for chat in chats:
        with _thrown_away(chat) as source:
            findings = extraction.extract(source, connection)
        record.note(connection, findings)  # Again, since the first was rolled back.
        yield Attempt(chat, findings)


def run_unaided(chats: Iterable[Chat]) -> Iterator[Attempt]:
    for chat in chats:
        with _thrown_away(chat) as source:
            findings = extraction.extract_unaided(source)
        yield Attempt(chat, findings)


@contextmanager
def _thrown_away(chat: Chat) -> Iterator[Source]:
    with transaction.atomic():
        person = get_user_model().objects.create_user(uuid.uuid4().hex)
        namespace = Namespace.objects.personal(person.pk)
        said = messages.read(chat.messages, earlier=namespace.context_messages)
        yield Source(namespace=namespace, at=chat.at, messages=messages.masked(said))
        transaction.set_rollback(True)


def _has_any(text: str, words: list[str]) -> bool:
    return any(word in text for word in words)
