"""The routes that only the plugins call."""

from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories import limits
from memories.access import Caller
from memories.api.base import Messages, Name, View
from memories.api.serializers import ResultSerializer
from memories.api.sources import Places, RetainSerializer
from memories.curate import forget
from memories.errors import ForbiddenError
from memories.retain import team_questions, turns
from memoryhub.accounts.authentication import SwitchingAuthentication
from memoryhub.accounts.models import Service
from memoryhub.accounts.removal import delete_person
from memoryhub.openwebui import deletions, directory, shares

SOURCE_PREFIX = deletions.SOURCE_PREFIX  # A released name.
# It has to fit in a source's id, with the prefix and a UUID.
MESSAGE_ID_CHARS = 200


class RememberSerializer(serializers.Serializer):
    content = serializers.CharField(max_length=limits.CONTENT_CHARS)
    chat_id = Name()
    message_id = Name(max_length=MESSAGE_ID_CHARS, help_text="Of the message being answered.")
    places = Places()
    messages = Messages(
        source="chat",
        required=False,
        help_text="Up to the one being answered, which may ask that nothing be saved.",
    )


class TurnSerializer(RetainSerializer):
    id = serializers.CharField(
        max_length=limits.ID_CHARS - len(team_questions.SUFFIX), help_text="As retain will get it."
    )
    model_options = None  # type: ignore[assignment]


class TeamQuestionSerializer(serializers.Serializer):
    id = serializers.IntegerField(help_text="Of the question in Review. Answer share or discard.")
    title = serializers.CharField()
    text = serializers.CharField(help_text="What the team would get.")
    help = serializers.CharField()
    outcomes = serializers.DictField(
        child=serializers.CharField(), help_text="What to tell the person after each answer."
    )


class SharesSerializer(serializers.Serializer):
    note = serializers.CharField(allow_blank=True, help_text="For the model. It names no team.")
    questions = TeamQuestionSerializer(many=True)
    refusals = serializers.ListField(child=serializers.CharField(), help_text="For the person.")


class ChatsSerializer(serializers.Serializer):
    chat_ids = serializers.ListField(child=Name(allow_blank=False), max_length=limits.FORGET_IDS)


class PeopleSerializer(serializers.Serializer):
    people = serializers.ListField(child=serializers.CharField())


class DirectoryTeamSerializer(serializers.Serializer):
    id = serializers.CharField()
    name = serializers.CharField()


class DirectoryPersonSerializer(DirectoryTeamSerializer):
    email = serializers.CharField(allow_blank=True)
    active = serializers.BooleanField()
    teams = serializers.ListField(child=serializers.CharField(), help_text="Their ids.")


class DirectorySerializer(serializers.Serializer):
    teams = DirectoryTeamSerializer(many=True)
    people = DirectoryPersonSerializer(many=True)


class WhoseChatSerializer(serializers.Serializer):
    person = Name(required=True, allow_blank=False)
    chat_id = Name(required=True, allow_blank=False)


class KnownMessagesSerializer(serializers.Serializer):
    message_ids = serializers.ListField(child=serializers.CharField())
    quoted_ids = serializers.ListField(
        child=serializers.CharField(), help_text="The messages of which some words are held."
    )


class ChangedMessagesSerializer(serializers.Serializer):
    chat_id = Name(required=True, allow_blank=False)
    deleted = serializers.ListField(
        child=Name(allow_blank=False, max_length=MESSAGE_ID_CHARS),
        max_length=limits.FORGET_IDS,
        default=list,
    )
    contents = serializers.DictField(default=dict, help_text="What messages say now, by their ids.")


class RememberView(View):
    @extend_schema(request=RememberSerializer, responses=ResultSerializer)
    def post(self, request: Request) -> Response:
        """Keeps what a model wants remembered, under the same choices as the rest of its chat."""
        note = self.valid(RememberSerializer)
        prefix = deletions.note_prefix(note.pop("message_id", ""))
        return Response(turns.note(self.caller, prefix, **note).as_json())


class SharesView(View):
    reader = TurnSerializer()

    @extend_schema(request=TurnSerializer, responses=SharesSerializer)
    def post(self, request: Request) -> Response:
        """What to ask the person, if their message wants something shared with a team.

        It shares nothing, and asks about each message once.
        """
        turn = self.read_by(self.reader)
        asked = turns.ask_to_share(self.caller, turn.pop("id"), turn.pop("messages"), **turn)
        return Response(shares.described(self.caller, asked))


class ChatsView(View):
    @extend_schema(responses=ChatsSerializer)
    def get(self, request: Request) -> Response:
        """The Open WebUI chats that the person's sources came from."""
        sources = deletions.from_chats(self.caller.personal)
        return Response({"chat_ids": sources.values_list("chat_id", flat=True).distinct()})


class DeletedChatsView(View):
    @extend_schema(request=ChatsSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Forgets what came only from these chats, if the person chose that."""
        deletions.follow_chats(self.caller, self.valid(ChatsSerializer)["chat_ids"])
        return Response(status=204)


class MessagesView(View):
    @extend_schema(parameters=[WhoseChatSerializer], responses=KnownMessagesSerializer)
    def get(self, request: Request) -> Response:
        """The messages of one chat that its owner's sources came from.

        The owner is a parameter, since the header would make an account for someone who has none.
        """
        service = _service_of(self.caller)
        asked = self.valid(WhoseChatSerializer, request.query_params)
        people = service.people.filter(is_agent=False, is_active=True)
        person = people.filter(external_id=asked["person"]).first()
        if not person:
            return Response({"message_ids": [], "quoted_ids": []})
        namespace = Caller(person, service=service).personal
        known = deletions.by_message(namespace, asked["chat_id"])
        quoted = deletions.quotes(namespace, asked["chat_id"])
        return Response({"message_ids": list(known), "quoted_ids": list(quoted)})


class ChangedMessagesView(View):
    @extend_schema(request=ChangedMessagesSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Forgets what came only from deleted or edited messages, if the person chose that."""
        deletions.follow_messages(self.caller, **self.valid(ChangedMessagesSerializer))
        return Response(status=204)


class PeopleView(View):
    @extend_schema(responses=PeopleSerializer)
    def get(self, request: Request) -> Response:
        """The service's ids for those of its people who have sources from its chats."""
        people = deletions.people_with_chats(_service_of(self.caller))
        return Response({"people": people.values_list("external_id", flat=True)})


class DirectoryView(View):
    @extend_schema(responses=DirectorySerializer)
    def get(self, request: Request) -> Response:
        """The service's people and open teams as they are known here, for it to correct."""
        service = _service_of(self.caller)
        return Response({"teams": directory.teams(service), "people": directory.people(service)})


class PersonView(View):
    # People are often switched off before they are deleted.
    authentication_classes = (SwitchingAuthentication,)

    @extend_schema(responses={204: None})
    @transaction.atomic
    def delete(self, request: Request) -> Response:
        """Erases the layer of someone whom the service has deleted, and any account it made."""
        namespace = self.caller.personal
        person = self.caller.person
        if not (self.caller.service and person):
            raise ForbiddenError("Only the person's service can say that it has deleted them.")
        if person.has_usable_password():
            forget.wipe(self.caller, namespace)
        else:
            delete_person(person)
        return Response(status=204)


def _service_of(caller: Caller) -> Service:
    if not caller.service:
        raise ForbiddenError("Only a service can ask about its people.")
    return caller.service
