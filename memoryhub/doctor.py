"""Tries each part for real. A check returns what it found, or raises how to mend what is wrong."""

import secrets
import time
from collections.abc import Callable
from datetime import timedelta

from django.conf import settings
from django.core.management import CommandError
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from django.urls import reverse

from memories import metrics
from memories.errors import RefusedError, UnavailableError
from memories.extraction import client, endpoints
from memories.extraction.findings import ExtractionError
from memories.language import embedder, entailment
from memories.language.loading import models_suffice
from memories.models import Progress, Source
from memories.search import reembed
from memoryhub import celery
from memoryhub.accounts.models import Service
from memoryhub.openwebui import bridge
from memoryhub.openwebui.plugin import EVENTS
from memoryhub.postgres import pooler, schema

WORKER_PATIENCE_SECONDS = 10
LONG_WAIT = timedelta(minutes=10)


def database() -> str:
    try:
        pooler.require_sessions()
        version = schema.pgvector_version()
    except OperationalError as error:
        raise CommandError(schema.explain(error)) from error
    schema.refuse_newer()
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise CommandError("Its tables are missing or out of date. Run `serve` or `migrate`.")
    found = f"Postgres {connection.get_database_version()[0]} with pgvector {version}."
    if settings.EMBEDDED_DATABASE:
        return f"Built-in {found}"
    return f"Outside {found}"


def worker() -> str:
    if not _worker_answers():
        raise CommandError(
            f"No worker answered within {WORKER_PATIENCE_SECONDS} seconds, so turns wait. "
            "Start `serve`. If it runs, all its threads are busy: raise MEMORYHUB_WORKER_THREADS."
        )
    age = metrics.queue_age()
    if age > LONG_WAIT:
        raise CommandError(
            f"A turn has waited for {age.total_seconds() // 60:.0f} minutes. "
            "Unless a large import is under way, use a quicker LLM or add a worker."
        )
    failed = Source.objects.filter(status=Progress.FAILED).count()
    if failed:
        return f"It answers. Failed turns that their owners can retry: {failed:,}."
    return "It answers."


def _worker_answers() -> bool:
    """A round trip through the broker, a worker and the database."""
    channel = f"doctor_{secrets.token_hex(8)}"
    with connection.cursor() as cursor:
        cursor.execute(f"LISTEN {channel}")
    try:
        celery.ping.apply_async((channel,), expires=WORKER_PATIENCE_SECONDS)
    except Exception as error:  # Each broker's client has its own errors.
        raise CommandError(
            f"The broker took no message ({type(error).__name__}). "
            "Start it, or correct MEMORYHUB_BROKER_URL."
        ) from error
    replies = connection.connection.notifies(timeout=WORKER_PATIENCE_SECONDS, stop_after=1)
    return bool(list(replies))


def models() -> str:
    if not models_suffice():
        raise CommandError(
            "They have not been fetched. Run `fetchmodels` or `serve` with a network."
        )
    try:
        embedder.notice_changes()
        embedder.current().queries(["A test"])
        started = time.monotonic()
        embedder.for_recall().queries(["A test"])
        seconds = time.monotonic() - started
        entailment.judge("A test", "A test")
    except UnavailableError as error:
        advice = "Check MEMORYHUB_EMBEDDER_URL, its key and the model's name."
        raise CommandError(f"{error} {advice}") from error
    except Exception as error:  # ONNX Runtime's and the tokenizer's errors share no base class.
        folder = settings.CACHE_DIR / "models"
        raise CommandError(f"They don't load. Delete {folder} and run `fetchmodels`.") from error
    if outdated := reembed.outdated().count():
        raise CommandError(
            f"Memories that another embedder or release indexed: {outdated:,}. "
            "Wait for the worker, or run `reembed`."
        )
    embedders = ", ".join(dict.fromkeys([settings.EMBEDDER, embedder.recall_name()]))
    found = f"{embedders} and {settings.ENTAILMENT_MODEL}."
    if not embedder.recall_is_ready():
        return (
            f"{found} Recall will be better with {embedder.chosen_for_recall()}, "
            "which `serve` or `fetchmodels` fetches, given a network."
        )
    if settings.EMBEDDER_URL and seconds > settings.EMBEDDER_TIMEOUT:
        return (
            f"{found} The endpoint took {seconds:.1f} seconds, so recall would go by keywords "
            "alone. If that is usual, raise MEMORYHUB_EMBEDDER_TIMEOUT and the filter's `timeout`."
        )
    return found


def llm() -> str:
    try:
        site = endpoints.for_site()
        if not site:
            return "None is set for the whole site, which is fine. MEMORYHUB_LLM_URL sets one."
        client.check(site, timeout=settings.LLM_TIMEOUT)
    except ExtractionError as error:
        advice = "It is set in the admin pages, or else by MEMORYHUB_LLM_URL."
        raise CommandError(f"{error} {advice}") from error
    return f"{site.model} answers."


def open_webui() -> str:
    found = bridge.check_connections()
    if not found:
        return "None is connected. `connect URL` sets one up."
    problems = [f"{url}: {problem}" for url, problem in found.items() if problem]
    if problems:
        raise CommandError(" ".join(problems))
    return f"{', '.join(found)} can reach MemoryHub. Plugins: {EVENTS.version}."


def sign_in() -> str:
    if not settings.OIDC_ISSUER:
        if settings.OIDC_CLIENT_ID or settings.OIDC_CLIENT_SECRET:
            raise CommandError("A client is set, but no provider. Set MEMORYHUB_OIDC_ISSUER.")
        return "No provider is set, which is fine. MEMORYHUB_OIDC_ISSUER sets one."
    from memoryhub.accounts.oidc import provider

    redirect_uri = (settings.PUBLIC_URL or "http://localhost:8000") + reverse("oidc-finish")
    to_register = f"Its client needs the redirect URI {redirect_uri}"
    if not settings.PUBLIC_URL:
        to_register += " (or wherever browsers reach MemoryHub: set MEMORYHUB_URL)"
    try:
        provider.check(redirect_uri)
    except RefusedError as error:
        raise CommandError(f"{error} {to_register}") from error
    return f"{settings.OIDC_ISSUER} answers. {_who_is_joined()} {to_register}"


def _who_is_joined() -> str:
    trusted = Service.objects.filter(emails_trusted=True).order_by("name")
    if not trusted:
        return "No service's emails are trusted in the admin, so no accounts are joined."
    return f"Accounts are joined with those of {', '.join(map(str, trusted))}."


# The others read the database, so it comes first.
CHECKS: dict[str, Callable[[], str]] = {
    "Database": database,
    "Worker": worker,
    "Models": models,
    "LLM": llm,
    "Open WebUI": open_webui,
    "Sign-in": sign_in,
}
