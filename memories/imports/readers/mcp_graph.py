"""The knowledge graph of MCP's reference memory server: its file, or what `read_graph` returns."""

import unicodedata
from collections.abc import Iterator
from typing import Any

import regex

from memories.imports import records
from memories.imports.entry import Entry, Hints
from memories.imports.jsonstream import items
from memories.imports.jsonstream.values import as_text
from memories.imports.notes import noting
from memories.imports.readers.reader import File, Reader
from memories.models import Import

USER = "User"
THE_USER = regex.compile(r"(?:(?:default|current|the)[ _-]?)?user|me|myself|i", regex.IGNORECASE)
SAYS_USER = regex.compile(r"(?:(?:the )?user|i|my)\b(?!:)", regex.IGNORECASE)
WORD_BREAK = regex.compile(r"_+|(?<=\p{Ll})(?=\p{Lu})")
# After a name, these make a sentence. Any other observation follows a colon.
VERB = regex.compile(
    r"(?:(?:also|always|never|often|usually|currently|recently|strongly) )?"
    r"(?:is|was|has|had|does|did|can|cannot|will|would|(?:is|was|has|does|did|ca|wo)n['’]t"
    r"|(?:like|dislike|love|hate|prefer|enjoy|want|need|speak|live|work|own|use|play|know|eat|drink"
    r"|drive|run|read|write|keep|manage|lead|plan|avoid|value|believe|take|make|build|provide)s"
    r"|studies|teaches|goes|lived|worked|moved|graduated|joined|studied|started|bought|grew)"
    r" (?!(?:is|are|was|were|of) )",
    regex.IGNORECASE,
)
NEEDS_IS = regex.compile(
    r"(?:married|related|located|based|interested|allergic) .*|.*+(?<= of| by)"
)
HAS_A_VERB = regex.compile(r"\w+[^s\W]s |(?:is|was|has) ")


def recognises(file: File) -> bool:
    parts = (part for item in file.first_items for part in _parts(item))
    return any("entityType" in part or "relationType" in part for part in parts)


def read(file: File, hints: Hints) -> Iterator[Entry]:
    number = 0
    around: dict[str, Any] = {}
    for item in items.read(file.open, lists=("entities",), around=around):
        for part in _parts(item):
            number += 1
            yield from _entries(f"Item {number}", part)
    for later, part in enumerate(_parts({"relations": [], **around}), number + 1):
        yield from _entries(f"Item {later}", part)


def _parts(item: Any) -> list[dict[str, Any]]:
    """Entities and relations, whether it is one of them or a whole graph."""
    if not isinstance(item, dict):
        return [{}]
    lists = [item[name] for name in ("entities", "relations") if isinstance(item.get(name), list)]
    if not lists:
        return [item]
    return [part for parts in lists for part in parts if isinstance(part, dict)]


def _entries(place: str, part: dict[str, Any]) -> list[Entry]:
    if "relationType" in part:
        found = _relation(part)
    else:
        found = _observations(part)
    if not found:
        return [Entry(place, problem="It is neither a whole entity nor a whole relation.")]
    return records.read([(place, record) for record in found], Hints("day-first"))


def _observations(entity: dict[str, Any]) -> list[dict[str, Any]]:
    name = _name(entity.get("name"))
    sort = _words(entity.get("entityType"))
    observations = entity.get("observations") or []
    if not name or not isinstance(observations, list):
        return []
    subject = name
    if name != USER and sort not in ("", "person", "user") and sort not in name.casefold():
        subject = f"{name} ({sort})"
    if not observations:
        observations = [sort]
        subject = name
    return [_observation(observed, name, subject) for observed in observations]


def _observation(observed: Any, name: str, subject: str) -> dict[str, Any]:
    if not isinstance(observed, str) or not observed.strip():
        return {"content": observed}
    at, text = noting.unstamped(observed.strip().removeprefix("- "))
    opening = regex.match(rf"{regex.escape(name)}\b", text.replace("_", " "), regex.IGNORECASE)
    if opening or (name == USER and SAYS_USER.match(text)):
        return {"content": text, "at": at}
    if VERB.match(text):
        return {"content": f"{subject} {text[0].lower()}{text[1:]}", "at": at}
    return {"content": f"{subject}: {text}", "at": at}


def _relation(relation: dict[str, Any]) -> list[dict[str, Any]]:
    # Ports to Python rename the ends, since "from" is a keyword there.
    start = _name(relation.get("from") or relation.get("from_entity") or relation.get("from_"))
    end = _name(relation.get("to") or relation.get("to_entity"))
    verb = _words(relation["relationType"])
    if not (start and verb and end):
        return []
    if NEEDS_IS.fullmatch(verb) and not HAS_A_VERB.match(verb):
        verb = f"is {verb}"
    if end == USER:
        end = "the user"
    return [{"content": f"{start} {verb} {end}"}]


def _name(value: Any) -> str:
    """The server's guide has models write "John_Smith", but my_module is spelled so."""
    name = _text(value)
    if THE_USER.fullmatch(name):
        return USER
    if name[:1].isupper():
        return name.replace("_", " ")
    return name


def _words(value: Any) -> str:
    text = unicodedata.normalize("NFKC", _text(value))
    return WORD_BREAK.sub(" ", text).casefold().strip(" .")


def _text(value: Any) -> str:
    return " ".join(as_text(value).split())


READER = Reader(
    "the MCP memory server's graph",
    Import.Format.JSON,
    recognises,
    read,
    found_at="memory.jsonl or memory.json, where MEMORY_FILE_PATH points, or else in the folder "
    "of the server's package.",
)
