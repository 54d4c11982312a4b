"""Models from plain SQL, for the queries before each chat message. The ORM compiles slowly."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, Generic, TypeVar
from uuid import UUID

import psycopg
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model
from django.db.models.base import ModelState

M = TypeVar("M", bound=Model)


class Columns(Generic[M]):
    """One table's part of a SELECT list. Fields left `without` load on first use."""

    def __init__(self, model: type[M], alias: str, without: Collection[str] = ()) -> None:
        fields = [field for field in model._meta.concrete_fields if field.name not in without]
        self.model = model
        self.names = [field.attname for field in fields]
        self.sql = ", ".join(f'{alias}."{field.column}"' for field in fields)

    def __str__(self) -> str:
        return self.sql

    def take(self, row: Iterator[Any]) -> M:
        """As unpickling does it. `from_db` takes ten times as long, partly to send signals."""
        instance = self.model.__new__(self.model)
        instance._state = ModelState()
        instance._state.adding = False
        instance._state.db = DEFAULT_DB_ALIAS
        vars(instance).update(zip(self.names, islice(row, len(self.names)), strict=True))
        return instance

    def take_if_joined(self, row: Iterator[Any]) -> M | None:
        values = list(islice(row, len(self.names)))
        if values[0] is None:
            return None
        return self.take(iter(values))


def array(numbers: Iterable[float | UUID]) -> str:
    """Postgres's text form, for a parameter with a cast. psycopg looks at each item of a list."""
    return f"{{{','.join(map(str, numbers))}}}"


def fetch_prepared(sql: str, parameters: Mapping[str, Any]) -> list[Iterator[Any]]:
    """For a statement that takes longer to plan than to run, and whose plan suits any parameters.

    Django's cursors put the parameters into the text, so Postgres plans each of theirs anew.
    """
    database = connections[DEFAULT_DB_ALIAS]  # `connection` would look it up at each use.
    database.close_if_health_check_failed()
    database.ensure_connection()
    with database.wrap_database_errors:
        binding = psycopg.Cursor(database.connection)
    binding.format = psycopg.pq.Format.BINARY  # Django reads the text form of a time in Python.
    # For this statement alone: while psycopg may prepare, it keeps the last hundred that it ran,
    # and Django's hold all their values.
    binding.connection.prepare_threshold = 0
    try:
        with database.make_cursor(binding) as cursor:  # type: ignore[arg-type]
            cursor.execute(sql, parameters)
            return [iter(row) for row in cursor.fetchall()]
    finally:
        binding.connection.prepare_threshold = None
