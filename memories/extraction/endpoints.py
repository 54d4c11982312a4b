"""Which LLM reads a person's turns, and whose key pays for it."""

import ipaddress
import socket
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import httpx2
from cryptography.fernet import InvalidToken
from django.conf import settings
from django.utils.crypto import salted_hmac

from memories.errors import ForbiddenError, OutageError, RefusedError
from memories.extraction.findings import ExtractionError
from memories.models import Endpoint, Namespace, SiteSettings, Source
from memories.outside.lines import Line, NoAnswerError

DEFAULT_PORTS = {"http": 80, "https": 443}
MAX_PORT = 65_535
OPEN_WEBUI_ROUTES = "/api/memoryhub"
LOOK_UP_SECONDS = 5
NAME_SERVER = Line(seats=2, usual_seconds=1)


@dataclass(frozen=True)
class Connection:
    url: str
    model: str
    key: str = field(default="", repr=False)
    personal: bool = False  # A person typed the URL, so it may not lead into a private network.
    on_behalf_of: str = ""  # For a service's LLM: the id by which that service knows the person.
    namespace_id: int | None = None  # For a person's own LLM: whose it is.
    # For the chat's own model: how the chat ran it.
    model_options: dict[str, Any] = field(default_factory=dict, compare=False)

    @property
    def is_open_webui(self) -> bool:
        return self.url.rstrip("/").endswith(OPEN_WEBUI_ROUTES)

    @property
    def digest(self) -> str:
        """Keyed, so that it tells nothing of a person's URL, even after they are erased."""
        identity = repr((self.namespace_id, self.url, self.model))
        return salted_hmac("memories.Connection", identity, algorithm="sha256").hexdigest()

    @property
    def is_trusted(self) -> bool:
        """With local-only memories. A person can give any name to a model at their own URL."""
        return not self.personal and SiteSettings.trusts(self.model)


def for_source(source: Source) -> Connection | None:
    """The LLM that reads a turn. With None, MemoryHub's own small models do."""
    chosen = _chosen(source)
    if chosen and not chosen.is_trusted and _may_repeat_local_only(source):
        return _lent(source, source.model)
    return chosen


def _chosen(source: Source) -> Connection | None:
    """The person's own LLM, else the site's, else that of the service the turn came through."""
    own = Endpoint.objects.filter(namespace=source.namespace).first() or Endpoint()
    if own.url:
        return Connection(
            own.url, own.model, _key(own), personal=True, namespace_id=own.namespace_id
        )
    site = for_site()
    if not site:
        # The service checks that this person may use the model, so their choice needs no leave
        # from the admin.
        return _lent(source, own.model)
    if own.model and SiteSettings.objects.get().people_choose_model:
        return Connection(site.url, own.model, site.key)
    return site


def _lent(source: Source, model: str) -> Connection | None:
    owner = source.namespace.owner
    if not owner or not owner.service_id:
        return None
    lent = Endpoint.objects.filter(service=owner.service_id).first()
    if not lent or not lent.url:
        return None
    model = model or lent.model or source.model
    if not model:
        return None
    options = {}
    if model == source.model:
        options = source.model_options
    return Connection(
        lent.url, model, _key(lent), on_behalf_of=owner.external_id, model_options=options
    )


def _may_repeat_local_only(source: Source) -> bool:
    """A trusted model was shown such memories, and its answers are the context of the turn."""
    if not SiteSettings.trusts(source.model):
        return False
    return source.namespace.memories.filter(local_only=True).exists()


def for_site() -> Connection | None:
    """As set in the admin pages, else by the MEMORYHUB_LLM_* variables."""
    site = Endpoint.objects.filter(namespace=None, service=None).exclude(url="").first()
    if site:
        return Connection(site.url, site.model, _key(site))
    if settings.LLM_URL:
        return Connection(settings.LLM_URL, settings.LLM_MODEL, settings.LLM_KEY)
    return None


def set_own(namespace: Namespace, url: str, model: str, key: str | None = None) -> None:
    """Sets a person's LLM. All blank removes it.

    A `key` of None keeps the old one, unless the URL changes.
    """
    if url:
        if not model:
            raise RefusedError("Name the model to use at this URL.")
        allowed_address(url)
    elif model and for_site() and not SiteSettings.objects.get().people_choose_model:
        raise ForbiddenError(
            "The admin has fixed the site's model. To use another, give your own URL and key."
        )
    endpoint = Endpoint.objects.filter(namespace=namespace).first() or Endpoint(namespace=namespace)
    if key is not None or url != endpoint.url:
        endpoint.key = ""
    if url and key:
        endpoint.key = key
    endpoint.url = url
    endpoint.model = model
    endpoint.save()


def parse_url(url: str) -> httpx2.URL | None:
    """None unless it is an HTTP URL to which a connection can be tried."""
    try:
        parsed = httpx2.URL(url.strip())
        host = parsed.host.encode("idna")  # As a socket does, which fails on an empty label.
    except (httpx2.InvalidURL, ValueError):
        return None
    if parsed.scheme in DEFAULT_PORTS and host and 0 <= (parsed.port or 0) <= MAX_PORT:
        return parsed
    return None


def allowed_address(url: str) -> str:
    """The address to connect to for a person's URL.

    Connecting to it, not the name, leaves DNS no second answer.
    """
    parsed = parse_url(url)
    if not parsed or parsed.userinfo:
        raise RefusedError("The URL must be like https://host/v1, and hold no password.")
    try:
        look_up = partial(socket.getaddrinfo, parsed.host, None, type=socket.SOCK_STREAM)
        found = NAME_SERVER.call(look_up, LOOK_UP_SECONDS)
    except NoAnswerError:
        raise OutageError("Looking up the URL's host takes too long. Try again shortly.") from None
    except OSError:
        raise RefusedError("The URL's host can't be found.") from None
    addresses = {ipaddress.ip_address(info[4][0]) for info in found}
    if not _is_listed(parsed) and not all(_is_public(address) for address in addresses):
        raise RefusedError(
            f"{parsed.host} is in a private network. The admin can allow it in the site settings."
        )
    return str(min(addresses, key=lambda address: address.version))


def _is_listed(url: httpx2.URL) -> bool:
    """Whether the admin allows this host, on any port or on this one."""
    allowed = {host.lower() for host in SiteSettings.objects.get().private_hosts}
    port = url.port or DEFAULT_PORTS[url.scheme]
    return url.host in allowed or f"{url.host}:{port}" in allowed


def _is_public(address: ipaddress.IPv4Address | ipaddress.IPv6Address) -> bool:
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_global and not address.is_multicast and not address.is_reserved


def _key(endpoint: Endpoint) -> str:
    try:
        return endpoint.key
    except InvalidToken:
        raise ExtractionError(
            "The LLM's key was saved under another secret key. Enter it again.", retry=False
        ) from None
