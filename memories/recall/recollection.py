"""What the assistant should know for one message. Calls no LLM and writes nothing."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from memories import metrics
from memories.access import Caller
from memories.language import messages
from memories.models import SiteSettings
from memories.recall import context, ranking
from memories.recall.query import Query
from memories.recall.ranking import Match
from memories.search.finding import Reach
from policies.models import Layer

MAX_CHARS = 2000
NEAR_MISSES = 5


@dataclass
class Recollection:
    max_chars: int
    # In a stable order, which spares prompt caches.
    pinned: list[Match] = field(default_factory=list)
    relevant: list[Match] = field(default_factory=list)
    near_misses: list[Match] = field(default_factory=list)

    @property
    def matches(self) -> list[Match]:
        return self.pinned + self.relevant

    @property
    def context(self) -> str:
        return self._block(self.matches)

    @property
    def pinned_context(self) -> str:
        return self._block(self.pinned)

    @property
    def relevant_context(self) -> str:
        return self._block(self.relevant)

    def _block(self, matches: Sequence[Match]) -> str:
        return context.block([match.memory for match in matches], self.max_chars)


@metrics.RECALL_SECONDS.time()
def recall(
    caller: Caller,
    chat: str | Sequence[Mapping[str, Any]],
    *,
    layers: Collection[str] = tuple(Layer.values),
    k: int | None = None,
    scopes: Collection[str] = (),
    model: str = "",
    max_chars: int = MAX_CHARS,
) -> Recollection:
    """`chat` is a message, or a conversation. `model` is the one that will read the result."""
    found = Recollection(max_chars)
    own = caller.namespaces.get(Layer.PERSONAL)
    if own and not own.recall:
        return found
    latest, previous = _last_two_requests(chat)
    query = Query.of(latest or "?", previous)
    trusted = SiteSettings.trusts(model)
    for layer, namespace in caller.namespaces.items():
        if layer not in layers:
            continue
        wanted = k
        if wanted is None:
            wanted = namespace.policy.in_force.recall_k
        matches = ranking.rank(Reach(namespace, scopes=scopes, local_only=trusted), query, wanted)
        found.pinned += [match for match in matches if match.memory.pinned]
        if not latest:
            continue
        others = [match for match in matches if not match.memory.pinned]
        relevant = [match for match in others if match.is_relevant][:wanted]
        found.relevant += relevant
        found.near_misses += [match for match in others if match not in relevant][:NEAR_MISSES]
    found.pinned.sort(key=lambda match: (match.memory.created_at, match.memory.pk))
    found.relevant.sort(key=lambda match: match.score, reverse=True)
    return found


def _last_two_requests(chat: str | Sequence[Mapping[str, Any]]) -> tuple[str, str]:
    """The user's latest message and their one before it. Either is blank if there is none."""
    if isinstance(chat, str):
        chat = [{"role": "user", "content": chat}]
    previous = latest = ""
    for message in messages.read(chat, earlier=2):
        if message["role"] == "user":
            previous = latest
            latest = message["content"]
    return latest, previous
