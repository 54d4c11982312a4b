"""The options that each endpoint and model was found to need, shared by every process."""

from dataclasses import asdict
from datetime import datetime, timedelta

from django.utils import timezone

from memories.extraction.calling.options import Options
from memories.extraction.endpoints import Connection
from memories.models import EndpointOptions

# Servers are upgraded, and a model's name comes to mean another model.
LIFETIME = timedelta(days=7)


def options_for(connection: Connection) -> Options:
    current = EndpointOptions.objects.filter(found_at__gt=_lapsed_at())
    if found := current.filter(digest=connection.digest).first():
        return Options(**found.options)
    if connection.is_open_webui:
        # The one name that every version of our plugin passes on. Open WebUI translates it.
        return Options(cap_name="max_completion_tokens")
    return Options()


def keep(connection: Connection, options: Options) -> None:
    EndpointOptions.objects.filter(found_at__lte=_lapsed_at()).delete()
    EndpointOptions.objects.update_or_create(
        digest=connection.digest,
        defaults={"options": asdict(options), "found_at": timezone.now()},
    )


def forget(connection: Connection) -> None:
    EndpointOptions.objects.filter(digest=connection.digest).delete()


def _lapsed_at() -> datetime:
    return timezone.now() - LIFETIME
