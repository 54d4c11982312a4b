"""Tells what kind of file this is, or which files of a zip matter, and hands them to readers."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import IO, NamedTuple

from memories import limits
from memories.errors import RefusedError
from memories.imports import unknown
from memories.imports.encoding import NotTextError
from memories.imports.entry import Entry, Hints
from memories.imports.readers import personal_notes, whole
from memories.imports.readers.known import READERS
from memories.imports.readers.reader import File, Reader, UnknownShapeError
from memories.imports.stretch import Stretch
from memories.imports.zips import downloads, unzipping
from memories.language.messages import storable
from memories.models import Import

OFFICE_SUFFIXES = (".xlsx", ".docx", ".pptx", ".ods", ".odt", ".numbers", ".pages")
MEMORY_STEMS = ("memory", "memories")
PLACE_CHARS = 30


@dataclass(frozen=True)
class Reading:
    format: Import.Format
    entries: Iterable[Entry]  # Read as they are asked for, so a refusal may come part-way.
    layer: str = ""  # The one that a MemoryHub export was made of.
    team: str = ""
    origin: str = ""


class Found(NamedTuple):
    file: File
    reader: Reader


def read(name: str, stream: IO[bytes], hints: Hints) -> Reading:
    """`stream` is seekable, and must stay open until the entries have been read."""
    size = stream.seek(0, io.SEEK_END)
    file = File(PurePosixPath(name), size, lambda: io.BufferedReader(Stretch(stream, 0, size)))
    in_zip = _is_zip(file)
    with _naming_known_shapes():
        if in_zip:
            found = _in_zip(downloads.Download(file.open(), size))
        else:
            found = [Found(file, _reader_of(file))]
    first = found[0].reader
    layer = team = ""
    if first.home and len(found) == 1:
        layer, team = first.home(found[0].file)
    origin = " and ".join(dict.fromkeys(reader.origin for _, reader in found))
    file_format = first.format
    if any(reader.format == Import.Format.CHATS for _, reader in found):
        file_format = Import.Format.CHATS
    entries: Iterable[Entry] = _entries(found, hints, in_zip)
    for settle in {reader.settle for _, reader in found if reader.settle}:
        entries = settle(entries)
    return Reading(file_format, _counted(entries), layer, team, origin)


def _is_zip(file: File) -> bool:
    """Also under another name, as some browsers save one."""
    with file.open() as stream:
        starts_as_one = stream.read(unzipping.START_BYTES).startswith(unzipping.STARTS)
    return file.suffix == ".zip" or (starts_as_one and file.suffix not in OFFICE_SUFFIXES)


def _reader_of(file: File) -> Reader:
    reader = next(reader for reader in READERS if reader.recognises(file))
    if not reader.names:
        unknown.check(file)
    return reader


def _in_zip(download: downloads.Download) -> list[Found]:
    found = _of_an_export(download.files)
    if not found:
        download.open_inner_zips()
        found = _of_an_export(download.files) or _of_a_folder(download)
    if not found:
        raise UnknownShapeError(
            "This zip is no export of a known shape. If one of its files holds memories, "
            "send that file alone."
        )
    return found


def _of_an_export(files: Sequence[File]) -> list[Found]:
    """By name and then by shape, so that no file that was attached to a chat passes for one."""
    found = [one for file in files if (one := _by_name(file))]
    # A page holds the same chats as the JSON beside it.
    in_json = {reader for file, reader in found if file.suffix != ".html"}
    found = [one for one in found if one.file.suffix != ".html" or one.reader not in in_json]
    chats = [one for one in found if one.reader.format == Import.Format.CHATS]
    if not chats:
        return found
    return [one for one in found if one not in chats and one.file.suffix == ".json"] + chats


def _by_name(file: File) -> Found | None:
    path = PurePosixPath(str(file.path).casefold())
    named = [reader for reader in READERS if any(map(path.match, reader.names))]
    # Only a copy keeps the sample that it is told by, which is large.
    sampled = replace(file)
    with _naming(file), suppress(NotTextError):
        for reader in named:
            if reader.recognises(sampled):
                return Found(file, reader)
        if named and path.match("conversations*.json"):
            sampled.check_start()  # Or the memories beside it would pass for the whole export.
    return None


def _of_a_folder(download: downloads.Download) -> list[Found]:
    """A zip that someone made: all of it if its files are of one kind, else those named so."""
    if len(download.files) == 1 and not download.has_others:
        [file] = download.files
        with _naming(file):
            return [Found(file, _reader_of(file))]
    if len(download.files) > limits.DOCUMENTS:
        return []
    found = []
    for file in download.files:
        with suppress(UnknownShapeError, NotTextError):
            found.append(Found(file, _reader_of(replace(file))))
    is_all_read = len(found) == len(download.files) and not download.has_others
    if is_all_read and len({reader for _, reader in found}) == 1:
        return found
    return [one for one in found if _is_named_as_memories(one.file)]


def _is_named_as_memories(file: File) -> bool:
    return file.path.stem.casefold() in MEMORY_STEMS or personal_notes.is_an_agents(file.path)


def _entries(found: Sequence[Found], hints: Hints, in_zip: bool) -> Iterator[Entry]:
    for file, reader in found:
        with _naming_known_shapes(), _naming(file, in_zip):
            for entry in reader.read(replace(file), hints):
                place = entry.place
                if len(found) > 1:
                    place = f"{file.path.stem}: {place}"
                yield replace(entry, place=storable(place)[-PLACE_CHARS:])


def _counted(entries: Iterable[Entry]) -> Iterator[Entry]:
    for number, entry in enumerate(entries, 1):
        whole.check_rows(number)
        yield entry


@contextmanager
def _naming(file: File, in_zip: bool = True) -> Iterator[None]:
    """Says which of a zip's files a refusal is about."""
    try:
        yield
    except RefusedError as error:
        if in_zip:
            error.args = (f"{storable(file.path.name)[-limits.ID_CHARS :]}: {error}",)
        raise


@contextmanager
def _naming_known_shapes() -> Iterator[None]:
    try:
        yield
    except (UnknownShapeError, NotTextError) as error:
        raise RefusedError(f"{error} {unknown.known_shapes()}") from None
