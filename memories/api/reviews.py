from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.base import InLayer, View
from memories.api.serializers import MemorySerializer, ResultSerializer
from memories.curate import review, team_answers
from memories.models import Decision, Review
from policies.models import Layer


class ReviewFilterSerializer(InLayer):
    layer = serializers.ChoiceField(
        Layer.choices, default=Layer.PERSONAL, help_text="public is for moderators."
    )


class ReviewSerializer(serializers.ModelSerializer):
    memory = MemorySerializer()
    other = MemorySerializer(allow_null=True, help_text="The older one of a pair.")
    answers = serializers.SerializerMethodField()
    team = serializers.CharField(
        source="team.external_id", allow_null=True, help_text="The one that share would give it to."
    )
    text_for_team = serializers.SerializerMethodField()

    class Meta:
        model = Review
        fields = (
            "id",
            "kind",
            "memory",
            "other",
            "note",
            "answers",
            "created_at",
            "team",
            "text_for_team",
        )

    def get_answers(self, question: Review) -> list[str]:
        return list(review.ANSWERS[question.kind])

    def get_text_for_team(self, question: Review) -> str | None:
        if not question.team_id:
            return None
        return team_answers.text_for_team(question)


class AnswerSerializer(serializers.Serializer):
    answer = serializers.CharField(help_text="One of the question's answers.")
    shown = serializers.CharField(
        default="", help_text="With share: the text that was confirmed. If it differs by now: 409."
    )


class SkippedSerializer(serializers.ModelSerializer):
    content = serializers.CharField(source="candidate.content")
    quote = serializers.CharField(source="candidate.quote")

    class Meta:
        model = Decision
        fields = ("id", "content", "quote", "reason", "memory", "created_at")


class ReviewsView(View):
    @extend_schema(parameters=[ReviewFilterSerializer], responses=ReviewSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The open questions, oldest first."""
        namespace = self.namespace(self.valid(ReviewFilterSerializer, request.query_params))
        return self.page(ReviewSerializer, review.open_reviews(self.caller, namespace.key))


class AnswerView(View):
    @extend_schema(request=AnswerSerializer, responses=MemorySerializer)
    def post(self, request: Request, review_id: int) -> Response:
        """Answers a question.

        Returns the memory that it was about or, of a pair, the one that stays.
        """
        given = self.valid(AnswerSerializer)
        memory = review.answer(self.caller, review_id, given["answer"], given["shown"])
        return Response(MemorySerializer(memory).data)


class SkippedView(View):
    @extend_schema(responses=SkippedSerializer(many=True))
    def get(self, request: Request) -> Response:
        """What recent chats said that added too little to be kept."""
        return self.page(SkippedSerializer, review.skipped(self.caller))


class KeepSkippedView(View):
    @extend_schema(request=None, responses=ResultSerializer)
    def post(self, request: Request, decision_id: int) -> Response:
        """Keeps it after all."""
        return Response(review.keep_skipped(self.caller, decision_id).as_json())
