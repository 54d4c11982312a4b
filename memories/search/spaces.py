"""An embedder, with the columns that hold its vectors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from memories.language import embedder
from memories.language.embedder import Embedder
from memories.language.vectors import Vector


@dataclass(frozen=True)
class Space:
    model: Embedder
    column: str
    stamp: str  # The column that says whose vector that is.


def _no_vectors(texts: Sequence[str]) -> Vector:
    return np.empty((len(texts), 0), np.float32)


# Stands in while the embeddings endpoint is away.
KEYWORDS = Space(Embedder(_no_vectors), column="", stamp="")


def for_comparing() -> Space:
    return Space(embedder.current(), "embedding", "embedder")


def for_recall() -> Space:
    model = embedder.for_recall()
    if model.id == embedder.current_id():
        return for_comparing()
    return Space(model, "recall_embedding", "recall_embedder")
