"""Takes a value of someone's JSON as the type that it should have had."""

from typing import Any


def as_id(value: Any) -> str:
    if value is None:
        return ""
    return str(value).strip()


def as_keyword(value: Any) -> str:
    """Such as a role, which a converter may have written in capitals."""
    return as_id(value).casefold()


def as_object(value: Any) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    return {}


def as_list(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    return []


def as_time(value: Any) -> str | float | None:
    if isinstance(value, str | int | float):
        return value
    return None


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return ""
