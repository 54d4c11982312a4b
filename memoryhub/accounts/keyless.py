"""Lets agents in without a key, where the operator has allowed it."""

import ipaddress

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from rest_framework.request import Request

from memories.access import Caller
from memoryhub.accounts.authentication import KeyAuthentication
from memoryhub.accounts.models import Service, User

SERVICE = "Keyless agents"
# A proxy or a browser may be in the private network while whoever drives it is not.
RELAYED = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Proto", "X-Real-IP", "Origin")


class AgentAuthentication(KeyAuthentication):
    def authenticate(self, request: Request) -> tuple[User | AnonymousUser, Caller] | None:
        has_key = "Authorization" in request.headers
        if settings.KEYLESS_AGENTS and not has_key and _is_neighbour(request):
            service, _ = Service.objects.get_or_create(name=SERVICE)
            return AnonymousUser(), Caller(None, service=service)
        return super().authenticate(request)


def _is_neighbour(request: Request) -> bool:
    address = request.META.get("REMOTE_ADDR")
    is_relayed = any(name in request.headers for name in RELAYED)
    if not address or is_relayed:
        return False
    return ipaddress.ip_address(address).is_private
