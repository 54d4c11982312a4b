from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories import limits
from memories.api.base import InLayer, Moment, Name, View
from memories.api.serializers import (
    LOCAL_ONLY_HELP,
    SCOPE_HELP,
    EvidenceSerializer,
    MemorySerializer,
    ResultSerializer,
)
from memories.curate import changes, editing
from memories.curate.browse import CURRENT, QUERY_CHARS, Filters, browse
from memories.models import Status
from memories.store import gate
from memories.store.candidate import Candidate


class ItemSerializer(serializers.Serializer):
    content = serializers.CharField(max_length=limits.CONTENT_CHARS)
    title = Name(max_length=limits.TITLE_CHARS)
    kind = Name(max_length=limits.KIND_CHARS)
    tags = serializers.ListField(
        child=Name(max_length=limits.TAG_CHARS), max_length=limits.TAGS, required=False
    )
    at = Moment(required=False, help_text="When it was said.")
    pinned = serializers.BooleanField(required=False)
    scope = Name(help_text=SCOPE_HELP)
    local_only = serializers.BooleanField(required=False, help_text=LOCAL_ONLY_HELP)
    expires_at = Moment(required=False, allow_null=True)
    in_profile = serializers.BooleanField(
        required=False,
        allow_null=True,
        help_text="Puts it in the owner's profile, or keeps it out. Null: chosen automatically.",
    )


class AddSerializer(InLayer):
    items = serializers.ListField(
        child=ItemSerializer(), allow_empty=False, max_length=limits.BATCH_ITEMS
    )


class AddedSerializer(serializers.Serializer):
    results = ResultSerializer(many=True)


class ChangeSerializer(ItemSerializer):
    content = serializers.CharField(max_length=limits.CONTENT_CHARS, required=False)
    status = serializers.ChoiceField(editing.SWITCHABLE, required=False)
    version = serializers.IntegerField(
        required=False, help_text="If the memory has moved past it, the reply is 409."
    )


class FilterSerializer(InLayer):
    status = serializers.ChoiceField(
        [*Status.values, CURRENT], required=False, help_text="current: active or paused."
    )
    q = Name(max_length=QUERY_CHARS, help_text="Searches by meaning and keyword.")
    kind = Name()
    tag = Name()
    scope = Name()
    pinned = serializers.BooleanField(required=False)
    since = serializers.DateField(required=False)
    until = serializers.DateField(required=False)


class MemoryDetailSerializer(MemorySerializer):
    sources = EvidenceSerializer(many=True)
    recalled_at = serializers.DateTimeField(allow_null=True)

    class Meta(MemorySerializer.Meta):
        fields = (*MemorySerializer.Meta.fields, "sources", "recalled_at")


class MemoriesView(View):
    @extend_schema(parameters=[FilterSerializer], responses=MemorySerializer(many=True))
    def get(self, request: Request) -> Response:
        """Lists memories: by default the caller's active personal ones, newest first."""
        asked = self.valid(FilterSerializer, request.query_params.dict())
        namespace = self.namespace(asked)
        filters = Filters(namespace.key, **asked)
        return self.page(MemorySerializer, browse(self.caller, filters))

    @extend_schema(request=AddSerializer, responses=AddedSerializer)
    def post(self, request: Request) -> Response:
        """Adds memories through the gate. They can be recalled at once."""
        data = self.valid(AddSerializer)
        candidates = [Candidate(**item, reason="Added through the API.") for item in data["items"]]
        results = gate.admit(self.caller, self.namespace(data), candidates)
        return Response({"results": [result.as_json() for result in results]})


class MemoryView(View):
    @extend_schema(responses=MemoryDetailSerializer)
    def get(self, request: Request, memory_id: UUID) -> Response:
        """One memory, with the words that it came from."""
        memory = self.caller.memory(memory_id)
        sources = EvidenceSerializer(editing.sources_of(self.caller, memory), many=True).data
        reply = MemorySerializer(memory).data | {"sources": sources, "recalled_at": None}
        if hasattr(memory, "usage"):
            reply["recalled_at"] = memory.usage.recalled_at
        return Response(reply)

    @extend_schema(request=ChangeSerializer, responses=MemorySerializer)
    def patch(self, request: Request, memory_id: UUID) -> Response:
        """Edits, pins, pauses or resumes it."""
        edits = self.valid(ChangeSerializer)
        with changes.listed(self.caller, memory_id):
            memory = editing.edit(self.caller, memory_id, **edits)
        return Response(MemorySerializer(memory).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, memory_id: UUID) -> Response:
        """Moves it to the trash."""
        with changes.listed(self.caller, memory_id):
            editing.trash(self.caller, memory_id)
        return Response(status=204)
