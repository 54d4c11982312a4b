"""Open WebUI's own memory routes, over the caller's personal layer, for scripts that use them."""

from typing import Any
from uuid import UUID

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories import limits
from memories.api.base import Name, View
from memories.curate import changes, editing, forget
from memories.curate.browse import Filters, browse
from memories.errors import NotFoundError, RefusedError
from memories.models import LIVE, Memory
from memories.recall import fallback, ranking
from memories.search.finding import Reach
from memories.store import gate
from memories.store.candidate import Candidate


class WordsSerializer(serializers.Serializer):
    content = serializers.CharField(max_length=limits.CONTENT_CHARS)
    path = Name(source="title", max_length=limits.TITLE_CHARS)


class UpdateSerializer(WordsSerializer):
    content = serializers.CharField(max_length=limits.CONTENT_CHARS, required=False)


class QuerySerializer(serializers.Serializer):
    content = serializers.CharField(max_length=limits.MESSAGE_CHARS)
    k = serializers.IntegerField(min_value=1, default=1)


class SearchSerializer(serializers.Serializer):
    query = Name(max_length=1000)
    path = Name()
    memory_id = serializers.UUIDField(required=False)
    limit = serializers.IntegerField(min_value=1, default=20)


class CompatibleView(View):
    schema = None  # These are Open WebUI's to describe.

    def valid(self, serializer: type[serializers.Serializer], data: Any = None) -> dict[str, Any]:
        # Open WebUI takes null for "not given".
        body = self.request.data
        if isinstance(body, dict):
            body = {name: value for name, value in body.items() if value is not None}
        return super().valid(serializer, body)

    def handle_exception(self, exc: Exception) -> Response:
        response = super().handle_exception(exc)
        response.data["detail"] = response.data["error"]["message"]
        return response

    def row(self, memory: Memory) -> dict[str, Any]:
        person = self.caller.person
        owner = person and (person.external_id or person.username)
        fields = {"id": memory.pk, "user_id": owner, "content": memory.content, "meta": None}
        return fields | _metadata(memory)

    def own(self, memory_id: UUID) -> UUID:
        if not self.caller.personal.memories.filter(pk=memory_id, status__in=LIVE).exists():
            raise NotFoundError("There is no such memory.")
        return memory_id


class ListView(CompatibleView):
    def get(self, request: Request) -> Response:
        oldest_first = browse(self.caller, Filters()).reverse()
        return Response([self.row(memory) for memory in oldest_first])


class AddView(CompatibleView):
    def post(self, request: Request) -> Response:
        words = self.valid(WordsSerializer)
        candidate = Candidate(**words, verbatim=True, reason="Added through the API.")
        [result] = gate.admit(self.caller, self.caller.personal, [candidate])
        if not result.memory:
            raise RefusedError(result.reason)
        return Response(self.row(result.memory))


class QueryView(CompatibleView):
    def post(self, request: Request) -> Response:
        asked = self.valid(QuerySerializer)
        k = min(asked["k"], limits.RECALL_K)
        # The result is for a prompt, and nothing says which model's, or in which folder.
        reach = Reach(self.caller.personal, scopes=(), local_only=False)
        matches = fallback.run_query(
            reach.namespace, asked["content"], lambda query: ranking.rank(reach, query, k)
        )
        best = sorted(matches, key=lambda match: match.score, reverse=True)[:k]
        return Response(
            {
                "ids": [[match.memory.pk for match in best]],
                "documents": [[match.memory.content for match in best]],
                "metadatas": [[_metadata(match.memory) for match in best]],
                "distances": [[max(0, min((1 + match.score) / 2, 1)) for match in best]],
            }
        )


class SearchView(CompatibleView):
    def post(self, request: Request) -> Response:
        asked = self.valid(SearchSerializer)
        found = browse(self.caller, Filters(q=asked.get("query", "")))
        found = found.filter(title__startswith=asked.get("path", ""))
        if "memory_id" in asked:
            found = found.filter(pk=asked["memory_id"])
        limit = min(asked["limit"], limits.RECALL_K)
        return Response([self.row(memory) for memory in found[:limit]])


class UpdateView(CompatibleView):
    def post(self, request: Request, memory_id: UUID) -> Response:
        with changes.listed(self.caller, self.own(memory_id)):
            # The scripts that call this route know no kinds, and often pass on an LLM's words.
            if self.caller.memory(memory_id).is_instruction:
                raise RefusedError("This is an instruction. Change it in MemoryHub itself.")
            memory = editing.edit(self.caller, memory_id, **self.valid(UpdateSerializer))
        return Response(self.row(memory))


class DeleteView(CompatibleView):
    def delete(self, request: Request, memory_id: UUID) -> Response:
        with changes.listed(self.caller, self.own(memory_id)):
            editing.trash(self.caller, memory_id)
        return Response(True)


class DeleteAllView(CompatibleView):
    def delete(self, request: Request) -> Response:
        forget.wipe(self.caller, self.caller.personal)
        return Response(True)


class ResetView(CompatibleView):
    def post(self, request: Request) -> Response:
        """There it rebuilds the embeddings, which MemoryHub keeps current by itself."""
        return Response(True)


def _metadata(memory: Memory) -> dict[str, Any]:
    return {
        "created_at": int(memory.at.timestamp()),
        "updated_at": int(memory.updated_at.timestamp()),
        "type": "user",
        "path": memory.title or None,
    }
