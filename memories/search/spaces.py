"""An embedder, with the columns that hold its vectors."""

from dataclasses import dataclass

from memories.language import embedder
from memories.language.embedder import Embedder


@dataclass(frozen=True)
class Space:
    model: Embedder
    column: str
    stamp: str  # The column that says whose vector that is.


def for_comparing() -> Space:
    return Space(embedder.current(), "embedding", "embedder")


def for_recall() -> Space:
    model = embedder.for_recall()
    if model.id == embedder.current_id():
        return for_comparing()
    return Space(model, "recall_embedding", "recall_embedder")
