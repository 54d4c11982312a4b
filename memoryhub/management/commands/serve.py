import secrets
import signal
import socket
import sys
import time
from contextlib import ExitStack, suppress
from typing import Any

import httpx2
import psutil
from celery.beat import Service
from celery.utils.imports import symbol_by_name
from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import connection, transaction

from memories import limits
from memories.language.loading import models_suffice
from memories.models import Namespace
from memoryhub import celery, environment, metrics
from memoryhub.accounts.models import User
from memoryhub.background_fetch import BackgroundFetch
from memoryhub.postgres import fitting, schema
from memoryhub.postgres.cluster import Cluster
from memoryhub.supervisor import Supervisor, run_module

WEB_THREADS = limits.WEB_THREADS


class Command(BaseCommand):
    help = (
        "Starts everything: the database, the models, the web server, the worker and its schedule."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--host", default="127.0.0.1", help="address to listen on (default: %(default)s)"
        )
        parser.add_argument(
            "--port", default=8000, type=int, help="port to listen on (default: %(default)s)"
        )
        parser.add_argument(
            "--only", choices=["web", "worker"], help="run one part, when scaling out"
        )

    def handle(self, *, host: str, port: int, only: str | None, **options: Any) -> None:
        for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(stop, interrupt)
        with suppress(KeyboardInterrupt), ExitStack() as stack:
            stack.enter_context(environment.sole_use())
            supervisor = stack.enter_context(Supervisor(settings.DATA_DIR / "serve.json"))
            listener = None
            if only != "worker":
                listener = stack.enter_context(listen(host, port))
            schema.migrate()
            fetch_models()
            if warning := fitting.fit_to_pool(only):
                self.stderr.write(warning)
            if only != "web":
                stack.callback(start_schedule(supervisor).stop)
                start_worker(supervisor)
            if listener:
                address = start_web(supervisor, listener)
                (settings.DATA_DIR / "address").write_text(address)  # For `connect`.
                self.greet(address)
            else:
                self.stdout.write("MemoryHub's worker is running. Ctrl-C stops it.")
            self.stdout.flush()
            connection.close()
            watch(supervisor)
        self.stdout.write("MemoryHub has stopped.")

    @transaction.atomic
    def greet(self, address: str) -> None:
        # Of several machines that start at once, one makes the admin.
        Namespace.objects.public().lock()
        admin = User.objects.filter(is_superuser=True).order_by("pk").first()
        if admin:
            command = f"{program()} changepassword {admin.username}"
            sign_in = f"as {admin.username}. For a new password: {command}"
        else:
            password = secrets.token_urlsafe(15)
            User.objects.create_superuser("admin", password=password)
            sign_in = f"as admin with the password {password} (shown only this once)"
        self.stdout.write(
            f"\nMemoryHub is running at {settings.PUBLIC_URL or address}\n"
            f"  Sign in  {sign_in}\n"
            f"  Next     {program()} connect http://localhost:3000  (your Open WebUI's address)\n"
            f"  Data     {settings.DATA_DIR}\n"
            "Ctrl-C stops it.\n"
        )


def interrupt(*signal_and_frame: object) -> None:
    # A second Ctrl-C must not cut the clean-up short.
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, lambda *_: None)
    raise KeyboardInterrupt


def program() -> str:
    if sys.argv[0].endswith("manage.py"):
        return ".venv/bin/python manage.py"
    return "memoryhub"


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET
    if ":" in host:
        family = socket.AF_INET6
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise CommandError(
            f"Can't listen on {host}:{port}: {error}. Choose another with --port or --host."
        ) from error


def fetch_models() -> None:
    """Those that it can't start without. `watch` sees to the rest."""
    if models_suffice():
        return
    # In a process of its own, which gives PyTorch's memory back when it ends.
    fetching = run_module("memoryhub", "fetchmodels")
    try:
        if fetching.wait() and not models_suffice():
            sys.exit(1)
    except KeyboardInterrupt:
        with suppress(psutil.NoSuchProcess):
            fetching.kill()
        raise


def start_schedule(supervisor: Supervisor) -> Service:
    """Not the worker's `--beat`, a child of its own whose death nobody would notice."""
    # The first message makes the Postgres broker's tables, which two processes can't do at once.
    # If a broker is away, the worker says so.
    with suppress(Exception), celery.app.connection_for_write() as broker:
        celery.app.send_task("memories.tasks.sweep", connection=broker)
    schedule = Service(celery.app, scheduler_cls=symbol_by_name(settings.CELERY_BEAT_SCHEDULER))
    supervisor.start_thread("schedule", schedule.start)
    return schedule


def start_worker(supervisor: Supervisor) -> None:
    # Threads share one copy of the models, and mostly wait for an LLM.
    command = (
        "celery --quiet --app memoryhub.celery worker --pool threads "
        "--without-gossip --without-mingle"
    )
    supervisor.start("worker", *command.split())


def start_web(supervisor: Supervisor, listener: socket.socket) -> str:
    """Returns the address once it answers."""
    command = (
        f"gunicorn memoryhub.wsgi --bind fd://{listener.fileno()} "
        f"--workers {settings.WEB_PROCESSES} --threads {WEB_THREADS} --preload --timeout 120 "
        "--graceful-timeout 5 --keep-alive 75 --log-level warning --no-control-socket"
    )
    metrics.share_between_processes()
    supervisor.start("web server", *command.split(), pass_fds=(listener.fileno(),))
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    address = str(httpx2.URL(scheme="http", host=host, port=port))
    while True:
        supervisor.check()
        with suppress(httpx2.TransportError):
            httpx2.get(f"{address}/health", timeout=2, trust_env=False)
            return address


def watch(supervisor: Supervisor) -> None:
    cluster = Cluster(settings.DATA_DIR)
    database_seen = time.monotonic()
    fetch = BackgroundFetch(supervisor)
    while True:
        supervisor.check()
        fetch.tend()
        if not settings.EMBEDDED_DATABASE or cluster.is_running():
            database_seen = time.monotonic()
        elif time.monotonic() - database_seen > 5:  # Long enough for a restart by hand.
            raise CommandError(
                f"Postgres stopped, so MemoryHub stops too. {cluster.what_went_wrong()}"
            )
        time.sleep(0.5)
