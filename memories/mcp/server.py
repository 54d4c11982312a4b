"""Runs the SDK's server for one request. It keeps no session, so any web process can answer."""

from collections.abc import Awaitable, Callable, Mapping
from functools import wraps
from typing import Any

import httpx2
from asgiref.sync import sync_to_async
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.transport_security import TransportSecuritySettings
from mcp.types import ToolAnnotations

from memories.errors import RefusedError
from memories.mcp import tools

INSTRUCTIONS = (
    "The user's long-term memory. "
    "At the start of a conversation, call briefing with their message: it gives their standing "
    "instructions, their profile and what matters for that message. "
    "Later, search it when an answer may depend on who they are or what they decided."
)
READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
ADDS = ToolAnnotations(destructive_hint=False, idempotent_hint=True, open_world_hint=False)
ERASES = ToolAnnotations(destructive_hint=True, open_world_hint=False)
HINTS: dict[Callable[..., Any], ToolAnnotations] = {
    tools.search: READS,
    tools.remember: ADDS,
    tools.link: ADDS,
    tools.forget: ERASES,
    tools.wipe: ERASES,
    tools.briefing: READS,
}


def _on_request_thread(tool: Callable[..., Any]) -> Callable[..., Awaitable[Any]]:
    """On one of the SDK's own threads, it would leave a database connection open."""

    @wraps(tool)
    async def run(**arguments: Any) -> Any:
        try:
            return await sync_to_async(tool)(**arguments)
        except RefusedError as error:
            raise ToolError(str(error)) from None

    return run


server = MCPServer(
    "MemoryHub", instructions=INSTRUCTIONS, version="1", log_level=None, subscriptions=False
)
for _tool, _hints in HINTS.items():
    server.add_tool(_on_request_thread(_tool), annotations=_hints)


async def answer(headers: Mapping[str, str], body: bytes) -> httpx2.Response:
    # The view has checked the origin. The SDK would also want a list of this server's names.
    security = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    app = server.streamable_http_app(
        stateless_http=True, json_response=True, transport_security=security
    )
    as_sent = httpx2.Headers(headers, "latin-1")
    request = httpx2.Request("POST", "http://memoryhub/mcp", headers=as_sent, content=body)
    async with app.router.lifespan_context(app):
        response = await httpx2.ASGITransport(app).handle_async_request(request)
        await response.aread()
        return response
