from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories import limits
from memories.access import PERSON_HEADER, Caller
from memories.api.base import Name, View
from memories.curate import groups
from memories.errors import ForbiddenError, NoPersonError
from memoryhub.accounts import keys, links, people
from memoryhub.accounts.authentication import SwitchingAuthentication
from memoryhub.accounts.models import Key, digest
from memoryhub.accounts.oidc import joining


class Label(serializers.CharField):
    """Never refused, so that an odd name or email can't keep someone in a team they have left."""

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, allow_blank=True, allow_null=True, **options)

    def run_validation(self, data: Any = serializers.empty) -> str | None:
        if isinstance(data, str):
            return data
        return None


class GroupSerializer(serializers.Serializer):
    id = serializers.CharField(max_length=limits.ID_CHARS)
    name = Label(help_text="Left out or blank, a known team keeps its name.")


class PersonSerializer(serializers.Serializer):
    name = Label(help_text="Left out or blank, the known one stays.")
    email = Label(help_text="Blank removes it. An admin's stays as it is.")
    active = serializers.BooleanField(
        required=False,
        allow_null=True,
        help_text="Has no effect on an admin, or on someone whom an admin switched off.",
    )
    teams = serializers.ListField(
        child=GroupSerializer(),
        max_length=limits.TEAMS,
        required=False,
        allow_null=True,
        help_text="All of this service's teams that they are in. New ones are made.",
    )


class JoinedTeamSerializer(serializers.Serializer):
    id = serializers.CharField(source="external_id")
    name = serializers.CharField()


class KnownPersonSerializer(serializers.Serializer):
    id = serializers.CharField(source="person.external_id")
    name = serializers.CharField(source="person.get_full_name")
    email = serializers.CharField(source="person.email")
    active = serializers.BooleanField(source="person.is_active")
    teams = JoinedTeamSerializer(many=True, help_text="Also those that others manage.")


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


class PersonView(View):
    authentication_classes = (SwitchingAuthentication,)
    reader = PersonSerializer()

    @extend_schema(request=PersonSerializer, responses=KnownPersonSerializer)
    def put(self, request: Request) -> Response:
        """With a service key: says who the person in the header is. Each field is optional."""
        service, person = self.caller.service, self.caller.person
        if not service:
            raise ForbiddenError("Only a service key can say who a person is.")
        if not person:
            raise NoPersonError(f"Name the person in the {PERSON_HEADER} header.")
        told = self.read_by(self.reader)
        if told.get("teams") is not None:
            names = {group["id"]: group["name"] or "" for group in told["teams"]}
            groups.follow(service, person, names)
        if told.get("active") is not None:
            people.switch(person, on=told["active"])
        people.describe(person, told["name"], told["email"])
        if service.emails_trusted:
            joining.join_if_signed_in_before(person)
        return Response(KnownPersonSerializer(Caller(person, service=service)).data)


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
