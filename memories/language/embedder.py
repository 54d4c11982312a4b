"""Turns text into unit vectors, with a local model or through an embeddings endpoint.

The `current` embedder compares statements and reads chats. The one `for_recall` matches requests
with memories. No small multilingual model is best at both, so by default they are two.
"""

import json
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial, wraps
from pathlib import Path
from typing import ParamSpec, TypeVar

import numpy as np
from django.conf import settings
from tokenizers import Tokenizer

from memories.language import disk_cache, speaker
from memories.language.runtime import blend
from memories.language.runtime.arrival import Arrival
from memories.language.runtime.embeddings_endpoint import EmbeddingsEndpoint, ModelChangedError
from memories.language.runtime.onnx_model import OnnxModel, fetched, folder_of
from memories.language.vectors import Vector, unit

READ_CHARS = 2_000  # More than the models read, and it spares tokenizing the rest.
ENDPOINT_BATCH = 100

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_loading: dict[str, threading.Lock] = {}


@dataclass(frozen=True)
class Embedder:
    encode: Callable[[Sequence[str]], Vector]
    query_prefix: str = ""
    document_prefix: str = ""
    id: str = ""
    encode_queries: Callable[[Sequence[str]], Vector] | None = None  # If not as documents are.

    def queries(self, texts: Sequence[str]) -> Vector:
        return self._embed(self.encode_queries or self.encode, self.query_prefix, texts)

    def documents(self, texts: Sequence[str]) -> Vector:
        return self._embed(self.encode, self.document_prefix, texts)

    def _embed(self, encode: blend.Encode, prefix: str, texts: Sequence[str]) -> Vector:
        if not texts:
            return np.empty((0, 0), np.float32)
        return unit(encode([prefix + speaker.as_i(text[:READ_CHARS]) for text in texts]))


def current_id() -> str:
    """Stored with each vector, so that two models' vectors are never compared."""
    return id_of(settings.EMBEDDER)


def current() -> Embedder:
    return _named(settings.EMBEDDER)


def recall_id() -> str:
    return id_of(recall_name())


def for_recall() -> Embedder:
    return _named(recall_name())


def recall_name() -> str:
    if recall_is_ready():
        return chosen_for_recall()
    return settings.EMBEDDER


def chosen_for_recall() -> str:
    """An embedder that the operator chose does both jobs, unless they named another for recall."""
    if recall_can_wait():
        return settings.DEFAULT_RECALL_EMBEDDER
    return settings.RECALL_EMBEDDER or settings.EMBEDDER


def recall_can_wait() -> bool:
    """The default model for recall came with an upgrade, perhaps to a site with no network.

    So the `current` embedder stands in until `fetchmodels` has brought it.
    """
    has_chosen = settings.RECALL_EMBEDDER or settings.EMBEDDER_URL
    return not has_chosen and settings.EMBEDDER == settings.DEFAULT_EMBEDDER


def recall_is_ready() -> bool:
    return not recall_can_wait() or recall_arrival().check()


def recall_arrival() -> Arrival:
    return _arrival(settings.DEFAULT_RECALL_EMBEDDER, settings.CACHE_DIR)


@cache
def _arrival(name: str, cache_dir: Path) -> Arrival:
    return Arrival(folder_of(name) / "ready", partial(_named, name))


def id_of(name: str) -> str:
    if settings.EMBEDDER_URL:
        return _named(name).id
    return disk_cache.digest(f"local:{name}")


def connect() -> None:
    """Makes the endpoint's client, which takes a second. Nothing is sent."""
    for name in {settings.EMBEDDER, recall_name()}:
        _endpoint(name)


def notice_changes() -> None:
    """Asks an endpoint for its widths, rather than wait for its next vectors."""
    if settings.EMBEDDER_URL:
        for name in {settings.EMBEDDER, recall_name()}:
            _endpoint(name).measure()


def again_if_changed(work: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Starts the work again if it meets another model than the one that it began with."""

    @wraps(work)
    def with_second_try(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        try:
            return work(*args, **kwargs)
        except ModelChangedError:
            notice_changes()
            return work(*args, **kwargs)

    return with_second_try


def _named(name: str) -> Embedder:
    if settings.EMBEDDER_URL:
        endpoint = _endpoint(name)
        return _remote(endpoint, endpoint.width())
    # A lock for each, so that one model answers while another loads.
    with _loading.setdefault(name, threading.Lock()):
        return _load(name)


@cache
def _load(name: str) -> Embedder:
    if blend.JOIN in name:
        both = _blend(name)
        return Embedder(both.documents, id=id_of(name), encode_queries=both.queries)
    folder = fetched(name, _export)
    prompts = json.loads((folder / "prompts.json").read_text())
    return Embedder(_local(folder), prompts["query"], prompts["document"], id_of(name))


def _blend(name: str) -> blend.Blend:
    names = name.split(blend.JOIN)
    multilingual, english = (_load(part).encode for part in names)
    vocabulary = Tokenizer.from_file(str(folder_of(names[1]) / "tokenizer.json")).get_vocab()
    with np.load(fetched(name, _align) / blend.ALIGNMENT) as alignment:
        return blend.Blend(multilingual, english, frozenset(vocabulary), **alignment)


def _align(name: str, folder: Path) -> None:
    from memories.language import occasions  # Which is itself built on an embedder.

    multilingual, english = (_load(part).encode for part in name.split(blend.JOIN))
    texts = [speaker.as_i(text) for text in occasions.requests() + occasions.facts()]
    blend.align(multilingual, english, texts, folder)


def _export(name: str, folder: Path) -> None:
    from memories.language.runtime.export import export_embedder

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


def _endpoint(name: str) -> EmbeddingsEndpoint:
    return _connect(name, settings.EMBEDDER_URL, settings.EMBEDDER_KEY)


@cache
def _connect(name: str, url: str, key: str) -> EmbeddingsEndpoint:
    return EmbeddingsEndpoint(name, url, key, ENDPOINT_BATCH)


@cache
def _remote(endpoint: EmbeddingsEndpoint, width: int) -> Embedder:
    # Its operator can serve another model by the same name, which the width gives away.
    model_id = disk_cache.digest(f"endpoint:{endpoint.name}:{width}")
    return Embedder(partial(endpoint.encode, width=width), id=model_id)
