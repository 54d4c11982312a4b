"""Extraction with an LLM: one call a turn."""

import time

from django.conf import settings

from memories import aliases
from memories.extraction import client, reply, verify
from memories.extraction.calling.options import MAX_TOKENS
from memories.extraction.endpoints import Connection
from memories.extraction.findings import ExtractionError, Findings
from memories.extraction.llm import doubt, fitting, known, prompt, record
from memories.extraction.turn import Turn
from memories.models import Memory

# Of the room that the instructions leave. What the message doesn't need goes to the others.
MESSAGE_SHARE = 0.6
KNOWN_SHARE = 0.6
TOPICS_SHARE = 0.1
FRAME_TOKENS = 100  # The date, and the names of the turn's fields.

__getattr__ = aliases.retired_names(__name__)


def extract(turn: Turn, connection: Connection) -> Findings:
    kinds = turn.source.namespace.policy.in_force.allowed_kinds
    question, memories = _question(turn, connection)
    started = time.monotonic()
    answer = client.complete(connection, prompt.messages(question, kinds), prompt.schema(kinds))
    record.note_pace(connection, time.monotonic() - started)
    proposals, complete = reply.parse(answer)
    shown = {str(number): memory for number, memory in enumerate(memories, 1)}
    findings = verify.verify(proposals, turn, shown)
    record.note(connection, findings)
    if record.of(connection).is_doubted:
        doubt.apply(findings, turn)
    if not complete:
        findings.error = ExtractionError(
            "The LLM's reply was cut off or malformed. Its whole facts were kept."
        )
    return findings


def _question(turn: Turn, connection: Connection) -> tuple[prompt.Input, list[Memory]]:
    """As much of the turn as fits the context, and the memories that are shown with it."""
    source = turn.source
    room = settings.LLM_CONTEXT - MAX_TOKENS - prompt.FIXED_TOKENS - FRAME_TOKENS
    # Topics that don't fit are still kept out afterwards.
    topics = fitting.first(source.namespace.never_remember, int(room * TOPICS_SHARE))
    room -= sum(map(fitting.tokens, topics))
    latest = fitting.latest(turn.text, turn.sentences, int(room * MESSAGE_SHARE))
    room -= fitting.tokens(latest)
    memories = known.near(source, latest, int(room * KNOWN_SHARE), local_only=connection.is_trusted)
    room -= sum(fitting.tokens(memory.content) + fitting.ENTRY_TOKENS for memory in memories)
    question = prompt.Input(
        source.local_time.date(),
        latest,
        fitting.earlier(source.messages[:-1], room),
        [prompt.Known(memory.content, memory.last_said_on) for memory in memories],
        topics,
    )
    return question, memories
