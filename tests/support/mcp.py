"""The official MCP client, for tests that are not async."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


class Assistant:
    def __init__(self, url, headers, mode="auto"):
        self.url, self.headers, self.mode = f"{url}/mcp", headers, mode

    def tools(self):
        return {tool.name: tool for tool in self._ask(lambda client: client.list_tools()).tools}

    def call(self, name, **arguments):
        result = self._ask(lambda client: client.call_tool(name, arguments))
        assert not result.is_error, result.content
        return result.structured_content

    def refusal(self, name, **arguments):
        result = self._ask(lambda client: client.call_tool(name, arguments))
        assert result.is_error
        return result.content[0].text

    def found(self, query):
        return [memory["content"] for memory in self.call("search", query=query)["memories"]]

    def _ask(self, question):
        async def ask():
            async with (
                httpx2.AsyncClient(headers=self.headers, timeout=120, trust_env=False) as http,
                Client(
                    streamable_http_client(self.url, http_client=http), mode=self.mode
                ) as client,
            ):
                return await question(client)

        # Playwright may have an event loop running in this thread.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, ask()).result()
