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
        if settings.KEYLESS_AGENTS and "Authorization" not in request.headers and _is_neighbour(request):
            return AnonymousUser(), Caller(None, service=Service.objects.get_or_create(name=SERVICE)[0])
        return super().authenticate(request)


def _is_neighbour(request: Request) -> bool:
    if not (address := request.META.get("REMOTE_ADDR")) or any(name in request.headers for name in RELAYED):
        return False
    return ipaddress.ip_address(address).is_private
