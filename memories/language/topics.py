"""Whether a text touches a topic that a person has named in their own words.

It does if it has the topic's words, if it is close to it in meaning, or if it falls in an area of
life that the topic names. A miss costs more than overreach, so the thresholds lean that way.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

from memories.language import areas, embedder, sentences, words
from memories.language.areas import Group
from memories.language.vectors import Vector

Stems = frozenset[str]

CLOSE = 0.28  # To the topic itself. About one unrelated statement in a hundred is.
VERY_CLOSE = 0.45
NEAR = 0.25  # Enough for a statement that is in the same area as a narrow topic.
AREA_FIT = 0.5
LONG_CLAUSE_WORDS = 20

# They frame a topic, as in "anything related to my ex".
FRAMING = frozenset(
    words.stems(
        "anything everything something nothing stuff things topic subject details info information"
        " related regarding concerning involving mention say said tell told talk ever whatever"
        " alles etwas über thema todo nada sobre tout rien concerne всё все про"
    )
)
JOINING = frozenset({"and", "or", "&", "und", "oder", "y", "et", "ou", "и", "или"})
TURNING = JOINING | {"but", "because", "so", "since", "btw", "aber", "weil", "pero", "mais", "но"}
NAMING = frozenset({"called", "named", "name", "is", "heißt", "llama", "зовут"})
PAUSES = str.maketrans({mark: f"{mark}\n" for mark in "，；、"})
LISTING = str.maketrans(dict.fromkeys(",;/，；、", ", "))


@dataclass
class Statement:
    text: str
    known_vector: Vector | None = None

    @cached_property
    def stems(self) -> Stems:
        return frozenset([*words.stems(self.text), *words.ideographs(self.text)])

    @cached_property
    def vector(self) -> Vector:
        if self.known_vector is not None:
            return self.known_vector
        return embedder.current().documents([self.text])[0]

    @cached_property
    def placing(self) -> areas.Placing:
        return areas.load().place(self.vector)

    @cached_property
    def gives_away(self) -> Group:
        return areas.load().given_away_by(self.text)

    def is_in(self, group: Group) -> bool:
        return bool(group & self.gives_away) or self.placing.fit(group) >= AREA_FIT


@dataclass(frozen=True)
class Subject:
    """One thing that a topic names: "health and money" has two."""

    stems: Stems
    names: Stems  # The Ingrid of "my sister Ingrid", which is enough by itself.
    vector: Vector
    areas: Group  # Those that it takes in whole. A narrow one, such as "my diabetes", has none.
    within: list[Group]  # The areas of each of its words.

    def is_named_in(self, statement: Statement) -> bool:
        has_its_words = bool(self.stems) and self.stems <= statement.stems
        return has_its_words or bool(
            self.names & statement.stems or self.areas & statement.gives_away
        )

    def is_meant_by(self, statement: Statement) -> bool:
        if self.areas:
            return statement.is_in(self.areas)
        known = areas.load()
        likeness = float(known.centred(self.vector) @ known.centred(statement.vector))
        # Any project is close to "Project Falcon", and any illness to "my diabetes".
        is_one_of_a_kind = bool(self.names or self.within)
        if likeness >= VERY_CLOSE or (likeness >= CLOSE and not is_one_of_a_kind):
            return True
        # "My mother's illness" needs something of her, and something of illness.
        return likeness >= NEAR and bool(self.within) and all(map(statement.is_in, self.within))


class Topics:
    def __init__(self, topics: Iterable[str]) -> None:
        self.subjects = [
            subject for topic in topics for subject in _subjects(topic, embedder.current_id())
        ]
        self.names: set[str] = set()

    def learn_names(self, text: str) -> None:
        """After "my ex is called Dana", what is said of Dana is about the ex."""
        for sentence in sentences.split(text):
            said = [word for word in sentence.split() if word.casefold() not in NAMING]
            for before, word in pairwise(said):
                if word[0].isupper() and self.named_in(before):
                    self.names.update(words.stems(word))

    def named_in(self, text: str) -> bool:
        """By its words alone, which takes no model."""
        return self._are_named_in(Statement(text))

    def _are_named_in(self, statement: Statement) -> bool:
        if self.names & statement.stems:
            return True
        return any(subject.is_named_in(statement) for subject in self.subjects)

    def cover(self, text: str, vector: Vector | None = None) -> bool:
        """Whether the text, taken as one statement, is on any of them."""
        statement = Statement(text, vector)
        if self._are_named_in(statement):
            return True
        has_words = bool(statement.stems)
        return has_words and any(subject.is_meant_by(statement) for subject in self.subjects)

    def touch(self, text: str) -> bool:
        """Whether any part of it is. An aside would be lost in the meaning of a long text."""
        if self.named_in(text):
            return True
        parts = dict.fromkeys([*sentences.split(text), *clauses(text)])
        return any(map(self.cover, parts))


def clauses(text: str) -> list[str]:
    """Its pieces, word for word. People leave out full stops, so a long run is cut as well."""
    return [
        " ".join(run)
        for sentence in sentences.split(text.translate(PAUSES))
        for run in _runs(sentence.split(), TURNING, shortest=3)
    ]


def _runs(said: Sequence[str], breaks: frozenset[str], shortest: int) -> Iterator[list[str]]:
    """Cut after a comma and before any of `breaks`, if that leaves `shortest` words each side."""
    run: list[str] = []
    for index, word in enumerate(said):
        is_room = len(run) >= shortest and len(said) - index >= shortest
        if is_room and (word.casefold() in breaks or _is_complete(run)):
            yield run
            run = []
        run.append(word)
    if run:
        yield run


def _is_complete(run: list[str]) -> bool:
    return run[-1].endswith((",", ";", ":")) or len(run) >= LONG_CLAUSE_WORDS


@lru_cache(maxsize=2_000)
def _subjects(topic: str, embedder_id: str) -> list[Subject]:
    said = topic.translate(LISTING).split()
    parts = [_unframed(run) for run in _runs(said, JOINING, shortest=1)]
    # A topic may be nothing but framing words, as "my information" is.
    return [_subject(part) for part in parts if part] or [_subject(said)]


def _unframed(said: list[str]) -> list[str]:
    kept = [word for word in said if not _is_framing(word)]
    while kept and kept[0].casefold() in {*JOINING, "about", "to", "on", "with"}:
        kept.pop(0)
    if not words.stems(" ".join(kept)):
        return []
    return kept


def _is_framing(word: str) -> bool:
    stems = words.stems(word)
    return bool(stems) and FRAMING.issuperset(stems)


def _subject(said: list[str]) -> Subject:
    known = areas.load()
    text = " ".join(said).rstrip(",;.")
    [vector] = embedder.current().documents([text])
    capitalised = areas.content_words(" ".join(word for word in said[1:] if word.istitle()))
    return Subject(
        stems=frozenset(words.stems(text)),
        names=frozenset(words.stem(word) for word in capitalised if not known.of_word(word)),
        vector=vector,
        areas=known.called(text, vector),
        within=[group for word in areas.content_words(text) if (group := known.of_word(word))],
    )
