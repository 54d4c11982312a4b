"""The shapes that several routes reply with."""

from rest_framework import serializers

from memories.models import Evidence, Memory, Outcome
from policies.models import Layer

SCOPE_HELP = (
    "Recalled only there. Blank: anywhere. It hides nothing: everyone can read a public memory."
)
LOCAL_ONLY_HELP = (
    "Recalled only for the models that the admin trusts. Everyone can read a public memory."
)
ACTOR_HELP = (
    "A name, 'a deleted account', or 'someone' if no name was given. Null if MemoryHub did it."
)


class MemorySerializer(serializers.ModelSerializer):
    layer = serializers.ChoiceField(Layer.choices)
    team = serializers.CharField(
        allow_null=True,
        read_only=True,
        help_text="Its team's id, as the service knows it.",
    )
    document_id = serializers.UUIDField(allow_null=True, read_only=True, help_text="Of a passage.")
    team_name = serializers.CharField(allow_null=True, read_only=True)

    class Meta:
        model = Memory
        fields: tuple[str, ...] = (
            "id",
            "layer",
            "team",
            "team_name",
            "content",
            "title",
            "section",
            "document_id",
            "kind",
            "tags",
            "status",
            "pinned",
            "scope",
            "local_only",
            "expires_at",
            "at",
            "created_at",
            "updated_at",
            "version",
            "reason",
            "last_said_at",
            "held_until",
            "in_profile",
            "event_from",
            "event_until",
            "event_yearly",
        )
        extra_kwargs = {
            "scope": {"help_text": SCOPE_HELP},
            "local_only": {"help_text": LOCAL_ONLY_HELP},
        }


class EvidenceSerializer(serializers.ModelSerializer):
    id = serializers.CharField(
        source="source.external_id", allow_null=True, help_text="As given to retain."
    )
    chat_id = serializers.CharField(source="source.chat_id", allow_null=True)

    class Meta:
        model = Evidence
        fields = ("id", "chat_id", "channel", "quote", "at")


class ResultSerializer(serializers.Serializer):
    outcome = serializers.ChoiceField(Outcome.choices)
    id = serializers.UUIDField(allow_null=True)
    reason = serializers.CharField()
