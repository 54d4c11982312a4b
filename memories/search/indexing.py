"""What a memory is found by: its fingerprint, terms, embeddings, date and facet."""

import hashlib
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import pairwise

import numpy as np
import regex

from memories.errors import UnavailableError
from memories.language import embedder, facets, roots, words
from memories.language.runtime import patience
from memories.language.vectors import Vector
from memories.models import Memory
from memories.search import dating, sections

FIELDS = (
    "fingerprint",
    "terms",
    "embedding",
    "embedder",
    "recall_embedding",
    "recall_embedder",
    "facet",
    "facet_rank",
    *dating.FIELDS,
)
MAX_WORDS = 400
NO_EMBEDDER = "none"
# A link's, which takes many tokens and blurs what a passage is about.
ADDRESS = regex.compile(r" \((?:https?:|[./])[^\s()]*\)")
# Of an agent's exchange, whose "I" is whoever spoke to the agent, and so no part of its profile.
EXCHANGE_OPENINGS = ("User: ", "Assistant: ")

# By the embedder's id and the text.
_made_ahead: ContextVar[dict[tuple[str, str], Vector]] = ContextVar("made_ahead")


@embedder.again_if_changed
def prepare(memories: Sequence[Memory], *, keep_vectors: bool = False) -> None:
    """Sets FIELDS from each memory's wording. `keep_vectors` keeps those of today's embedders."""
    _embed(memories, keep_vectors)
    _embed_for_recall(memories, keep_vectors)
    for memory in memories:
        _index_words(memory)
        _place_in_profile(memory)


def prepare_without_waiting(memories: Sequence[Memory]) -> None:
    """If the embeddings endpoint is away, keywords find them until `reembed` has caught up."""
    try:
        with patience.briefly():
            prepare(memories)
    except UnavailableError:
        for memory in memories:
            _index_words(memory)
            memory.embedding = np.zeros(1, np.float32)  # The column can't be empty.
            memory.recall_embedding = None
            memory.embedder = memory.recall_embedder = NO_EMBEDDER


def _index_words(memory: Memory) -> None:
    memory.fingerprint = _fingerprint_of(memory)
    memory.terms = terms(memory.namespace_id, keywords(memory))
    dating.fill(memory)


@contextmanager
def embedded_ahead(memories: Sequence[Memory]) -> Iterator[None]:
    """Does the slow part of `prepare` now, for a block that will hold a lock."""
    token = _made_ahead.set(_all_vectors(list(map(_meaning, memories))))
    try:
        yield
    finally:
        _made_ahead.reset(token)


@embedder.again_if_changed
def _all_vectors(texts: Sequence[str]) -> dict[tuple[str, str], Vector]:
    models = {model.id: model for model in (embedder.current(), embedder.for_recall())}
    return {
        (model.id, text): vector
        for model in models.values()
        for text, vector in zip(texts, model.documents(texts), strict=True)
    }


def _vectors(model: embedder.Embedder, memories: Sequence[Memory]) -> list[Vector]:
    made = _made_ahead.get({})
    keys = [(model.id, _meaning(memory)) for memory in memories]
    fresh = iter(model.documents([key[1] for key in keys if key not in made]))
    return [made[key] if key in made else next(fresh) for key in keys]


def _place_in_profile(memory: Memory) -> None:
    place = facets.Place()
    if memory.namespace.is_personal and not memory.content.startswith(EXCHANGE_OPENINGS):
        place = facets.place(memory.content, memory.embedding, memory.recall_embedding)
    memory.facet = place.facet
    memory.facet_rank = place.rank


def _embed(memories: Sequence[Memory], keep_vectors: bool) -> None:
    model = embedder.current()
    if keep_vectors:
        memories = [memory for memory in memories if memory.embedder != model.id]
    vectors = _vectors(model, memories)
    for memory, vector in zip(memories, vectors, strict=True):
        memory.embedding = vector
        memory.embedder = model.id


def _embed_for_recall(memories: Sequence[Memory], keep_vectors: bool) -> None:
    model = embedder.for_recall()
    if keep_vectors:
        memories = [memory for memory in memories if memory.recall_embedder != model.id]
    vectors: Iterable[Vector | None] = [None] * len(memories)
    if model.id != embedder.current_id():
        vectors = _vectors(model, memories)
    for memory, vector in zip(memories, vectors, strict=True):
        memory.recall_embedding = vector
        memory.recall_embedder = model.id


def _fingerprint_of(memory: Memory) -> str:
    """A passage is nobody's twin: each document needs its own, to change or lose on its own."""
    if memory.document_id:
        return memory.pk.hex
    return fingerprint(memory.content)


def _meaning(memory: Memory) -> str:
    if memory.section:
        return ADDRESS.sub("", sections.whole(memory.content, memory.section))
    return memory.content


def fingerprint(content: str) -> str:
    plain = " ".join(unicodedata.normalize("NFC", content).casefold().split()).rstrip(".!。")
    return hashlib.blake2b(plain.encode(), digest_size=16).hexdigest()


def with_pairs(stems: Sequence[str]) -> list[str]:
    """Neighbouring words count once more as a pair, which tells WO-58231 from any other WO."""
    return [*stems, *(f"{first} {second}" for first, second in pairwise(stems))]


def terms(namespace_id: int, found: Iterable[str]) -> list[int]:
    """Hashed with the namespace, so one index serves all and no look-up meets another's rows."""
    begun = hashlib.blake2b(f"{namespace_id} ".encode(), digest_size=8)
    hashed = []
    for word in found:
        hasher = begun.copy()  # Twice as quick as a new one, for a person in many teams.
        hasher.update(word.encode())
        hashed.append(int.from_bytes(hasher.digest(), signed=True))
    return list(dict.fromkeys(hashed))


def asked_for(text: str) -> list[str]:
    """The keywords of a request. Pairs come last, since a long one is cut short."""
    idle = roots.idle_stems(text)
    stems = [stem for stem in words.stems(text) if stem not in idle]
    return list(dict.fromkeys([*stems, *roots.of_request(text), *with_pairs(stems)]))


def keywords(memory: Memory) -> list[str]:
    if memory.section:  # The day of its import says nothing of it.
        return _words(sections.whole(memory.content, memory.section), memory)
    said_on = memory.day_of(memory.at)
    month = words.stems(f"{said_on:%B}")[0]
    day = said_on.day
    year = said_on.year
    return [
        *_words(memory.content, memory),
        # The day alone would match any small number.
        *(month, str(year), f"{month} {year}", f"{day} {month}", f"{month} {day}"),
    ]


def _words(text: str, memory: Memory) -> list[str]:
    return [
        *with_pairs(words.stems(text)[:MAX_WORDS]),
        *words.ideographs(text)[:MAX_WORDS],
        *roots.of_memory(text)[: 2 * MAX_WORDS],
        *roots.of_memory(" ".join([memory.title, *memory.tags])),
        *words.stems(" ".join([memory.title, *memory.tags])),
    ]
