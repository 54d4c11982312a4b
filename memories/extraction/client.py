"""One call to an OpenAI-compatible endpoint."""

from typing import Any

import httpx2
from django.conf import settings

from memories.errors import RefusedError
from memories.extraction.endpoints import Connection, allowed_address
from memories.extraction.findings import ExtractionError

MAX_TOKENS = 4_000
MAX_WAIT_SECONDS = 300
HINTS = {
    401: " Check its key.",
    403: " Check its key.",
    404: " Check its URL and the model's name.",
}


def complete(
    connection: Connection, messages: list[Any], schema: dict[str, Any] | None = None
) -> str:
    """Asks for structured output, and does without each option that the endpoint turns down."""
    import openai  # Takes a second and 50 MB, and most web processes never need it.

    request: dict[str, Any] = {
        "model": connection.model,
        "messages": messages,
        "timeout": settings.LLM_TIMEOUT,
    }
    if connection.on_behalf_of:
        request["user"] = connection.on_behalf_of
    with _http_client(connection) as http:
        client = openai.OpenAI(
            base_url=connection.url,
            api_key=connection.key or "none",
            max_retries=0,
            http_client=http,
        )
        for options in _options_to_try(schema):
            try:
                reply = client.chat.completions.create(**request, **options)
                return str(reply.choices[0].message.content or "")
            except openai.APIStatusError as error:
                if not options or error.status_code not in (400, 422):
                    raise _explain(error.response) from None
            except openai.APITimeoutError:
                raise ExtractionError(
                    f"The LLM did not answer within {settings.LLM_TIMEOUT:g} seconds."
                ) from None
            except openai.APIConnectionError:
                raise ExtractionError("The LLM could not be reached.") from None
            except (AttributeError, LookupError, TypeError, ValueError):
                break
    raise ExtractionError("The LLM's reply is not a chat completion. Does its URL end in /v1?")


def check(connection: Connection) -> None:
    """Raises ExtractionError unless the endpoint answers."""
    complete(connection, [{"role": "user", "content": "Reply with the word OK."}])


def _options_to_try(schema: dict[str, Any] | None) -> list[dict[str, Any]]:
    structured: dict[str, Any] = {"max_completion_tokens": MAX_TOKENS}
    if schema:
        structured["response_format"] = {
            "type": "json_schema",
            "json_schema": {"name": "memories", "strict": True, "schema": schema},
        }
    return [structured | {"temperature": 0}, structured, {}]


def _http_client(connection: Connection) -> httpx2.Client:
    if not connection.personal:
        return httpx2.Client()
    try:
        address = allowed_address(connection.url)
    except RefusedError as error:
        raise ExtractionError(str(error), retry=False) from None

    def pin(request: httpx2.Request) -> None:
        request.extensions["sni_hostname"] = request.url.host
        request.url = request.url.copy_with(host=address)

    return httpx2.Client(event_hooks={"request": [pin]}, follow_redirects=False)


def _explain(response: httpx2.Response) -> ExtractionError:
    status = response.status_code
    hint = HINTS.get(status, "")
    return ExtractionError(
        f"The LLM answered with status {status}.{hint}",
        retry=status in (408, 429) or status >= 500,
        wait=_seconds_to_wait(response),
    )


def _seconds_to_wait(response: httpx2.Response) -> int:
    asked = response.headers.get("Retry-After", "")
    if not asked.isdecimal():
        return 0
    return min(int(asked), MAX_WAIT_SECONDS)
