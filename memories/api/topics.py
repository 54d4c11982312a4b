from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories import limits
from memories.api.base import View
from memories.api.serializers import MemorySerializer
from memories.curate import topics
from memories.retain import topic_list


class EraseTopicsSerializer(serializers.Serializer):
    memory_ids = serializers.ListField(
        child=serializers.UUIDField(),
        max_length=limits.FORGET_IDS,
        help_text="Those to erase. With none, only quotes and the like are cleared.",
    )


class FoundView(View):
    @extend_schema(responses=MemorySerializer(many=True))
    def get(self, request: Request) -> Response:
        """The memories, of any status, that seem to be on a topic of `never_remember`."""
        listed = self.caller.personal.never_remember
        return self.page(MemorySerializer, topics.memories_on(self.caller, listed))


class EraseView(View):
    @extend_schema(request=EraseTopicsSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Erases these memories for good, and takes the topics out of the quotes of others."""
        listed = self.caller.personal.never_remember
        topics.erase(self.caller, listed, self.valid(EraseTopicsSerializer)["memory_ids"])
        topic_list.settle(self.caller.personal, listed)
        return Response(status=204)
