"""Calls the routes that the events plugin adds to Open WebUI."""

from typing import Any

from cryptography.fernet import InvalidToken
from django.db.models import QuerySet

from memories.models import Endpoint
from memoryhub.openwebui.session import OpenWebUIError, Session

PREFIX = "/api/memoryhub"
# Of several workers, those that have seen no event since `connect` lack the routes, and answer 405.
TRIES = 30


def connections() -> QuerySet[Endpoint]:
    """Each connected Open WebUI is the LLM endpoint of its service."""
    return Endpoint.objects.filter(service__isnull=False, url__endswith=PREFIX).select_related("service")


def check_connections() -> dict[str, str]:
    """What is wrong with each connected Open WebUI, by its URL. Blank means that all is well."""
    problems = {}
    for endpoint in connections():
        url = endpoint.url.removesuffix(PREFIX)
        try:
            has_filter = round_trip(url, endpoint.key)["filter"]
            problems[url] = "" if has_filter else f"Its filter is off or was changed. See its valves, or connect {url}"
        except InvalidToken:
            problems[url] = f"Its key was saved under another secret key. Run: memoryhub connect {url}"
        except OpenWebUIError as error:
            problems[url] = str(error)
    return problems


def round_trip(url: str, llm_key: str) -> dict[str, Any]:
    """Has Open WebUI call MemoryHub, and raises unless that worked."""
    report = call(Session(url, llm_key), "check")
    if report["problem"]:
        raise OpenWebUIError(
            f"Open WebUI can't use MemoryHub at {report['address']}: {report['problem']}. "
            "Check that `serve` is running, and give `connect` the right --address. From Docker that is usually "
            "http://host.docker.internal:PORT, with `serve --host 0.0.0.0`."
        )
    return report


def call(session: Session, route: str, tries: int = TRIES) -> Any:
    try:
        return session.call("POST", f"{PREFIX}/{route}")
    except OpenWebUIError as error:
        if error.answer == 405 and tries > 1:
            return call(session, route, tries - 1)
        if error.answer in (401, 404, 405):
            advice = f"Open WebUI is not connected to this MemoryHub. Run: memoryhub connect {session.url}"
            raise OpenWebUIError(advice, error.answer) from None
        raise
