"""Finds a prompt that an activity holds in a field, and not in its title."""

import json
from typing import Any

from memories.imports.jsonstream.values import as_keyword, as_list, as_object, as_text


def exchange_in(record: dict[str, Any]) -> tuple[str, str]:
    """The prompt and its answer, each blank if there is none."""
    details = map(as_object, as_list(record.get("details")))
    named = {as_keyword(detail.get("name")): detail.get("value") for detail in details}
    for interaction in map(as_object, as_list(record.get("userInteractions"))[:1]):
        fields = as_object(interaction.get("userInteraction"))
        named = {name: _unpacked(value) for name, value in fields.items()}
    return as_text(named.get("request")), as_text(named.get("response"))


def _unpacked(value: Any) -> str:
    """From a list of parts that is itself written as JSON."""
    try:
        parts = as_list(json.loads(value))
    except (TypeError, ValueError, RecursionError):
        return as_text(value)
    return "\n".join(as_text(as_object(part).get("text")) for part in parts).strip()
