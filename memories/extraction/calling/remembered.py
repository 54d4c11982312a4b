"""The options that each endpoint and model was found to need, shared by every process."""

from dataclasses import asdict
from datetime import datetime, timedelta

from django.utils import timezone
from django.utils.crypto import salted_hmac

from memories.extraction.calling.options import Options
from memories.extraction.endpoints import Connection
from memories.models import EndpointOptions

# Servers are upgraded, and a model's name comes to mean another model.
LIFETIME = timedelta(days=7)


def options_for(connection: Connection) -> Options:
    current = EndpointOptions.objects.filter(found_at__gt=_lapsed_at())
    if found := current.filter(digest=_digest(connection)).first():
        return Options(**found.options)
    if connection.is_open_webui:
        # The one name that every version of our plugin passes on. Open WebUI translates it.
        return Options(cap_name="max_completion_tokens")
    return Options()


def keep(connection: Connection, options: Options) -> None:
    EndpointOptions.objects.filter(found_at__lte=_lapsed_at()).delete()
    EndpointOptions.objects.update_or_create(
        digest=_digest(connection),
        defaults={"options": asdict(options), "found_at": timezone.now()},
    )


def forget(connection: Connection) -> None:
    EndpointOptions.objects.filter(digest=_digest(connection)).delete()


def _lapsed_at() -> datetime:
    return timezone.now() - LIFETIME


def _digest(connection: Connection) -> str:
    """Keyed, so that a row tells nothing of a person's URL, even after they are erased."""
    identity = repr((connection.namespace_id, connection.url, connection.model))
    return salted_hmac("memories.EndpointOptions", identity, algorithm="sha256").hexdigest()
