"""Extraction with an LLM: one call a turn."""

import json
from datetime import timedelta
from pathlib import Path
from string import Template
from typing import Any

from memories.extraction import client, reply, verify
from memories.extraction.endpoints import Connection
from memories.extraction.findings import ExtractionError, Findings
from memories.extraction.turn import Turn
from memories.language import embedder, sentences
from memories.models import Memory, SiteSettings
from memories.search import finding
from policies.models import KINDS, Layer

PROMPT = Template((Path(__file__).parent / "prompt.txt").read_text(encoding="utf-8"))
EARLIER_CHARS = 1_500
SEARCHED_SENTENCES = 8


def extract(turn: Turn, connection: Connection) -> Findings:
    similar = _similar(turn, connection)
    shown = {str(number): memory for number, memory in enumerate(similar, 1)}
    personal_kinds = turn.source.namespace.policy.in_force.allowed_kinds
    public_kinds = KINDS[Layer.PUBLIC]
    instructions = PROMPT.substitute(
        personal_kinds=", ".join(personal_kinds), public_kinds=", ".join(public_kinds)
    )
    # As JSON, nothing that a person types can pass for part of the instructions.
    data = json.dumps(_data(turn, shown), ensure_ascii=False)
    messages = [{"role": "system", "content": instructions}, {"role": "user", "content": data}]
    answer = client.complete(connection, messages, _schema([*personal_kinds, *public_kinds]))
    proposals, complete = reply.parse(answer)
    findings = verify.verify(proposals, turn, shown)
    if not complete:
        findings.error = ExtractionError(
            "The LLM's reply was cut off or malformed. Its whole facts were kept."
        )
    return findings


def _similar(turn: Turn, connection: Connection) -> list[Memory]:
    site = SiteSettings.objects.get()
    # A person can give any name to a model at their own URL.
    trusted = not connection.personal and connection.model in site.trusted_models
    reach = finding.Reach(turn.source.namespace, scopes=[turn.source.scope], local_only=trusted)
    passages = dict.fromkeys([turn.text, *sentences.split(turn.text)[:SEARCHED_SENTENCES]])
    vectors = embedder.current().queries(list(passages))
    found = []
    for vector in vectors:
        found += finding.nearest(reach, vector, site.shown_memories)
    found.sort(key=lambda pair: pair[1], reverse=True)
    close = [memory for memory, similarity in found if 1 - similarity <= site.shown_distance]
    return list(dict.fromkeys(close))[: site.shown_memories]


def _data(turn: Turn, shown: dict[str, Memory]) -> dict[str, Any]:
    day = turn.source.local_time.date()
    return {
        "said_on": f"{day:%A} {day} (the day before was {day - timedelta(days=1)})",
        "known_memories": [
            {"id": number, "date": str(memory.last_said_at.date()), "content": memory.content}
            for number, memory in shown.items()
        ],
        "earlier_messages": [
            {"role": message["role"], "content": message["content"][-EARLIER_CHARS:]}
            for message in turn.source.messages[:-1]
        ],
        "latest_message": turn.text,
    }


def _schema(kinds: list[str]) -> dict[str, Any]:
    def record(**fields: Any) -> dict[str, Any]:
        return {
            "type": "object",
            "properties": fields,
            "required": list(fields),
            "additionalProperties": False,
        }

    text = {"type": "string"}
    texts = {"type": "array", "items": text, "maxItems": 6}
    proposal = record(
        quote=text,
        action=text | {"enum": ["add", "replace", "merge", "retire"]},
        ids=texts,
        layer=text | {"enum": Layer.values},
        kind=text | {"enum": list(dict.fromkeys(kinds))},
        title=text,
        content=text,
        tags=texts,
        expires={"type": ["string", "null"]},
    )
    return record(memories={"type": "array", "items": proposal, "maxItems": reply.MAX_PROPOSALS})
