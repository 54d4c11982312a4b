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
    """Counts each person's requests by the minute. DRF's own throttles copy a list of every request's time."""

    def allow_request(self, request: Request, view: Any) -> bool:
        if not isinstance(caller := request.auth, Caller):
            return True
        key = f"rate:{caller.person and caller.person.pk}:{caller.service and caller.service.pk}:{time.time() // 60}"
        cache.set(key, count := cache.get(key, 0) + 1, 60)
        return count <= settings.REQUESTS_PER_MINUTE

    def wait(self) -> float:
        return 60 - time.time() % 60
