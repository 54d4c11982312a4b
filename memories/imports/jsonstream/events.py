"""Parses JSON, or JSON Lines, into ijson's events, and says where it goes wrong."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import IO, Any

import ijson

from memories.errors import RefusedError
from memories.imports import encoding
from memories.imports.jsonstream.mending import Mender

Event = tuple[str, Any]
Opener = Callable[[], IO[bytes]]

TOKEN = re.compile(r"[\w.+-]+|\s+|.")
CAUSE = re.compile(r"(?:parse|lexical) error: ([^\n\\]*?)\.?(?:\n|\\n|$)")
# An absurd exponent ends in either of the last two.
FAULTS = (ijson.JSONError, ValueError, ArithmeticError, SystemError)


class Parser:
    def __init__(self) -> None:
        self._mender = Mender()
        self._events = ijson.sendable_list()
        self._parser = ijson.basic_parse_coro(self._events, multiple_values=True)

    def feed(self, text: str) -> list[Event]:
        mended = self._mender.mend(text)
        if mended:  # An empty piece would mean the end.
            self._parser.send(mended.encode(errors="replace"))
        return self.taken()

    def finish(self) -> list[Event]:
        self._parser.send(f"{self._mender.rest()} ".encode(errors="replace"))
        self._parser.close()
        return self.taken()

    def abandon(self) -> None:
        with suppress(*FAULTS):
            self._parser.close()

    def taken(self) -> list[Event]:
        events = list(self._events)
        self._events.clear()
        return events


def of(open_file: Opener) -> Iterator[Event]:
    return chain.from_iterable(_batches(open_file))


def _batches(open_file: Opener) -> Iterator[list[Event]]:
    parser = Parser()
    sound = 0
    try:
        with open_file() as stream:
            for text in encoding.chunks(stream):
                yield parser.feed(text)
                sound += 1
        yield parser.finish()
    except FAULTS as error:
        yield parser.taken()  # What came before the fault may be all that is wanted.
        line, column = _place(open_file, sound)
        raise RefusedError(
            f"Line {line}, column {column}: this is not valid JSON ({_cause(error)})."
        ) from None
    finally:
        parser.abandon()


def _place(open_file: Opener, sound: int) -> tuple[int, int]:
    """ijson names none. So parse again, and the piece after the `sound` ones word by word."""
    parser = Parser()
    line = column = 1
    with open_file() as stream, suppress(*FAULTS):
        pieces = encoding.chunks(stream)
        whole = ((text, False) for text in islice(pieces, sound))
        tokens = (token for text in islice(pieces, 1) for token in TOKEN.findall(text))
        one_by_one = ((token, token[-1].isalnum()) for token in tokens)
        for text, is_word in chain(whole, one_by_one):
            parser.feed(text)
            if is_word:
                parser.feed(" ")  # Or the fault would show only at whatever comes next.
            if "\n" in text:
                line += text.count("\n")
                column = 1
            column += len(text.rpartition("\n")[2])
    parser.abandon()
    return line, column


def _cause(error: Exception) -> str:
    """Never the whole message, which quotes the file."""
    if not isinstance(error, ijson.JSONError):
        return "an endless number"
    found = CAUSE.search(str(error))
    if not found or found[1] == "premature EOF":
        return "it ends too soon"
    return found[1]
