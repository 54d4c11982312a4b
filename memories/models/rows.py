"""Models from plain SQL, for the queries before every chat message, which the ORM is slow to compile."""

from collections.abc import Collection, Iterator, Mapping
from itertools import islice
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import Model

M = TypeVar("M", bound=Model)


class Columns(Generic[M]):
    """One table's part of a SELECT list. Fields left `without` load on first use."""

    def __init__(self, model: type[M], alias: str, without: Collection[str] = ()) -> None:
        fields = [field for field in model._meta.concrete_fields if field.name not in without]
        self.model, self.names = model, [field.attname for field in fields]
        self.sql = ", ".join(f'{alias}."{field.column}"' for field in fields)

    def __str__(self) -> str:
        return self.sql

    def take(self, row: Iterator[Any]) -> M:
        return self.model.from_db(DEFAULT_DB_ALIAS, self.names, list(islice(row, len(self.names))))

    def take_if_joined(self, row: Iterator[Any]) -> M | None:
        values = list(islice(row, len(self.names)))
        return None if values[0] is None else self.take(iter(values))


def fetch(sql: str, parameters: Mapping[str, Any]) -> list[Iterator[Any]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return [iter(row) for row in cursor.fetchall()]
