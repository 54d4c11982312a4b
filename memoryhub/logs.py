"""Keeps memory text out of the logs."""

import logging
import traceback
from typing import Any

from memories.errors import is_full_disk


class PrivateFormatter(logging.Formatter):
    """Logs an exception's origin and type, but not its message, which may quote a memory."""

    def format(self, record: logging.LogRecord) -> str:
        if record.exc_info and record.name.startswith("celery") and isinstance(record.args, dict):
            record.args = record.args | {"exc": type(record.exc_info[1]).__name__}
        return super().format(record)

    def formatException(self, exc_info: Any) -> str:  # noqa: N802
        kind, error, trace = exc_info
        place = f"{''.join(traceback.format_tb(trace))}{kind.__module__}.{kind.__qualname__}"
        if is_full_disk(error):
            return f"{place}: The database's disk is full."
        return place
