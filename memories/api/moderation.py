from functools import cached_property
from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories import limits
from memories.access import Right
from memories.api.base import InLayer, Name, View
from memories.api.serializers import ACTOR_HELP, MemorySerializer
from memories.curate import audit, fates, moderation, review, suggestions
from memories.models import ErasedSuggestion, Memory, Namespace, Review
from policies.models import Layer


class SharedLayerSerializer(InLayer):
    layer = serializers.ChoiceField([Layer.PUBLIC.value, Layer.TEAM.value], default=Layer.PUBLIC)


class SuggestionsSerializer(SharedLayerSerializer):
    all = serializers.BooleanField(
        default=False, help_text="Also those that are paused, expired, replaced, merged or trashed."
    )


class NeighbourSerializer(serializers.Serializer):
    memory = MemorySerializer()
    similarity = serializers.FloatField()


class CandidateSerializer(MemorySerializer):
    author = serializers.CharField(allow_null=True)
    nearest = serializers.SerializerMethodField(
        help_text="The approved entries that are most like it."
    )

    class Meta(MemorySerializer.Meta):
        fields = (*MemorySerializer.Meta.fields, "author", "nearest")

    @extend_schema_field(NeighbourSerializer(many=True))
    def get_nearest(self, candidate: Memory) -> Any:
        nearest = moderation.nearest_approved(candidate)
        pairs = [{"memory": memory, "similarity": similarity} for memory, similarity in nearest]
        return NeighbourSerializer(pairs, many=True).data


class ApprovalSerializer(serializers.Serializer):
    content = serializers.CharField(max_length=limits.CONTENT_CHARS, required=False)
    title = Name(max_length=limits.TITLE_CHARS)
    kind = Name(max_length=limits.KIND_CHARS)
    tags = serializers.ListField(
        child=Name(max_length=limits.TAG_CHARS), max_length=limits.TAGS, required=False
    )
    version = serializers.IntegerField(
        required=False, help_text="If it has moved past this, the reply is 409."
    )


class ReasonSerializer(serializers.Serializer):
    reason = serializers.CharField(max_length=moderation.NOTE_CHARS)


class MergeIntoSerializer(serializers.Serializer):
    into = serializers.UUIDField(help_text="The approved entry.")
    content = Name(max_length=limits.CONTENT_CHARS, help_text="That entry's new text.")
    version = serializers.IntegerField(
        required=False, help_text="If that entry has moved past this, the reply is 409."
    )


class DecisionsSerializer(serializers.Serializer):
    ids = serializers.ListField(
        child=serializers.UUIDField(), allow_empty=False, max_length=limits.BATCH_ITEMS
    )
    decision = serializers.ChoiceField(["approve", "reject"])
    reason = Name(max_length=moderation.NOTE_CHARS, help_text="Needed to reject.")


class DecidedSerializer(serializers.Serializer):
    decided = serializers.ListField(child=serializers.UUIDField())
    left = serializers.DictField(
        child=serializers.CharField(), help_text="The other ids, each with why."
    )


class ReportSerializer(serializers.ModelSerializer):
    kind = serializers.CharField(help_text="report, or MemoryHub's own conflict or duplicate.")
    memory = MemorySerializer()
    other = MemorySerializer(allow_null=True)
    reporter = serializers.CharField(allow_null=True)
    answers = serializers.SerializerMethodField()

    class Meta:
        model = Review
        fields = ("id", "kind", "memory", "other", "reporter", "note", "answers", "created_at")

    def get_answers(self, report: Review) -> list[str]:
        return list(review.ANSWERS[report.kind])


class ReportAnswerSerializer(serializers.Serializer):
    answer = serializers.CharField(help_text="One of the report's `answers`.")


class AuditEntrySerializer(serializers.Serializer):
    id = serializers.IntegerField(source="entry.pk")
    action = serializers.CharField(source="entry.action")
    actor = serializers.CharField(source="entry.by", allow_null=True, help_text=ACTOR_HELP)
    memory = serializers.UUIDField(source="entry.memory_id", allow_null=True)
    content = serializers.CharField(
        source="then.content", allow_null=True, help_text="As it was then. Null once erased."
    )
    merged_into = serializers.UUIDField(
        source="merge.merged_into.memory_id", allow_null=True, help_text="Of a merge."
    )
    created_at = serializers.DateTimeField(source="entry.created_at")


class ErasedSuggestionSerializer(serializers.ModelSerializer):
    reason = serializers.CharField(source="get_cause_display")
    suggested_from = serializers.UUIDField(
        source="suggested_from.pk", allow_null=True, help_text="The caller's own memory."
    )

    class Meta:
        model = ErasedSuggestion
        fields = ("cause", "reason", "suggested_from", "created_at", "erased_at")


class SharedLayerView(View):
    @cached_property
    def layer(self) -> Namespace:
        """That of the candidate or report in the path, or else the one that the query names."""
        if "memory_id" in self.kwargs:
            return self.caller.shared_layer(memories=self.kwargs["memory_id"])
        if "review_id" in self.kwargs:
            return self.caller.shared_layer(reviews=self.kwargs["review_id"])
        return self.namespace(self.valid(SharedLayerSerializer, self.request.query_params))


class SuggestionsView(SharedLayerView):
    @extend_schema(parameters=[SuggestionsSerializer], responses=MemorySerializer(many=True))
    def get(self, request: Request) -> Response:
        """What the caller has suggested for the public layer, or for a team.

        One that is neither waiting nor in use says why in its `reason`.
        """
        sent = suggestions.sent(self.caller, self.layer.key)
        if not self.valid(SuggestionsSerializer, request.query_params)["all"]:
            sent = [memory for memory in sent if memory.status in suggestions.LISTED]
        return self.page(MemorySerializer, sent)


class ErasedSuggestionsView(SharedLayerView):
    @extend_schema(
        parameters=[SharedLayerSerializer], responses=ErasedSuggestionSerializer(many=True)
    )
    def get(self, request: Request) -> Response:
        """The caller's suggestions that others have erased, with why. Their words are gone."""
        return self.page(ErasedSuggestionSerializer, fates.erased(self.caller, self.layer.key))


class SuggestionView(View):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, memory_id: UUID) -> Response:
        """Erases one's own suggestion, unless it has been approved."""
        suggestions.withdraw(self.caller, memory_id)
        return Response(status=204)


class ReportView(View):
    @extend_schema(request=ReasonSerializer, responses={204: None})
    def post(self, request: Request, memory_id: UUID) -> Response:
        """Tells the moderators what is wrong with a shared entry."""
        moderation.report(self.caller, memory_id, self.valid(ReasonSerializer)["reason"])
        return Response(status=204)


class ModeratorView(SharedLayerView):
    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        # Each function that changes something then asks for the right to do that.
        self.caller.require(Right.INSPECT, self.layer)


class CandidatesView(ModeratorView):
    @extend_schema(parameters=[SharedLayerSerializer], responses=CandidateSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The candidates that wait, oldest first."""
        return self.page(CandidateSerializer, moderation.queue(self.caller, self.layer.key))


class ApproveView(ModeratorView):
    @extend_schema(request=ApprovalSerializer, responses=MemorySerializer)
    def post(self, request: Request, memory_id: UUID) -> Response:
        """Approves a candidate, with any edits. If it is decided already, the reply is 409."""
        approved = moderation.approve(self.caller, memory_id, **self.valid(ApprovalSerializer))
        return Response(MemorySerializer(approved).data)


class RejectView(ModeratorView):
    @extend_schema(request=ReasonSerializer, responses=MemorySerializer)
    def post(self, request: Request, memory_id: UUID) -> Response:
        """Rejects a candidate. Its author sees the reason."""
        rejected = moderation.reject(self.caller, memory_id, **self.valid(ReasonSerializer))
        return Response(MemorySerializer(rejected).data)


class MergeIntoView(ModeratorView):
    @extend_schema(request=MergeIntoSerializer, responses=MemorySerializer)
    def post(self, request: Request, memory_id: UUID) -> Response:
        """Folds a candidate into an approved entry, and replies with that entry."""
        entry = moderation.merge_into(self.caller, memory_id, **self.valid(MergeIntoSerializer))
        return Response(MemorySerializer(entry).data)


class DecisionsView(ModeratorView):
    @extend_schema(
        parameters=[SharedLayerSerializer], request=DecisionsSerializer, responses=DecidedSerializer
    )
    def post(self, request: Request) -> Response:
        """Approves or rejects many candidates, and leaves those that were decided meanwhile."""
        options = self.valid(DecisionsSerializer)
        ids = dict.fromkeys(options.pop("ids"))
        left = moderation.decide_all(self.caller, ids, layer=self.layer.key, **options)
        decided = [memory_id for memory_id in ids if memory_id not in left]
        return Response(DecidedSerializer({"decided": decided, "left": left}).data)


class ReportsView(ModeratorView):
    @extend_schema(parameters=[SharedLayerSerializer], responses=ReportSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The open reports, and MemoryHub's own questions about the layer's entries."""
        reports = review.open_reviews(self.caller, self.layer.key)
        reports = reports.select_related("reporter", "memory__namespace", "other__namespace")
        return self.page(ReportSerializer, reports)


class ReportAnswerView(ModeratorView):
    @extend_schema(request=ReportAnswerSerializer, responses={204: None})
    def post(self, request: Request, review_id: int) -> Response:
        """Settles a report: `keep` leaves the entry, and `discard` moves it to the trash."""
        review.answer(self.caller, review_id, self.valid(ReportAnswerSerializer)["answer"])
        return Response(status=204)


class AuditView(ModeratorView):
    @extend_schema(parameters=[SharedLayerSerializer], responses=AuditEntrySerializer(many=True))
    def get(self, request: Request) -> Response:
        """Every action in the layer, newest first."""
        trail = moderation.audit_trail(self.caller, self.layer.key)
        return self.page_by(
            lambda shown: AuditEntrySerializer(audit.lines(shown), many=True).data, trail
        )
