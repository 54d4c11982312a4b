"""HTTP to an LLM, within limits of time and size."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import httpx2

from memories.errors import RefusedError
from memories.extraction.endpoints import Connection, allowed_address, parse_url
from memories.extraction.findings import ExtractionError

MAX_BYTES = 2_000_000
# Of Open WebUI's workers, those that have seen no event since `connect` lack our route.
WORKERS_TO_TRY = 10
# Our route in Open WebUI sends this ahead of a pipe's answer. A pipe may do more than answer.
ONCE_HEADER = "X-MemoryHub-Once"


@dataclass(frozen=True)
class Response:
    status: int
    headers: httpx2.Headers
    text: str


class Transport:
    """Its requests share one deadline."""

    def __init__(self, connection: Connection, seconds: float) -> None:
        self.connection = connection
        self.seconds = seconds
        self.deadline = time.monotonic() + seconds
        self.may_repeat = True
        self.url = _completions_url(connection)
        self.headers = {"Authorization": _authorization(connection)}
        self.extensions: dict[str, Any] = {}
        if connection.personal:
            self._pin_address()

    def post(self, body: dict[str, Any]) -> Response:
        # httpx times each read, so a trickle of bytes never ends. An event loop can time the whole,
        # and it gets a thread because the caller's may have a loop already.
        try:
            with ThreadPoolExecutor(1) as thread:
                return thread.submit(asyncio.run, self._post_in_time(body)).result()
        except TimeoutError:
            raise ExtractionError(
                f"The LLM did not answer within {self.seconds:g} seconds."
            ) from None
        except (httpx2.HTTPError, OSError):
            raise ExtractionError("The LLM could not be reached.") from None

    def _pin_address(self) -> None:
        try:
            address = allowed_address(self.connection.url)
        except RefusedError as error:
            raise ExtractionError(str(error), retry=False) from None
        self.headers["Host"] = self.url.netloc.decode()
        self.extensions["sni_hostname"] = self.url.raw_host.decode()
        self.url = self.url.copy_with(host=address)

    async def _post_in_time(self, body: dict[str, Any]) -> Response:
        # A connection that stayed open would lead to the same worker each time.
        limits = httpx2.Limits(max_keepalive_connections=0)
        async with (
            asyncio.timeout(self.deadline - time.monotonic()),
            httpx2.AsyncClient(timeout=None, limits=limits, follow_redirects=False) as http,
        ):
            for _ in range(WORKERS_TO_TRY):
                response = await self._post_once(http, body)
                if not (response.status == 405 and self.connection.on_behalf_of):
                    break
            return response

    async def _post_once(self, http: httpx2.AsyncClient, body: dict[str, Any]) -> Response:
        async with http.stream(
            "POST", self.url, json=body, headers=self.headers, extensions=self.extensions
        ) as response:
            self.may_repeat = ONCE_HEADER not in response.headers
            content = bytearray()
            async for chunk in response.aiter_bytes():
                content += chunk
                if len(content) > MAX_BYTES:
                    raise ExtractionError("The LLM's reply is far too long.", retry=False)
        text = content.decode("utf-8-sig", errors="replace")
        return Response(response.status_code, response.headers, text)


def _completions_url(connection: Connection) -> httpx2.URL:
    url = parse_url(connection.url)
    if not url:
        raise ExtractionError(
            "The LLM's URL is malformed. It should be like http://localhost:11434/v1.", retry=False
        )
    path, mark, query = url.raw_path.partition(b"?")
    return url.copy_with(raw_path=path.rstrip(b"/") + b"/chat/completions" + mark + query)


def _authorization(connection: Connection) -> str:
    key = connection.key.strip() or "none"
    if not (key.isascii() and key.isprintable()):
        raise ExtractionError("The LLM's key holds a character that no key has.", retry=False)
    return f"Bearer {key}"
