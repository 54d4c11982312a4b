"""Turns a gathered file into passages, cleaned as they will be stored."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from memories import limits
from memories.errors import RefusedError, TooLargeError
from memories.imports import encoding
from memories.imports.documents import faqs
from memories.imports.documents.gathering import File
from memories.imports.markdown import sectioning, titles
from memories.imports.markdown.sectioning import Passage
from memories.store import wording


@dataclass
class Text:
    path: str
    root: str
    title: str
    passages: list[Passage]
    problems: dict[int, str]  # Why a passage is left out, by its line.

    @property
    def has_own_title(self) -> bool:
        """Whether the text states it. Otherwise it only repeats the file's name."""
        is_a_heading = any(passage.content.startswith(self.title) for passage in self.passages)
        return is_a_heading or self.title != titles.title_from(self.path)


def read(file: File) -> Text:
    try:
        data = file.read(limits.DOCUMENT_BYTES + 1)
        reading, problems = _parse(encoding.decode(data), PurePosixPath(file.path))
        if len(reading.passages) > limits.DOCUMENT_PASSAGES:
            most = limits.DOCUMENT_PASSAGES
            raise TooLargeError(f"A document holds up to {most:,} passages. Split it.")
    except RefusedError as error:
        raise type(error)(f"{file.path}: {error}") from None
    text = Text(file.path, file.root, _heading(reading.title), [], problems)
    for passage in reading.passages:
        try:
            content = wording.clean_content(passage.content)
        except RefusedError as error:
            text.problems[passage.line] = str(error)
        else:
            text.passages.append(Passage(_heading(passage.section), content, passage.line))
    return text


def _parse(text: str, path: PurePosixPath) -> tuple[sectioning.Reading, dict[int, str]]:
    if faqs.is_table(path):
        return faqs.read(text, path.name)
    return sectioning.passages(text, path.name), {}


def _heading(text: str) -> str:
    return wording.clean_text(text)[: limits.SECTION_CHARS]
