"""Sets up, or removes, everything inside an Open WebUI."""

import secrets
from collections.abc import Iterator

from django.conf import settings

from memories.models import Endpoint
from memoryhub.accounts.models import Key, Service, digest
from memoryhub.openwebui import bridge
from memoryhub.openwebui.plugin import EVENTS, FILTER, PLUGINS, require_recent_open_webui
from memoryhub.openwebui.session import OpenWebUIError, Session, clean_url

SERVICE = "Open WebUI"
KEY_NAME = "connect"

Step = tuple[str, str]  # A part, and what happened to it.


def connect(
    session: Session, *, address: str = "", service_name: str = "", model: str | None = None
) -> Iterator[Step]:
    """`address` is MemoryHub's, as Open WebUI reaches it. With no `model`, the extractor stays."""
    require_recent_open_webui(session)
    before = _installed_valves(session)
    key = installed_key(session)
    service = _service(session, key, service_name)
    kept = {}
    if key:  # Otherwise the valves are another MemoryHub's.
        kept = before
    valves = {
        "url": clean_url(address or kept.get("url") or _own_address()),
        "key": kept.get("key") or Key.objects.issue(service, KEY_NAME),
    }
    llm_key = kept.get("llm_key") or secrets.token_urlsafe(32)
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
    _save_endpoint(service, session.url + bridge.PREFIX, llm_key, model)
    service.keys.filter(name=KEY_NAME).exclude(digest=digest(valves["key"].strip())).revoke()
    yield "round trip", f"Open WebUI reaches MemoryHub at {valves['url']}"
    yield "people", bridge.catch_up(session)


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
    secret = _installed_valves(session).get("key", "").strip()
    return Key.objects.usable().filter(digest=digest(secret), service__isnull=False).first()


def _installed_valves(session: Session) -> dict[str, str]:
    return EVENTS.valves(session) or FILTER.valves(session)


def _service(session: Session, key: Key | None, name: str) -> Service:
    """People belong to the service, so the same Open WebUI must come back to the same one."""
    if known := _known_service(session, key):
        if name not in ("", known.name):
            raise OpenWebUIError(
                f'This Open WebUI is connected as "{known}". '
                "Leave out --service, or disconnect first."
            )
        return known
    other = bridge.connections().filter(service__name=SERVICE).first()
    if other and not name:
        raise OpenWebUIError(
            f"Another Open WebUI is connected, at {other.url.removesuffix(bridge.PREFIX)}. "
            f'If this one takes its place, add --service "{SERVICE}". '
            "Otherwise name it: --service NAME"
        )
    return Service.objects.get_or_create(name=name or SERVICE)[0]


def _known_service(session: Session, key: Key | None) -> Service | None:
    if key:
        return key.service
    if endpoint := bridge.connections().filter(url=session.url + bridge.PREFIX).first():
        return endpoint.service
    return None


def _save_endpoint(service: Service, url: str, llm_key: str, model: str | None) -> None:
    endpoint = Endpoint.objects.filter(service=service).first() or Endpoint(service=service)
    endpoint.url = url
    endpoint.key = llm_key
    if model is not None:
        endpoint.model = model
    endpoint.save()


def _own_address() -> str:
    if settings.PUBLIC_URL:
        return settings.PUBLIC_URL
    served = settings.DATA_DIR / "address"
    if not served.exists():
        raise OpenWebUIError(
            "Start MemoryHub with `serve` first, or say with --address where Open WebUI finds it."
        )
    return served.read_text()


def _undo(session: Session, valves: dict[str, str], secret: str) -> None:
    if secret != valves.get("key"):
        Key.objects.filter(digest=digest(secret)).delete()
    if "llm_key" in valves:
        EVENTS.set_valves(session, valves)
    else:
        EVENTS.remove(session)
