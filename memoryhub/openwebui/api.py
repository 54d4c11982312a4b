"""The routes that only the plugins call."""

from django.db import transaction
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories import limits
from memories.api.base import Name, View
from memories.api.serializers import ResultSerializer
from memories.api.sources import Places
from memories.curate import forget
from memories.errors import ForbiddenError
from memories.models import Namespace, Progress, Source
from memories.retain import turns
from memoryhub.accounts.removal import delete_person

# The filter's source ids start so too. It tells Open WebUI's chats from those of a person's other programs.
SOURCE_PREFIX = "openwebui:"


class RememberSerializer(serializers.Serializer):
    content = serializers.CharField(max_length=limits.CONTENT_CHARS)
    chat_id = Name()
    places = Places()


class ChatsSerializer(serializers.Serializer):
    chat_ids = serializers.ListField(child=Name(allow_blank=False), max_length=limits.FORGET_IDS)


class RememberView(View):
    @extend_schema(request=RememberSerializer, responses=ResultSerializer)
    def post(self, request: Request) -> Response:
        """Keeps what a model wants remembered, under the same choices as anything else from that chat."""
        return Response(turns.note(self.caller, SOURCE_PREFIX, **self.valid(RememberSerializer)).as_json())


class ChatsView(View):
    @extend_schema(responses=ChatsSerializer)
    def get(self, request: Request) -> Response:
        """The Open WebUI chats that the person's sources came from."""
        return Response({"chat_ids": _from_chats(self.caller.personal).values_list("chat_id", flat=True).distinct()})


class DeletedChatsView(View):
    @extend_schema(request=ChatsSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Forgets what came only from these chats, if the person chose that."""
        namespace, chat_ids = self.caller.personal, self.valid(ChatsSerializer)["chat_ids"]
        if namespace.forget_with_chat:
            for chat_id in filter(None, chat_ids):
                forget.forget(self.caller, chat_id=chat_id)
        else:
            # They are not listed again, so a later change of mind spares what was kept before it.
            _from_chats(namespace).filter(chat_id__in=chat_ids).update(chat_id="")
        return Response(status=204)


class PersonView(View):
    @extend_schema(responses={204: None})
    @transaction.atomic
    def delete(self, request: Request) -> Response:
        """Erases the layer of a person whom the service has deleted, and the account that it made for them."""
        namespace, person = self.caller.personal, self.caller.person
        if not (self.caller.service and person):
            raise ForbiddenError("Only the person's service can say that it has deleted them.")
        if person.has_usable_password():
            forget.wipe(self.caller, namespace)
        else:
            delete_person(person)
        return Response(status=204)


def _from_chats(namespace: Namespace) -> QuerySet[Source]:
    sources = namespace.sources.filter(external_id__startswith=SOURCE_PREFIX)
    return sources.exclude(chat_id="").exclude(status=Progress.FORGOTTEN)
