from collections.abc import Iterator, Mapping
from typing import Any

from django.db import connection


def fetch(sql: str, parameters: Mapping[str, Any]) -> list[Iterator[Any]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return [iter(row) for row in cursor.fetchall()]
