"""What each connection is set to. PgBouncer refuses these as parameters of its start."""

from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper

SETTINGS = {
    "jit": "off",
    "plan_cache_mode": "force_generic_plan",
    # An iterative scan goes on until enough rows have passed the filters.
    "hnsw.iterative_scan": "relaxed_order",
    "hnsw.ef_search": "200",
}


def apply(connection: BaseDatabaseWrapper, **signal: Any) -> None:
    """Leaves what the operator has set in the URL's `options`."""
    theirs = connection.settings_dict["OPTIONS"].get("options", "")
    statements = [f"SET {name} = {value}" for name, value in SETTINGS.items() if name not in theirs]
    with connection.wrap_database_errors:
        connection.connection.execute("; ".join(statements))
