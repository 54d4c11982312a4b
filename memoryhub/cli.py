"""The `memoryhub` command: Django's own, with the database running for as long as it is needed."""

import os
import sys
from contextlib import ExitStack

import django
from django.conf import settings
from django.core.management import CommandError, execute_from_command_line
from django.db import OperationalError, connections

from memoryhub import environment
from memoryhub.postgres import pooler, schema
from memoryhub.postgres.cluster import Cluster

WITHOUT_DATABASE = {
    "help",
    "version",
    "--version",
    "check",
    "collectstatic",
    "fetchmodels",
    "spectacular",
}
WITHOUT_MIGRATING = {
    "backup",
    "doctor",
    "makemigrations",
    "migrate",
    "restore",
    "serve",
    "showmigrations",
    "sqlmigrate",
}


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memoryhub.settings")
    try:
        environment.prepare_data_dir()
        environment.check_database_url()
        _run(["memoryhub", *sys.argv[1:]])
    except CommandError as error:
        sys.exit(str(error))
    except OperationalError as error:
        sys.exit(schema.explain(error))
    except KeyboardInterrupt:
        sys.exit(130)


def _command_in(argv: list[str]) -> str:
    if len(argv) < 2 or "-h" in argv or "--help" in argv:
        return "help"
    return argv[1]


def _run(argv: list[str]) -> None:
    command = _command_in(argv)
    if command not in {*WITHOUT_DATABASE, "doctor"}:  # Which reports it in its own way.
        pooler.require_sessions()
    with ExitStack() as stack:
        if settings.EMBEDDED_DATABASE and command not in WITHOUT_DATABASE:
            started = stack.enter_context(Cluster(environment.DATA_DIR).in_use())
            stack.callback(connections.close_all)
            if started and command not in WITHOUT_MIGRATING:
                django.setup()
                schema.migrate()
        execute_from_command_line(argv)
