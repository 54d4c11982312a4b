"""Tells a person beforehand which LLM will read a chat of theirs, where it is, and how quick."""

import ipaddress
from dataclasses import dataclass, replace

from django.db.models import TextChoices

from memories.extraction import endpoints
from memories.extraction.endpoints import Connection
from memories.extraction.findings import ExtractionError
from memories.extraction.llm import record
from memories.models import Namespace, SiteSettings, Source

# Seconds a message. A hosted model takes a few, and a small one on two cores about ten.
ASSUMED_PACE = 5.0
UNAIDED_PACE = 0.1
LOCAL_ENDINGS = (".local", ".internal", ".lan", ".home.arpa")


class Provider(TextChoices):
    NONE = "none"
    OWN = "own"
    SITE = "site"
    SERVICE = "service"


class Place(TextChoices):
    SERVER = "server"
    NETWORK = "network"
    OUTSIDE = "outside"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Outlook:
    provider: Provider = Provider.NONE
    model: str = ""
    place: Place = Place.SERVER
    pace: float = UNAIDED_PACE
    measured: bool = False
    problem: str = ""


def for_chat(namespace: Namespace, model: str) -> Outlook:
    """For a chat that was held with `model`."""
    try:
        connection = endpoints.for_source(Source(namespace=namespace, model=model))
    except ExtractionError as error:
        return Outlook(place=Place.UNKNOWN, problem=str(error))
    if not connection:
        return Outlook()
    known = Outlook(_provider(connection), connection.model, _place(connection), ASSUMED_PACE)
    if pace := record.of(connection).pace:
        return replace(known, pace=pace + UNAIDED_PACE, measured=True)
    return known


def _provider(connection: Connection) -> Provider:
    if connection.personal:
        return Provider.OWN
    if connection.on_behalf_of:
        return Provider.SERVICE
    return Provider.SITE


def _place(connection: Connection) -> Place:
    """Going by its address alone. A service passes the call on to wherever its model is."""
    url = endpoints.parse_url(connection.url)
    if not url or connection.on_behalf_of or connection.is_open_webui:
        return Place.UNKNOWN
    try:
        address = ipaddress.ip_address(url.host)
    except ValueError:
        return _place_of_name(url.host)
    if address.is_loopback:
        return Place.SERVER
    if address.is_global:
        return Place.OUTSIDE
    return Place.NETWORK


def _place_of_name(host: str) -> Place:
    if host == "localhost":
        return Place.SERVER
    listed = {entry.partition(":")[0].lower() for entry in SiteSettings.objects.get().private_hosts}
    if "." not in host or host.endswith(LOCAL_ENDINGS) or host in listed:
        return Place.NETWORK
    return Place.OUTSIDE
