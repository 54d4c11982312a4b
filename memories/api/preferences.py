from django.conf import settings
from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories import limits
from memories.api.base import Name, View
from memories.curate import preferences
from memories.extraction import endpoints
from memories.models import Endpoint, Namespace, Scope
from memories.retain import topic_list


class ScopeSerializer(serializers.ModelSerializer):
    class Meta:
        model = Scope
        fields = ("name", "label", "apart")


class SettingsSerializer(serializers.ModelSerializer):
    scopes = ScopeSerializer(many=True, read_only=True)
    apart = serializers.ListField(
        child=Name(allow_blank=False),
        max_length=limits.FORGET_IDS,
        write_only=True,
        required=False,
        help_text="The names of all the scopes to keep apart.",
    )
    never_remember = serializers.ListField(
        child=Name(allow_blank=False, max_length=limits.TOPIC_CHARS),
        max_length=limits.TOPICS,
        required=False,
        help_text="All the topics, in the person's words, on which nothing is learnt from chats.",
    )
    admins_can_read = serializers.SerializerMethodField(
        help_text="Whether the operator lets admins read your text."
    )

    class Meta:
        model = Namespace
        fields = (
            *preferences.CHOICES,
            "scopes",
            "apart",
            "never_remember",
            "new_topics",
            "admins_can_read",
        )

    def get_admins_can_read(self, namespace: Namespace) -> bool:
        return bool(settings.ADMINS_READ_PERSONAL)


class OwnLLMSerializer(serializers.Serializer):
    url = Name(max_length=500, default="", help_text="Blank uses the site's LLM.")
    model = Name(default="")
    key = Name(
        max_length=4000,
        write_only=True,
        help_text="Left out, the old one stays, unless the URL changes.",
    )
    has_key = serializers.SerializerMethodField()

    def get_has_key(self, endpoint: Endpoint) -> bool:
        return bool(endpoint.encrypted_key)


class AnsweredSerializer(serializers.Serializer):
    model = serializers.CharField()


class SettingsView(View):
    @extend_schema(responses=SettingsSerializer)
    def get(self, request: Request) -> Response:
        """The person's choices about their memory."""
        return Response(SettingsSerializer(self.caller.personal).data)

    @extend_schema(request=SettingsSerializer, responses=SettingsSerializer)
    @transaction.atomic
    def patch(self, request: Request) -> Response:
        """Changes any of them."""
        choices = self.valid(SettingsSerializer)
        if "never_remember" in choices:
            topic_list.replace(self.caller.personal, choices.pop("never_remember"))
        if "apart" in choices:
            preferences.keep_apart(self.caller, choices.pop("apart"))
        namespace = preferences.choose(self.caller, **choices)
        return Response(SettingsSerializer(namespace).data)


class OwnLLMView(View):
    @extend_schema(responses=OwnLLMSerializer)
    def get(self, request: Request) -> Response:
        """The person's own LLM. Its key is never shown."""
        return Response(OwnLLMSerializer(preferences.own_llm(self.caller)).data)

    @extend_schema(request=OwnLLMSerializer, responses=OwnLLMSerializer)
    def put(self, request: Request) -> Response:
        """Sets it. All blank removes it."""
        endpoints.set_own(self.caller.personal, **self.valid(OwnLLMSerializer))
        return self.get(request)


class CheckLLMView(View):
    @extend_schema(request=None, responses=AnsweredSerializer)
    def post(self, request: Request) -> Response:
        """Calls the LLM that reads this person's turns. If it fails, the error says why."""
        return Response({"model": preferences.check_llm(self.caller)})
