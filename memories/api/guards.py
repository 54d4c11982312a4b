import time
from typing import Any

from django.conf import settings
from django.core.cache import cache
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from memories.access import Caller


class HasKey(BasePermission):
    """What a key's holder may then do is the domain's to say."""

    def has_permission(self, request: Request, view: Any) -> bool:
        return isinstance(request.auth, Caller)


class RateLimit(BaseThrottle):
    """Counts each person's requests by the minute.

    DRF's own throttles copy a list of every request's time.
    """

    def allow_request(self, request: Request, view: Any) -> bool:
        caller = request.auth
        if not isinstance(caller, Caller):
            return True
        person_id = getattr(caller.person, "pk", None)
        service_id = getattr(caller.service, "pk", None)
        minute = time.time() // 60
        key = f"rate:{person_id}:{service_id}:{minute}"
        count = cache.get(key, 0) + 1
        cache.set(key, count, 60)
        return count <= settings.REQUESTS_PER_MINUTE

    def wait(self) -> float:
        return 60 - time.time() % 60
