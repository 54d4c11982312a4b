"""Turns a key, and for a service the person it names, into a caller."""

from django.contrib.auth.models import AnonymousUser
from django.core.handlers.wsgi import get_str_from_wsgi
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed, ParseError, PermissionDenied
from rest_framework.request import Request

from memories import limits
from memories.access import PERSON_HEADER, Caller
from memories.models import rows
from memoryhub.accounts.models import Service, User, digest

SERVICE = rows.Columns(Service, "service")
PERSON = rows.Columns(User, "person", without=["password", "last_login", "date_joined"])
HOLDERS = f"""
    SELECT {SERVICE}, {PERSON} FROM accounts_key key
    LEFT JOIN accounts_service service ON service.id = key.service_id
    LEFT JOIN accounts_user person ON person.id = coalesce(key.user_id, (
        SELECT id FROM accounts_user
        WHERE service_id = key.service_id AND external_id = %(external_id)s AND NOT is_agent
    ))
    WHERE key.digest = %(digest)s AND key.revoked_at IS NULL
"""


class KeyAuthentication(BaseAuthentication):
    admits_the_switched_off = False

    def authenticate(self, request: Request) -> tuple[User | AnonymousUser, Caller] | None:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        external_id = _named_person(request)
        found = rows.fetch_prepared(
            HOLDERS, {"digest": digest(secret.strip()), "external_id": external_id}
        )
        if not found:
            raise AuthenticationFailed("This key is unknown or revoked.")
        service = SERVICE.take_if_joined(found[0])
        person = PERSON.take_if_joined(found[0])
        if service and external_id and not person:
            person = service.person(external_id)
        may_be_off = service and self.admits_the_switched_off
        if person and not person.is_active and not may_be_off:
            raise PermissionDenied("This person's account is switched off.")
        return person or AnonymousUser(), Caller(person, service=service)

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class SwitchingAuthentication(KeyAuthentication):
    """For the routes by which a service switches someone on again, or deletes them."""

    admits_the_switched_off = True


def _named_person(request: Request) -> str:
    # `request.headers` would give the UTF-8 bytes as Latin-1.
    external_id = get_str_from_wsgi(request.META, "HTTP_X_MEMORYHUB_USER", "").strip()
    is_utf8 = "\N{REPLACEMENT CHARACTER}" not in external_id
    if len(external_id) > limits.ID_CHARS or not external_id.isprintable() or not is_utf8:
        raise ParseError(
            f"{PERSON_HEADER} takes up to {limits.ID_CHARS} printable characters, in UTF-8."
        )
    return external_id
