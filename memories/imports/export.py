"""Writes a layer's memories as a file, piece by piece."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from typing import Any

import regex
from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from pydantic_core import to_json

from memories.access import Caller
from memories.imports import archive
from memories.imports.archive import Archived, PastRevision, PastSource, Tie, fields_of
from memories.models import Memory, Status

MEDIA_TYPES = {"json": "application/json", "csv": "text/csv; charset=utf-8"}
COLUMNS = ("content", "title", "kind", "tags", "at", "pinned", "status", "scope", "local_only", "expires_at")
CHUNK = 500


def export(caller: Caller, layer: str, file_format: str) -> Iterator[str]:
    """JSON holds everything, and CSV the memories that are in use or paused."""
    namespace = caller.namespace(layer)
    if namespace.is_public:
        caller.require_moderator()
    memories = caller.memories().filter(namespace=namespace).order_by("created_at", "pk")
    return _as_csv(memories) if file_format == "csv" else _as_json(memories, layer)


def download(caller: Caller, layer: str, file_format: str) -> StreamingHttpResponse:
    name = f"memoryhub-{layer}-{timezone.localdate()}.{file_format}"
    headers = {"Content-Disposition": content_disposition_header(True, name), "Cache-Control": "no-store"}
    return StreamingHttpResponse(export(caller, layer, file_format), MEDIA_TYPES[file_format], headers=headers)


def _as_json(memories: QuerySet[Memory], layer: str) -> Iterator[str]:
    head = {"format": archive.FORMAT, "version": archive.VERSION, "layer": layer, "exported_at": timezone.now()}
    yield to_json(head).decode().removesuffix("}") + ',"memories":['
    for number, memory in enumerate(memories.prefetch_related("revisions", "evidence", "links_out").iterator(CHUNK)):
        yield (",\n" if number else "\n") + to_json(_archived(memory)).decode()
    yield "\n]}\n"


def _archived(memory: Memory) -> dict[str, Any]:
    return fields_of(
        memory,
        Archived,
        merged_into=memory.merged_into_id,
        revisions=[fields_of(row, PastRevision, by_person=bool(row.actor_id)) for row in memory.revisions.all()][::-1],
        sources=[fields_of(row, PastSource) for row in memory.evidence.all()],
        links=[fields_of(link, Tie, target=link.target_id) for link in memory.links_out.all()],
    )


def _as_csv(memories: QuerySet[Memory]) -> Iterator[str]:
    # Without the byte-order mark, Excel takes UTF-8 for its own code page.
    yield "\ufeff" + _line(COLUMNS)
    for memory in memories.filter(status__in=[Status.ACTIVE, Status.PAUSED]).iterator(CHUNK):
        yield _line(_cell(getattr(memory, name)) for name in COLUMNS)


def _cell(value: Any) -> str:
    if isinstance(value, list):
        plain = not any(regex.search(r"[,;|\[]", tag) for tag in value)
        value = ", ".join(value) if plain else json.dumps(value, ensure_ascii=False)
    text = "" if value is None else str(value)
    return f"'{text}" if regex.match(archive.FORMULA, text) else text


def _line(cells: Iterable[str]) -> str:
    csv.writer(line := io.StringIO(), quoting=csv.QUOTE_ALL).writerow(cells)
    return line.getvalue()
