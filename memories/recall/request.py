"""The message that a recall is for, read once for all layers."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from memories.language import messages
from memories.language.times import past, periods
from memories.recall.query import Query
from memories.search.spaces import Space


class Request:
    def __init__(self, chat: str | Sequence[Mapping[str, Any]], at: datetime) -> None:
        self.text, self._previous, self._before = _last_requests(chat)
        self.at = at
        self.times = periods.read(self.text, at.date())
        self.is_about_the_past = past.is_asked_about(self.text)
        self._queries: dict[Space, Query] = {}

    def query_in(self, space: Space) -> Query:
        if space not in self._queries:
            self._queries[space] = Query.of(self.text or "?", self._previous, space, self._before)
        return self._queries[space]


def _last_requests(chat: str | Sequence[Mapping[str, Any]]) -> list[str]:
    """The user's last three messages, the latest first. Blank where there is none."""
    if isinstance(chat, str):
        chat = [{"role": "user", "content": chat}]
    said = messages.read(chat, earlier=4)
    asked = [message["content"] for message in reversed(said) if message["role"] == "user"]
    return [*asked, "", "", ""][:3]
