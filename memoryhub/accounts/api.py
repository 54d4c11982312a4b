from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.base import Name, View
from memoryhub.accounts import keys, links
from memoryhub.accounts.models import Key, digest


class SignInLinkSerializer(serializers.Serializer):
    name = Name(write_only=True, help_text="What the pages call the person.")
    url = serializers.URLField(
        read_only=True, help_text="Add ?next=/review to land on another page."
    )


class KeySerializer(serializers.ModelSerializer):
    class Meta:
        model = Key
        fields: tuple[str, ...] = ("id", "name", "prefix", "created_at")


class NewKeySerializer(KeySerializer):
    key = serializers.CharField(read_only=True, help_text="Shown only this once.")

    class Meta(KeySerializer.Meta):
        fields = (*KeySerializer.Meta.fields, "key")


class SignInLinksView(View):
    @extend_schema(request=SignInLinkSerializer, responses=SignInLinkSerializer)
    def post(self, request: Request) -> Response:
        """With a service key: a link that signs the person in, once, within five minutes."""
        options = self.valid(SignInLinkSerializer)
        return Response({"url": links.issue(self.caller, request, **options)})


class KeysView(View):
    @extend_schema(responses=KeySerializer(many=True))
    def get(self, request: Request) -> Response:
        """The caller's personal keys."""
        return self.page(KeySerializer, keys.of(self.caller))

    @extend_schema(request=KeySerializer, responses={201: NewKeySerializer})
    def post(self, request: Request) -> Response:
        """Makes a personal key."""
        secret = keys.issue(self.caller, **self.valid(KeySerializer))
        key = Key.objects.get(digest=digest(secret))
        return Response(KeySerializer(key).data | {"key": secret}, 201)


class KeyView(View):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, key_id: int) -> Response:
        """Revokes it."""
        keys.revoke(self.caller, key_id)
        return Response(status=204)
