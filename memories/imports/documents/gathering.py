"""Picks the Markdown files and FAQs out of uploads, zips and folders, and says what it skips."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath

from memories import limits
from memories.errors import TooLargeError
from memories.imports.documents import faqs
from memories.imports.markdown import markup
from memories.imports.uploads.upload import Upload, name_of, tidy_path
from memories.imports.zips import unzipping

TOOLS_FOLDERS = ("__MACOSX", "node_modules")

Read = Callable[[int], bytes]  # Gives up to so many bytes from the start of a file.


@dataclass(frozen=True)
class File:
    path: str
    root: str  # The folder that it came in, which is no part of `path`.
    size: int
    read: Read


@dataclass
class Bundle:
    name: str
    files: list[File] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)  # Why, by path.
    size: int = 0

    def offer(self, path: PurePosixPath, size: int, read: Read, root: str = "") -> None:
        if hidden := _hidden_part(path):
            self.skip(hidden, "It is hidden, or a tool’s own.")
        elif faqs.is_table(path) and not faqs.is_faq(read(faqs.HEAD_BYTES)):
            self.skip(path, 'It has no columns named "question" and "answer".')
        elif not _is_markdown(path) and not faqs.is_table(path):
            self.skip(path, "It is not Markdown.")
        else:
            self._take(File(tidy_path(str(path)), tidy_path(root), size, read))

    def skip(self, path: PurePosixPath, reason: str) -> None:
        self.skipped[tidy_path(str(path))[-limits.PATH_CHARS :]] = reason

    def _take(self, file: File) -> None:
        self.files.append(file)
        self.size += file.size
        if file.size > limits.DOCUMENT_BYTES:
            most = limits.DOCUMENT_BYTES // limits.MIB
            raise TooLargeError(f"{file.path} is too large: a document holds up to {most} MiB.")
        if len(self.files) > limits.DOCUMENTS:
            raise TooLargeError(f"Too many files: an import holds up to {limits.DOCUMENTS:,}.")
        if self.size > limits.MARKDOWN_BYTES:
            most = limits.MARKDOWN_BYTES // limits.MIB
            raise TooLargeError(f"It is too large: an import holds up to {most} MiB of Markdown.")


def may_be_read(path: PurePosixPath) -> bool:
    """Whether a zip's member could matter, by its name alone."""
    return _is_markdown(path) or faqs.is_table(path)


def holds_documents(upload: Upload) -> bool:
    path = PurePosixPath(upload.name)
    is_faq = faqs.is_table(path) and faqs.is_faq(upload.read(faqs.HEAD_BYTES))
    return is_faq or _is_markdown(path) or upload.is_zip


def from_uploads(uploads: Sequence[Upload]) -> Bundle:
    bundle = Bundle(name_of(uploads))
    for upload in uploads:
        if upload.is_zip:
            _add_zip(bundle, unzipping.members(upload.stream))
        else:
            bundle.offer(PurePosixPath(upload.name), upload.size, upload.read)
    return bundle


def _add_zip(bundle: Bundle, members: Sequence[unzipping.Member]) -> None:
    root = _top_folder([member.path for member in members])
    for member in members:
        path = member.path
        if path.is_relative_to(root):
            path = path.relative_to(root)
        if member.is_link:
            bundle.skip(path, "It is a link.")
        else:
            bundle.offer(path, member.size, member.read, root)


def _top_folder(paths: Sequence[PurePosixPath]) -> str:
    """The one that holds everything, such as the "handbook-main" of a zip from GitHub."""
    shown = [path for path in paths if not _hidden_part(path)]
    tops = {path.parts[0] for path in shown}
    if len(tops) == 1 and all(len(path.parts) > 1 for path in shown):
        return tops.pop()
    return ""


def from_folder(folder: Path) -> Bundle:
    root = folder.resolve().name
    bundle = Bundle(root)
    for found in _walk(folder):
        path = PurePosixPath(found.relative_to(folder).as_posix())
        if found.is_symlink():
            bundle.skip(path, "It is a link.")
        else:
            bundle.offer(path, found.stat().st_size, partial(_read, found), root)
    return bundle


def _read(path: Path, most: int) -> bytes:
    with path.open("rb") as file:
        return file.read(most)


def _walk(folder: Path) -> Iterator[Path]:
    """Unlike `rglob`, it fails at a folder that can't be read, whose documents would seem gone."""
    for found in sorted(folder.iterdir()):
        if found.is_dir() and not found.is_symlink() and not _is_hidden(found.name):
            yield from _walk(found)
        else:
            yield found


def _is_markdown(path: PurePosixPath) -> bool:
    return path.suffix.casefold() in markup.SUFFIXES


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name in TOOLS_FOLDERS


def _hidden_part(path: PurePosixPath) -> PurePosixPath | None:
    """The outermost, so that a folder is reported once."""
    return next((part for part in [*path.parents[::-1], path] if _is_hidden(part.name)), None)
