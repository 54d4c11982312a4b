"""An OpenAI-compatible embeddings endpoint, whose limits are learnt from what it refuses."""

import json
import re
import time
import uuid
from collections.abc import Iterable, Sequence
from functools import partial

import httpx2
import numpy as np
from django.conf import settings

from memories.errors import OutageError, UnavailableError
from memories.language import disk_cache
from memories.language.runtime import patience
from memories.language.vectors import Vector
from memories.outside.middleware import IN_A_REQUEST

TIMEOUT_SECONDS = 30
REFUSALS = (400, 413, 422)
MISCONFIGURED = (401, 403, 404)
# llama.cpp and Ollama can report a long text as a fault of their own.
TOO_LONG = re.compile(r"too (large|long|many)|exceed|context (length|size)", re.IGNORECASE)


class ModelChangedError(OutageError):
    """The endpoint now serves another model by the same name. A second try gets that one."""


class _RefusedInputError(UnavailableError):
    pass


class EmbeddingsEndpoint:
    def __init__(self, name: str, url: str, key: str, batch: int) -> None:
        import openai  # Takes a second and 50 MB, and most web processes never need it.

        self.name = name
        self.batch = batch
        self.client = openai.OpenAI(
            base_url=url, api_key=key or "none", timeout=TIMEOUT_SECONDS, max_retries=1
        )
        # The pause before a second try is longer than a chat can wait.
        self.client_for_requests = self.client.with_options(max_retries=0)
        # On disk, so that what one process notices holds for all of them.
        digest = disk_cache.digest(f"{url} {name}")
        self.width_file = settings.CACHE_DIR / "widths" / digest

    def width(self) -> int:
        """That of its latest vectors. It is asked only if it has never answered."""
        if not self.width_file.exists():
            return self.measure()
        return int(self.width_file.read_text())

    def measure(self) -> int:
        width = self._request(["A test"]).shape[1]
        self._note(width)
        return width

    def encode(self, texts: Sequence[str], width: int) -> Vector:
        vectors: list[Vector] = []
        size = self.batch
        while rest := texts[len(vectors) :]:
            batch = rest[:size]
            try:
                found = self._request(batch)
            except _RefusedInputError:
                if len(batch) > 1:
                    size = len(batch) // 2
                    continue
                found = self._shortened(batch[0])
                # The refusals were for this text, and say nothing about the size of a batch.
                size = self.batch
            if found.shape[1] != width:
                self._note(found.shape[1])
                raise ModelChangedError("The embeddings endpoint changed its model. Try again.")
            vectors += list(found)
        self.batch = size
        return np.array(vectors)

    def _shortened(self, text: str) -> Vector:
        """Of its beginning, as with a local model. Keywords still find the rest."""
        text = text[: len(text) * 2 // 3]
        try:
            return self._request([text or "?"])
        except _RefusedInputError:
            if not text:
                raise
        return self._shortened(text)

    def _request(self, texts: Sequence[str]) -> Vector:
        return patience.wait_for(partial(self._fetch, texts, IN_A_REQUEST.get()), len(texts))

    def _fetch(self, texts: Sequence[str], is_for_a_request: bool) -> Vector:
        import openai

        client = self.client
        if is_for_a_request:
            client = self.client_for_requests
        try:
            with client.embeddings.with_streaming_response.create(
                model=self.name, input=list(texts), encoding_format="float"
            ) as reply:
                rows = json.loads(_whole(reply.iter_bytes()))["data"]
            vectors = np.array([row["embedding"] for row in rows], np.float32)
        except (openai.OpenAIError, httpx2.HTTPError) as error:
            kind = _kind_of(error, getattr(error, "status_code", None))
            raise kind(f"The embeddings endpoint failed ({type(error).__name__}).") from error
        except (KeyError, TypeError, ValueError) as error:
            raise OutageError("The embeddings endpoint's reply holds no vectors.") from error
        is_whole = vectors.ndim == 2 and len(vectors) == len(texts) and vectors.size > 0
        if not is_whole or not np.isfinite(vectors).all():
            raise OutageError("The embeddings endpoint's reply lacks a vector for some text.")
        return vectors

    def _note(self, width: int) -> None:
        self.width_file.parent.mkdir(parents=True, exist_ok=True)
        draft = self.width_file.with_suffix(f".{uuid.uuid4().hex}")
        draft.write_text(str(width))
        draft.replace(self.width_file)


def _whole(chunks: Iterable[bytes]) -> bytearray:
    """The client times each read, so a trickle of bytes would never end."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    body = bytearray()
    for chunk in chunks:
        if time.monotonic() > deadline:
            raise OutageError("The embeddings endpoint's reply does not come to an end.")
        body += chunk
    return body


def _kind_of(error: Exception, status: int | None) -> type[UnavailableError]:
    if status in REFUSALS or (status == 500 and TOO_LONG.search(str(error))):
        return _RefusedInputError
    if status in MISCONFIGURED:
        return UnavailableError
    return OutageError
