import ipaddress
from typing import Any
from urllib.parse import urlsplit

from asgiref.sync import async_to_sync
from django.conf import settings
from django.http import HttpResponse
from rest_framework.request import Request

from memories.api.base import View
from memories.errors import ForbiddenError
from memories.mcp import tools


class MCPView(View):
    """Checks the origin, the key and the rate, and hands the request to the SDK."""

    http_method_names = ["post"]
    schema = None

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)

    def perform_authentication(self, request: Request) -> None:
        origin = request.headers.get("Origin")
        if origin is not None and origin.lower() not in _own_origins(request):
            raise ForbiddenError("A page of another site can't use MemoryHub's MCP server.")
        super().perform_authentication(request)

    def post(self, request: Request) -> HttpResponse:
        # The SDK takes a second to load, and most processes never need it.
        from memories.mcp import server

        token = tools.CALLER.set(self.caller)
        try:
            reply = async_to_sync(server.answer)(request.headers, request.body)
        finally:
            tools.CALLER.reset(token)
        return HttpResponse(reply.content, status=reply.status_code, headers=dict(reply.headers))


def _own_origins(request: Request) -> list[str]:
    origins = []
    if settings.PUBLIC_URL:
        public = urlsplit(settings.PUBLIC_URL)
        origins.append(f"{public.scheme}://{public.netloc}".lower())
    # Any other name may be a stranger's, pointed at this address, so `Host` proves nothing.
    called = f"{request.scheme}://{request.get_host()}".lower()
    if _cannot_be_rebound(urlsplit(called).hostname or ""):
        origins.append(called)
    return origins


def _cannot_be_rebound(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return True
