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

from memories.access import Caller, Right
from memories.imports import records
from memories.imports.documents.exported import Places
from memories.imports.exports import archive
from memories.imports.exports.archive import Archived, PastRevision, PastSource, Tie, fields_of
from memories.models import ACCEPTED, Memory, Namespace

MEDIA_TYPES = {"json": "application/json", "csv": "text/csv; charset=utf-8"}
COLUMNS = (
    "content",
    "title",
    "kind",
    "tags",
    "at",
    "pinned",
    "status",
    "scope",
    "local_only",
    "expires_at",
)
CHUNK = 500


def export(caller: Caller, layer: str, file_format: str) -> Iterator[str]:
    """JSON holds everything, and CSV the memories that are in use or paused."""
    namespace = caller.namespace(layer)
    if not namespace.is_team:  # Any member may take what they can read.
        caller.require(Right.INSPECT, namespace)
    memories = caller.memories().filter(namespace=namespace).order_by("created_at", "pk")
    if file_format == "csv":
        return _as_csv(memories)
    return _as_json(memories, namespace, with_past=caller.may(Right.INSPECT, namespace))


def download(caller: Caller, layer: str, file_format: str) -> StreamingHttpResponse:
    name = f"memoryhub-{layer}-{timezone.localdate()}.{file_format}"
    headers = {
        "Content-Disposition": content_disposition_header(as_attachment=True, filename=name),
        "Cache-Control": "no-store",
    }
    pieces = export(caller, layer, file_format)
    return StreamingHttpResponse(pieces, MEDIA_TYPES[file_format], headers=headers)


def _as_json(memories: QuerySet[Memory], namespace: Namespace, *, with_past: bool) -> Iterator[str]:
    head = {
        "format": archive.FORMAT,
        "version": archive.VERSION,
        "layer": namespace.layer,
        "exported_at": timezone.now(),
    }
    if namespace.is_team:
        head["team"] = namespace.external_id
    yield to_json(head).decode().removesuffix("}") + ',"memories":['
    separator = "\n"
    places = Places(namespace)
    for memory in memories.prefetch_related("revisions", "evidence", "links_out").iterator(CHUNK):
        fields = _archived(memory, places)
        if not with_past:
            fields |= _without_past(memory)
        yield separator + to_json(fields).decode()
        separator = ",\n"
    yield "\n]}\n"


def _archived(memory: Memory, places: Places) -> dict[str, Any]:
    newest_first = [
        fields_of(row, PastRevision, by_person=bool(row.actor_id)) for row in memory.revisions.all()
    ]
    return fields_of(
        memory,
        Archived,
        document=places.of(memory),
        merged_into=memory.merged_into_id,
        revisions=newest_first[::-1],
        sources=[fields_of(row, PastSource) for row in memory.evidence.all()],
        links=[fields_of(link, Tie, target=link.target_id) for link in memory.links_out.all()],
    )


def _without_past(memory: Memory) -> dict[str, Any]:
    """Its history and its links may tell of what was never approved."""
    now = fields_of(memory, PastRevision, action="created", by_person=False)
    return {"revisions": [now], "sources": [], "links": []}


def _as_csv(memories: QuerySet[Memory]) -> Iterator[str]:
    memories = memories.filter(status__in=ACCEPTED)
    columns = list(COLUMNS)
    # Only where it says something, so that other files keep the columns that scripts expect.
    if memories.exclude(in_profile=None).exists():
        columns.append("in_profile")
    # Without the byte-order mark, Excel takes UTF-8 for its own code page.
    yield "\ufeff" + _line(columns)
    for memory in memories.iterator(CHUNK):
        yield _line(_cell(getattr(memory, name)) for name in columns)


def _cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, list):
        value = _tag_list(value)
    if regex.match(archive.FORMULA, str(value)):
        return f"'{value}"
    return str(value)


def _tag_list(tags: list[str]) -> str:
    would_be_misread = any("[" in tag or records.TAG_SEPARATOR.search(tag) for tag in tags)
    if would_be_misread:
        return json.dumps(tags, ensure_ascii=False)
    return ", ".join(tags)


def _line(cells: Iterable[str]) -> str:
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(cells)
    return line.getvalue()
