"""Calls the routes that the events plugin adds to Open WebUI."""

from typing import Any

from cryptography.fernet import InvalidToken
from django.db.models import QuerySet

from memories.extraction.endpoints import OPEN_WEBUI_ROUTES
from memories.models import Endpoint
from memoryhub.openwebui import installed
from memoryhub.openwebui.plugin import require_recent_open_webui
from memoryhub.openwebui.session import OpenWebUIError, Session

PREFIX = OPEN_WEBUI_ROUTES
# Of several workers, those that have seen no event since `connect` lack the routes, and say 405.
TRIES = 30
CHECK_SECONDS = 30  # The events plugin gives its own call to MemoryHub 15.


def connections() -> QuerySet[Endpoint]:
    """Each connected Open WebUI is the LLM endpoint of its service."""
    endpoints = Endpoint.objects.filter(service__isnull=False, url__endswith=PREFIX)
    return endpoints.select_related("service")


def check_connections() -> dict[str, str]:
    """What is wrong with each connected Open WebUI, by its URL. Blank means that all is well."""
    problems = {}
    for endpoint in connections():
        url = endpoint.url.removesuffix(PREFIX)
        try:
            problems[url] = _problem(url, endpoint.key)
        except InvalidToken:
            problems[url] = f"Its key was saved under another secret key. {installed.advice(url)}"
        except OpenWebUIError as error:
            problems[url] = str(error)
    return problems


def _problem(url: str, llm_key: str) -> str:
    require_recent_open_webui(Session(url, seconds=CHECK_SECONDS))
    return installed.problem(round_trip(url, llm_key), url)


def round_trip(url: str, llm_key: str) -> dict[str, Any]:
    """Has Open WebUI call MemoryHub, and raises unless that worked."""
    report = call(Session(url, llm_key, CHECK_SECONDS), "check")
    if report["problem"]:
        raise OpenWebUIError(
            f"Open WebUI can't use MemoryHub at {report['address']}: {report['problem']}. "
            "Check that `serve` is running, and give `connect` the right --address. From Docker "
            "that is usually http://host.docker.internal:PORT, with `serve --host 0.0.0.0`."
        )
    return report


def catch_up(session: Session) -> str:
    """Has Open WebUI tell MemoryHub everyone's name, email and groups. Says how that went."""
    counts = call(session, "catch-up")
    if not counts:
        return "still coming over, in the background"
    return f"{counts['people']:,} up to date; groups: {counts['groups']:,}"


def call(session: Session, route: str, tries: int = TRIES) -> Any:
    try:
        return session.call("POST", f"{PREFIX}/{route}")
    except OpenWebUIError as error:
        if error.answer == 405 and tries > 1:
            return call(session, route, tries - 1)
        if error.answer in (401, 404, 405):
            message = (
                "Open WebUI is not connected to this MemoryHub: its events plugin is missing, "
                f"is switched off or has another key. {installed.advice(session.url)}"
            )
            raise OpenWebUIError(message, error.answer) from None
        raise
