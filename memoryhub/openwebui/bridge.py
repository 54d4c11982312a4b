"""Calls the routes that the events plugin adds to Open WebUI."""

from typing import Any

from cryptography.fernet import InvalidToken
from django.db.models import QuerySet

from memories.extraction.endpoints import OPEN_WEBUI_ROUTES
from memories.models import Endpoint
from memoryhub.openwebui.plugin import PLUGINS, require_recent_open_webui
from memoryhub.openwebui.session import OpenWebUIError, Session

PREFIX = OPEN_WEBUI_ROUTES
# Of several workers, those that have seen no event since `connect` lack the routes, and say 405.
TRIES = 30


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
            _check(url, endpoint.key)
        except InvalidToken:
            problems[url] = f"Its key was saved under another secret key. {_advice(url)}"
        except OpenWebUIError as error:
            problems[url] = str(error)
        else:
            problems[url] = ""
    return problems


def _check(url: str, llm_key: str) -> None:
    require_recent_open_webui(Session(url))
    report = round_trip(url, llm_key)
    if not report["filter"]:
        raise OpenWebUIError(f"Its filter is off or was changed. See its valves, or connect {url}")
    # The first events plugin reports no versions.
    installed = set(report.get("versions", ["1.0.0"]))
    if others := installed - {plugin.header["version"] for plugin in PLUGINS}:
        raise OpenWebUIError(
            f"Its plugins are out of date (version {', '.join(sorted(others))}). {_advice(url)}"
        )


def _advice(url: str) -> str:
    return f"Run: memoryhub connect {url}"


def round_trip(url: str, llm_key: str) -> dict[str, Any]:
    """Has Open WebUI call MemoryHub, and raises unless that worked."""
    report = call(Session(url, llm_key), "check")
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
            message = f"Open WebUI is not connected to this MemoryHub. {_advice(session.url)}"
            raise OpenWebUIError(message, error.answer) from None
        raise
