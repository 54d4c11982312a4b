from typing import Any

from drf_spectacular.utils import extend_schema
from pydantic_core import to_json
from rest_framework import serializers
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from memories import limits
from memories.api.base import Messages, Moment, Name, View
from memories.api.serializers import MemorySerializer
from memories.models import Memory
from memories.recall import given, recollection, usage
from memories.recall.match import Match
from policies.models import Layer

SCORES = ("score", "meaning", "keywords", "floor")


class RecallSerializer(serializers.Serializer):
    query = serializers.CharField(required=False, allow_blank=True)
    messages = Messages(required=False)
    layers = serializers.ListField(child=serializers.ChoiceField(Layer.choices), required=False)
    k = serializers.IntegerField(
        min_value=0, max_value=limits.RECALL_K, required=False, help_text="For each layer."
    )
    scopes = serializers.ListField(child=Name(), max_length=limits.BATCH_ITEMS, required=False)
    model = Name(
        help_text="The model that will read the result. Local-only memories need a trusted one."
    )
    max_chars = serializers.IntegerField(
        min_value=0, max_value=limits.CONTEXT_CHARS, default=recollection.MAX_CHARS
    )
    standing = serializers.BooleanField(
        default=False, help_text="Adds the person's standing instructions and their profile."
    )
    at = Moment(required=False, help_text="When the message is sent, with the speaker's offset.")
    brief = serializers.BooleanField(
        default=False, help_text="Leaves out the lists of memories, and gives their `count`."
    )
    explain = serializers.BooleanField(
        default=False, help_text="Adds the near misses, and counts as no recall."
    )

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        if "query" not in data and "messages" not in data:
            raise serializers.ValidationError("Give a query or messages.")
        return data


class MatchSerializer(MemorySerializer):
    score = serializers.FloatField(help_text="meaning + keywords")
    meaning = serializers.FloatField()
    keywords = serializers.FloatField()
    floor = serializers.FloatField(help_text="The score needed for this message.")
    last_said_on = serializers.DateField(help_text="On the speaker's calendar, as in the block.")

    class Meta(MemorySerializer.Meta):
        fields = (*MemorySerializer.Meta.fields, *SCORES, "last_said_on")


class GivenSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    version = serializers.IntegerField(min_value=0, max_value=2**31 - 1)
    why = serializers.ChoiceField(given.Why.values)


class RecollectionSerializer(serializers.Serializer):
    memories = MatchSerializer(
        many=True, required=False, help_text="The pinned ones, then the best first. Not with brief."
    )
    count = serializers.IntegerField(
        required=False,
        help_text="With brief: how many pinned and relevant ones there was room for.",
    )
    given = GivenSerializer(
        many=True, required=False, help_text="With brief: each memory in the blocks, and why."
    )
    standing = MemorySerializer(
        many=True, required=False, help_text="The instructions, then the profile."
    )
    context = serializers.CharField(  # type: ignore[assignment]
        allow_blank=True, help_text="The block to inject."
    )
    pinned_context = serializers.CharField(
        allow_blank=True, help_text="Its pinned and standing part, which rarely changes."
    )
    relevant_context = serializers.CharField(allow_blank=True, help_text="The rest.")
    no_room = serializers.ListField(
        child=serializers.UUIDField(),
        required=False,
        help_text="With standing: those of the memories that did not fit in their block.",
    )
    near_misses = MatchSerializer(many=True, required=False)
    keywords_only = serializers.BooleanField(
        required=False, help_text="Present if the embeddings endpoint failed or was too slow."
    )


class QuickJSONRenderer(JSONRenderer):
    """DRF's own spells each of a reply's 150 dates and ids in Python."""

    def render(self, data: Any, *media_type_and_context: Any) -> bytes:
        return to_json(data)


class RecallView(View):
    renderer_classes = [QuickJSONRenderer]
    reader = RecallSerializer()

    @extend_schema(request=RecallSerializer, responses=RecollectionSerializer)
    def post(self, request: Request) -> Response:
        """What the assistant should know for a message."""
        options = self.read_by(self.reader)
        query = options.pop("query", "")
        chat = options.pop("messages", [])
        explain = options.pop("explain")
        brief = options.pop("brief")
        found = recollection.recall(self.caller, query or chat, **options)
        reply: dict[str, Any] = {
            "context": found.context,
            "pinned_context": found.pinned_context,
            "relevant_context": found.relevant_context,
        }
        if found.keywords_only:
            reply["keywords_only"] = True
        standing = found.instructions + found.profile
        if brief:
            reply["count"] = len(found.matches) - len(found.no_room)
            reply["given"] = given.of(found)
        else:
            reply["memories"] = [_as_json(match) for match in found.matches]
        if options["standing"] and not brief:
            reply["standing"] = [_fields_of(memory) for memory in standing]
            reply["no_room"] = [match.memory.pk for match in found.no_room]
        if explain:
            reply["near_misses"] = [_as_json(match) for match in found.near_misses]
        else:
            usage.note([*standing, *(match.memory for match in found.matches)])
        return Response(reply)


def _as_json(match: Match) -> dict[str, Any]:
    scores = {name: round(getattr(match, name), 4) for name in SCORES}
    return _fields_of(match.memory) | scores | {"last_said_on": match.memory.last_said_on}


def _fields_of(memory: Memory) -> dict[str, Any]:
    # MemorySerializer's shape, by hand: building a ModelSerializer takes as long as the search.
    return {name: getattr(memory, name) for name in MemorySerializer.Meta.fields}
