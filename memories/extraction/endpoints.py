"""Which LLM reads a person's turns, and whose key pays for it."""

import ipaddress
import socket
from dataclasses import dataclass, field

import httpx2
from cryptography.fernet import InvalidToken
from django.conf import settings

from memories.errors import ForbiddenError, RefusedError
from memories.extraction.findings import ExtractionError
from memories.models import Endpoint, Namespace, SiteSettings, Source


@dataclass(frozen=True)
class Connection:
    url: str
    model: str
    key: str = field(default="", repr=False)
    personal: bool = False  # A person typed the URL, so it may not lead into a private network.
    on_behalf_of: str = ""  # For a service's LLM: the id by which that service knows the person.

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
    """The person's own LLM, else the site's, else that of the service that the turn came through."""
    own = Endpoint.objects.filter(namespace=source.namespace).first() or Endpoint()
    if own.url:
        return Connection(own.url, own.model, _key(own), personal=True)
    choice = own.model if own.model and SiteSettings.objects.get().people_choose_model else ""
    if site := for_site():
        return Connection(site.url, choice or site.model, site.key)
    # The service checks that this person may use the model, so their choice needs no leave from the admin.
    return _lent(source, own.model)


def _lent(source: Source, model: str) -> Connection | None:
    owner = source.namespace.owner
    lent = Endpoint.objects.filter(service=owner.service_id).first() if owner and owner.service_id else None
    if owner and lent and lent.url and (model := model or lent.model or source.model):
        return Connection(lent.url, model, _key(lent), on_behalf_of=owner.external_id)
    return None


def _may_repeat_local_only(source: Source) -> bool:
    """A trusted model was shown such memories, and its answers are the context of the turn."""
    return SiteSettings.trusts(source.model) and source.namespace.memories.filter(local_only=True).exists()


def for_site() -> Connection | None:
    """As set in the admin pages, else by the MEMORYHUB_LLM_* variables."""
    if site := Endpoint.objects.filter(namespace=None, service=None).exclude(url="").first():
        return Connection(site.url, site.model, _key(site))
    return Connection(settings.LLM_URL, settings.LLM_MODEL, settings.LLM_KEY) if settings.LLM_URL else None


def set_own(namespace: Namespace, url: str, model: str, key: str | None = None) -> None:
    """Sets a person's LLM. A `key` of None keeps the old one, unless the URL changes. All blank removes it."""
    if url:
        if not model:
            raise RefusedError("Name the model to use at this URL.")
        allowed_address(url)
    elif model and for_site() and not SiteSettings.objects.get().people_choose_model:
        raise ForbiddenError("The admin has fixed the site's model. To use another, give your own URL and key.")
    endpoint = Endpoint.objects.filter(namespace=namespace).first() or Endpoint(namespace=namespace)
    if key is not None or url != endpoint.url:
        endpoint.key = (key or "") if url else ""
    endpoint.url, endpoint.model = url, model
    endpoint.save()


def allowed_address(url: str) -> str:
    """The address to connect to for a person's URL. Connecting to it, not the name, leaves DNS no second answer."""
    try:
        parsed = httpx2.URL(url)
        if parsed.scheme not in ("http", "https") or not parsed.host or parsed.userinfo:
            raise RefusedError("The URL must start with http:// or https://, and hold no password.")
        found = socket.getaddrinfo(parsed.host, None, type=socket.SOCK_STREAM)
    except (httpx2.InvalidURL, OSError, UnicodeError):
        raise RefusedError("The URL's host can't be found.") from None
    addresses = sorted({ipaddress.ip_address(info[4][0]) for info in found}, key=lambda address: address.version)
    port = parsed.port or {"http": 80, "https": 443}[parsed.scheme]
    listed = {parsed.host, f"{parsed.host}:{port}"} & {
        host.lower() for host in SiteSettings.objects.get().private_hosts
    }
    if not listed and not all(map(_is_public, addresses)):
        raise RefusedError(f"{parsed.host} is in a private network. The admin can allow it in the site settings.")
    return str(addresses[0])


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
