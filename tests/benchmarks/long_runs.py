"""Looks for text that takes more than ten times as long when it is ten times as long.

Every compiled pattern, and every reader of users' text, is given runs of one sign or word.
"""

import importlib
import io
import pkgutil
import re
import string
import time
from contextlib import suppress
from datetime import date
from functools import partial
from pathlib import Path

import regex

from memories.errors import RefusedError
from memories.imports import recognising
from memories.imports.entry import Hints
from memories.imports.markdown import sectioning
from memories.language import messages, secrets
from memories.language.times import periods

SHORT, LONG = 2_000, 20_000
# Below this, at LONG, a ratio is the clock's noise, and nobody would wait.
NOTICED_SECONDS = 0.01
SIGNS = [*string.punctuation, *" \t\n\r“„‘«「…—。a1A中"]
OPENERS = ["<a ", "<!--", "[a](", "```\n", "token=", "password is ", "remember that ", "next "]
UNITS = [*SIGNS, *OPENERS, "- a\n", "a, ", "a. ", "1.", "1 "]
WORDS_EACH = 10
LITERAL_CHARS = 200
# Plugins run in Open WebUI, and nothing calls what is retired.
PASSED_OVER = re.compile(r"\.(migrations|compat|plugins|__main__|wsgi)\b")
ON_A_FEW_CHARACTERS = ("OPEN_WORD", "VERSION")  # Of a piece's end, and of a folder's name.


def run_of(unit, size):
    """Within other text, since a pattern is slowest where it nearly matches."""
    return f"I {unit * (size // len(unit))}§x"


def seconds(read, text):
    started = time.thread_time()
    with suppress(RefusedError):
        read(text)
    return time.thread_time() - started


def ratios(name, read, units):
    """For the runs that take a noticeable time: the ratio, the seconds, and what it was."""
    for unit in units:
        short, long = run_of(unit, SHORT), run_of(unit, LONG)
        large = seconds(read, long)
        if large > NOTICED_SECONDS:
            small = seconds(read, short)
            large = min(large, seconds(read, long))  # The first may have loaded a model.
            yield large / small, large, f"{name}, {unit!r}"


def patterns():
    """Each by its name, as a function that uses it the way its module does."""
    for package in ("memories", "memoryhub"):
        for found in pkgutil.walk_packages(
            importlib.import_module(package).__path__, f"{package}."
        ):
            if not PASSED_OVER.search(found.name):
                yield from _patterns_in(importlib.import_module(found.name))


def _patterns_in(module):
    source = Path(module.__file__).read_text(encoding="utf-8")
    for name, pattern in vars(module).items():
        is_a_pattern = isinstance(pattern, re.Pattern | regex.Pattern)
        if not is_a_pattern or name in ON_A_FEW_CHARACTERS or f"\n{name} = " not in source:
            continue
        methods = set(re.findall(rf"\b{name}\.(\w+)", source))
        read = partial(_anywhere, pattern)
        if methods and methods <= {"match", "fullmatch"}:
            read = partial(_at_the_run, pattern)
        if isinstance(pattern.pattern, str):
            words = list(dict.fromkeys(re.findall(r"(?<!\\)\b[^\W\d]{2,}", pattern.pattern)))
            yield f"{module.__name__}.{name}", read, [f"{word} " for word in words[:WORDS_EACH]]


def _anywhere(pattern, text):
    """A search gives up at once on a text that lacks a literal, so they all come at the end."""
    literals = pattern.pattern.replace(r"\n", "\n").replace("\\", "")
    return pattern.findall(f"{text} {literals[:LITERAL_CHARS]}")


def _at_the_run(pattern, text):
    return pattern.fullmatch(text.removeprefix("I "))


def _read_file(name, text):
    return list(recognising.read(name, io.BytesIO(text.encode()), Hints()).entries)


READERS = {
    "masking": secrets.mask,
    "a message": messages.text_of,
    "time words": partial(periods.read, today=date(2026, 3, 1)),
    "a list": partial(_read_file, "list.txt"),
    "a note": partial(_read_file, "note.md"),
    "a document": lambda text: sectioning.passages(text, "handbook.md"),
}


def doors(person):
    """These run the models, so they are given fewer runs."""
    return {
        "retain": person.say,
        "recall": person.briefing,
        "search": lambda text: person.api.get("/api/v1/memories", {"q": text}),
    }


def worst(person):
    found = []
    for name, read, words in patterns():
        found += ratios(name, read, UNITS + words)
    for name, read in READERS.items():
        found += ratios(name, read, UNITS)
    for name, read in doors(person).items():
        found += ratios(name, read, ["\n", "“", "token="])
    return max(found)
