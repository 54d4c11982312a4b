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
    pinned: list[Match] = field(default_factory=list)  # In a stable order, which spares prompt caches.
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
    said = messages.read([{"role": "user", "content": chat}] if isinstance(chat, str) else chat, earlier=2)
    *earlier, latest = [message["content"] for message in said if message["role"] == "user"] or [""]
    query = Query.of(latest or "?", *earlier[-1:])
    trusted = SiteSettings.trusts(model)
    for layer, namespace in caller.namespaces.items():
        if layer in layers:
            wanted = namespace.policy.in_force.recall_k if k is None else k
            matches = ranking.rank(Reach(namespace, scopes=scopes, local_only=trusted), query, wanted)
            others = [match for match in matches if latest and not match.memory.pinned]
            relevant = [match for match in others if match.is_relevant][:wanted]
            found.pinned += [match for match in matches if match.memory.pinned]
            found.relevant += relevant
            found.near_misses += [match for match in others if match not in relevant][:NEAR_MISSES]
    found.pinned.sort(key=lambda match: (match.memory.created_at, match.memory.pk))
    found.relevant.sort(key=lambda match: match.score, reverse=True)
    return found
