"""Turns text into unit vectors, with a local model or through an embeddings endpoint.

The `current` embedder compares statements and reads chats. The one `for_recall` matches requests
with memories. No small multilingual model is best at both, so by default they are two.
"""

import hashlib
import json
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
from django.conf import settings

from memories.errors import UnavailableError
from memories.language import speaker
from memories.language.onnx_model import OnnxModel, Vector, fetched

READ_CHARS = 2_000  # More than the models read, and it spares tokenizing the rest.
ENDPOINT_BATCH = 100

_loading = threading.Lock()


@dataclass(frozen=True)
class Embedder:
    encode: Callable[[Sequence[str]], Vector]
    query_prefix: str = ""
    document_prefix: str = ""
    id: str = ""

    def queries(self, texts: Sequence[str]) -> Vector:
        return self._embed(self.query_prefix, texts)

    def documents(self, texts: Sequence[str]) -> Vector:
        return self._embed(self.document_prefix, texts)

    def _embed(self, prefix: str, texts: Sequence[str]) -> Vector:
        if not texts:
            return np.empty((0, 0), np.float32)
        return unit(self.encode([prefix + speaker.as_i(text[:READ_CHARS]) for text in texts]))


def unit(vectors: Vector) -> Vector:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def current_id() -> str:
    """Stored with each vector, so that two models' vectors are never compared."""
    return _id(settings.EMBEDDER, settings.EMBEDDER_URL)


def current() -> Embedder:
    with _loading:
        return _load(settings.EMBEDDER, settings.EMBEDDER_URL)


def recall_name() -> str:
    """An embedder that the operator chose does both jobs, unless they named another for recall."""
    if settings.RECALL_EMBEDDER:
        return settings.RECALL_EMBEDDER
    if settings.EMBEDDER_URL or settings.EMBEDDER != settings.DEFAULT_EMBEDDER:
        return settings.EMBEDDER
    return settings.DEFAULT_RECALL_EMBEDDER


def recall_id() -> str:
    return _id(recall_name(), settings.EMBEDDER_URL)


def for_recall() -> Embedder:
    with _loading:
        return _load(recall_name(), settings.EMBEDDER_URL)


def _id(name: str, url: str) -> str:
    place = "local"
    if url:
        place = "endpoint"
    return hashlib.sha256(f"{place}:{name}".encode()).hexdigest()[:16]


@cache
def _load(name: str, url: str) -> Embedder:
    if url:
        return Embedder(_endpoint(name, url), id=_id(name, url))
    folder = fetched(name, _export)
    prompts = json.loads((folder / "prompts.json").read_text())
    return Embedder(_local(folder), prompts["query"], prompts["document"], _id(name, url))


def _export(name: str, folder: Path) -> None:
    from memories.language.export import export_embedder

    export_embedder(name, folder)


def _local(folder: Path) -> Callable[[Sequence[str]], Vector]:
    if (folder / "model.onnx").exists():
        return OnnxModel(folder)
    return _original(folder)


def _original(folder: Path) -> Callable[[Sequence[str]], Vector]:
    import torch
    from sentence_transformers import SentenceTransformer

    torch.set_num_threads(1)  # Its thread pool would hang after gunicorn's fork.
    model = SentenceTransformer(str(folder / "original"))
    return partial(model.encode, prompt="", show_progress_bar=False)


def _endpoint(name: str, url: str) -> Callable[[Sequence[str]], Vector]:
    import openai  # Takes a second and 50 MB, and most web processes never need it.

    key = settings.EMBEDDER_KEY or "none"
    client = openai.OpenAI(base_url=url, api_key=key, timeout=30, max_retries=1)

    def encode(texts: Sequence[str]) -> Vector:
        vectors = []
        for start in range(0, len(texts), ENDPOINT_BATCH):
            batch = list(texts[start : start + ENDPOINT_BATCH])
            try:
                reply = client.embeddings.create(model=name, input=batch, encoding_format="float")
            except openai.OpenAIError as error:
                cause = type(error).__name__
                raise UnavailableError(f"The embeddings endpoint failed ({cause}).") from error
            vectors += [row.embedding for row in reply.data]
        return np.array(vectors, np.float32)

    return encode
