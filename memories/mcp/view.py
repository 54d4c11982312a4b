from typing import Any

from asgiref.sync import async_to_sync
from django.http import HttpResponse
from rest_framework.request import Request

from memories.api.base import View
from memories.mcp import tools


class MCPView(View):
    """Checks the key and the rate like any other route, and hands the request to the SDK."""

    http_method_names = ["post"]
    schema = None

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)

    def post(self, request: Request) -> HttpResponse:
        from memories.mcp import (
            server,  # The SDK takes a second to load, and most processes never need it.
        )

        token = tools.CALLER.set(self.caller)
        try:
            reply = async_to_sync(server.answer)(request.headers, request.body)
        finally:
            tools.CALLER.reset(token)
        return HttpResponse(reply.content, status=reply.status_code, headers=dict(reply.headers))
