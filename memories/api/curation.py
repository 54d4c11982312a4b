"""Bulk actions, merges, links, revisions, restoring and suggesting."""

from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories import limits
from memories.api.base import Name, View
from memories.api.memories import FilterSerializer
from memories.api.serializers import ACTOR_HELP, MemorySerializer, ResultSerializer
from memories.curate import bulk, changes, editing, merge
from memories.curate.browse import Filters, browse
from memories.models import Descent, Link, Revision
from memories.store import sharing


class BulkSerializer(serializers.Serializer):
    action = serializers.ChoiceField(bulk.ACTIONS, help_text="forget can't be undone.")
    ids = serializers.ListField(
        child=serializers.UUIDField(), max_length=limits.FORGET_IDS, required=False
    )
    filter = FilterSerializer(required=False, help_text="Everything that GET memories would list.")
    tag = Name(help_text="For tag and untag.")
    count = serializers.IntegerField(
        required=False,
        min_value=0,
        help_text="How many you expect to act on. With any other number, the reply is 409.",
    )

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        if ("ids" in data) == ("filter" in data):
            raise serializers.ValidationError("Give either ids or a filter.")
        # A mistyped filter would otherwise select everything.
        unknown = set(self.initial_data.get("filter", ())) - set(FilterSerializer().fields)
        if unknown:
            problem = f"There is no filter called {min(unknown)}."
            raise serializers.ValidationError({"filter": problem})
        return data


class BatchSerializer(serializers.Serializer):
    changed = serializers.ListField(child=serializers.UUIDField())
    refused = serializers.DictField(child=serializers.CharField(), help_text="The reason, by id.")
    passed_over = serializers.IntegerField(help_text="How many the action did not apply to.")


class MergeSerializer(serializers.Serializer):
    ids = serializers.ListField(
        source="memory_ids",
        child=serializers.UUIDField(),
        min_length=2,
        max_length=limits.MERGE_MEMORIES,
    )
    content = Name(
        max_length=limits.CONTENT_CHARS, help_text="By default, their texts one after the other."
    )
    title = Name(max_length=limits.TITLE_CHARS)
    kind = Name(max_length=limits.KIND_CHARS)


class SuggestSerializer(serializers.Serializer):
    content = Name(max_length=limits.CONTENT_CHARS, help_text="By default, the memory's own text.")
    title = Name(max_length=limits.TITLE_CHARS)
    kind = Name(max_length=limits.KIND_CHARS)


class PartsSerializer(serializers.Serializer):
    parts = MemorySerializer(many=True)


class LinkSerializer(serializers.ModelSerializer):
    descent = serializers.CharField(
        read_only=True,
        help_text=f"Of a replaces link, one of: {', '.join(Descent.values)}. Otherwise blank.",
    )

    class Meta:
        model = Link
        fields = read_only_fields = (
            "id",
            "origin",
            "target",
            "kind",
            "automatic",
            "created_at",
            "descent",
        )


class NewLinkSerializer(serializers.Serializer):
    origin = serializers.UUIDField(source="origin_id")
    target = serializers.UUIDField(source="target_id")
    kind = serializers.ChoiceField(editing.HAND_MADE_LINKS, default=Link.Kind.RELATED)


class RevisionSerializer(serializers.ModelSerializer):
    actor = serializers.CharField(source="by", allow_null=True, help_text=ACTOR_HELP)
    merged_into = serializers.UUIDField(
        source="merged_into.memory_id", allow_null=True, help_text="Of a merge."
    )

    class Meta:
        model = Revision
        fields = (
            "version",
            "action",
            "actor",
            "content",
            "title",
            "kind",
            "tags",
            "status",
            "merged_into",
            "created_at",
        )


class BulkView(View):
    @extend_schema(request=BulkSerializer, responses=BatchSerializer)
    def post(self, request: Request) -> Response:
        """Does one thing to many memories of one layer."""
        data = self.valid(BulkSerializer)
        if "ids" in data:
            memories = bulk.by_id(self.caller, data["ids"])
        else:
            namespace = self.namespace(data["filter"])
            memories = browse(self.caller, Filters(namespace.key, **data["filter"]))
        batch = bulk.apply(
            self.caller, data["action"], memories, data.get("tag", ""), expected=data.get("count")
        )
        return Response(BatchSerializer(batch).data)


class MergeView(View):
    @extend_schema(request=MergeSerializer, responses=MemorySerializer)
    def post(self, request: Request) -> Response:
        """Makes one memory of several, with all their tags, links and sources."""
        whole = merge.merge(self.caller, **self.valid(MergeSerializer))
        return Response(MemorySerializer(whole).data)


class UnmergeView(View):
    @extend_schema(request=None, responses=PartsSerializer)
    def post(self, request: Request, memory_id: UUID) -> Response:
        """Undoes a merge: the parts come back, and the merged memory goes to the trash."""
        parts = merge.unmerge(self.caller, memory_id)
        return Response(PartsSerializer({"parts": parts}).data)


class RestoreView(View):
    @extend_schema(request=None, responses=MemorySerializer)
    def post(self, request: Request, memory_id: UUID) -> Response:
        """Brings back a memory that was trashed, replaced or expired."""
        memory = editing.restore(self.caller, memory_id)
        return Response(MemorySerializer(memory).data)


class SuggestView(View):
    @extend_schema(request=SuggestSerializer, responses=ResultSerializer)
    def post(self, request: Request, memory_id: UUID) -> Response:
        """Sends the moderators a copy, perhaps reworded, for the public layer."""
        result = sharing.suggest(self.caller, memory_id, **self.valid(SuggestSerializer))
        return Response(result.as_json())


class RevisionsView(View):
    @extend_schema(responses=RevisionSerializer(many=True))
    def get(self, request: Request, memory_id: UUID) -> Response:
        """Its history, newest first."""
        memory = self.caller.memory(memory_id)
        return self.page(RevisionSerializer, editing.revisions_of(self.caller, memory))


class RestoreRevisionView(View):
    @extend_schema(request=None, responses=MemorySerializer)
    def post(self, request: Request, memory_id: UUID, version: int) -> Response:
        """Brings back an earlier wording, as a new revision."""
        with changes.listed(self.caller, memory_id):
            memory = editing.restore_revision(self.caller, memory_id, version)
        return Response(MemorySerializer(memory).data)


class LinksView(View):
    @extend_schema(responses=LinkSerializer(many=True))
    def get(self, request: Request, memory_id: UUID) -> Response:
        """The links to and from it."""
        memory = self.caller.memory(memory_id)
        return self.page(LinkSerializer, editing.links_of(self.caller, memory))


class NewLinkView(View):
    @extend_schema(request=NewLinkSerializer, responses=LinkSerializer)
    def post(self, request: Request) -> Response:
        """Links two memories of one layer. A repeat returns the same link."""
        link = editing.link(self.caller, **self.valid(NewLinkSerializer))
        return Response(LinkSerializer(link).data)


class LinkView(View):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, link_id: int) -> Response:
        """Removes a link."""
        editing.unlink(self.caller, link_id)
        return Response(status=204)
