"""Sets up, or removes, everything inside an Open WebUI."""

import secrets
from collections.abc import Iterator

from django.conf import settings

from memories.models import Endpoint
from memoryhub.accounts.models import Key, Service, digest
from memoryhub.openwebui import bridge
from memoryhub.openwebui.plugin import EVENTS, FILTER, PLUGINS
from memoryhub.openwebui.session import OpenWebUIError, Session, clean_url

SERVICE = "Open WebUI"
KEY_NAME = "connect"

Step = tuple[str, str]  # A part, and what happened to it.


def connect(session: Session, *, address: str = "", service_name: str = "", model: str | None = None) -> Iterator[Step]:
    """`address` is MemoryHub's, as Open WebUI reaches it. A `model` of None keeps the one that extracts now."""
    before = EVENTS.valves(session) or FILTER.valves(session)
    key = installed_key(session)
    service = _service(session, key, service_name)
    valves = {
        "url": clean_url(address or (key and before.get("url")) or _own_address()),
        "key": before["key"] if key else Key.objects.issue(service, KEY_NAME),
    }
    llm_key = (key and before.get("llm_key")) or secrets.token_urlsafe(32)
    # The events plugin makes the round trip, so chats are untouched until that has worked.
    try:
        outcome = EVENTS.install(session, valves | {"llm_key": llm_key})
        bridge.round_trip(session.url, llm_key)
    except OpenWebUIError:
        _undo(session, before, valves["key"])
        raise
    yield EVENTS.name, outcome
    for plugin in PLUGINS[1:]:
        yield plugin.name, plugin.install(session, valves)
    endpoint = Endpoint.objects.filter(service=service).first() or Endpoint(service=service)
    endpoint.url, endpoint.key = session.url + bridge.PREFIX, llm_key
    endpoint.model = endpoint.model if model is None else model
    endpoint.save()
    service.keys.filter(name=KEY_NAME).exclude(digest=digest(valves["key"].strip())).revoke()
    yield "round trip", f"Open WebUI reaches MemoryHub at {valves['url']}"


def disconnect(session: Session) -> Iterator[Step]:
    """People and their memories stay, and are there again after the next `connect`."""
    key = installed_key(session)
    for plugin in reversed(PLUGINS):
        yield plugin.name, plugin.remove(session)
    bridge.connections().filter(url=session.url + bridge.PREFIX).delete()
    if key and key.service:
        bridge.connections().filter(service=key.service).delete()
        Key.objects.filter(pk=key.pk).revoke()
        yield "key", "revoked"
        yield "memories", f'kept, under the service "{key.service}"'


def installed_key(session: Session) -> Key | None:
    """The service key of ours that Open WebUI holds."""
    secret = (EVENTS.valves(session) or FILTER.valves(session)).get("key", "").strip()
    return Key.objects.usable().filter(digest=digest(secret), service__isnull=False).first()


def _service(session: Session, key: Key | None, name: str) -> Service:
    """People belong to the service, so the same Open WebUI must come back to the same one."""
    endpoint = bridge.connections().filter(url=session.url + bridge.PREFIX).first()
    if known := (key and key.service) or (endpoint and endpoint.service):
        if name not in ("", known.name):
            raise OpenWebUIError(
                f'This Open WebUI is connected as "{known}". Leave out --service, or disconnect first.'
            )
        return known
    if not name and (other := bridge.connections().filter(service__name=SERVICE).first()):
        raise OpenWebUIError(
            f"Another Open WebUI is connected, at {other.url.removesuffix(bridge.PREFIX)}. "
            f'If this one takes its place, add --service "{SERVICE}". Otherwise name it: --service NAME'
        )
    return Service.objects.get_or_create(name=name or SERVICE)[0]


def _own_address() -> str:
    served = settings.DATA_DIR / "address"
    if not (settings.PUBLIC_URL or served.exists()):
        raise OpenWebUIError("Start MemoryHub with `serve` first, or say with --address where Open WebUI finds it.")
    return settings.PUBLIC_URL or served.read_text()


def _undo(session: Session, valves: dict[str, str], secret: str) -> None:
    if secret != valves.get("key"):
        Key.objects.filter(digest=digest(secret)).delete()
    if "llm_key" in valves:
        EVENTS.set_valves(session, valves)
    else:
        EVENTS.remove(session)
