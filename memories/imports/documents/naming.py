"""Tells which document a file is, though it may come alone, in a zip or from a folder."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

import regex
from django.db.models import QuerySet

from memories import limits
from memories.curate.documents import digest
from memories.errors import RefusedError
from memories.imports.documents.reading import Text
from memories.models import Document

Known = dict[str, Document]  # By their paths within the folder that the import fills.
# How an archive of a repository ends its top folder: with a tag, a date, a commit or a branch.
VERSION = regex.compile(
    r"(?:^|[-_ ])(?:v\d.*|\d+[.-]\d.*|(?=[a-f]*\d)[0-9a-f]{7,64}|main|master)$", regex.IGNORECASE
)


def place(
    texts: Sequence[Text], documents: QuerySet[Document], prefix: str, *, is_whole: bool = False
) -> dict[str, Document | None]:
    """Sets each text's path in the layer. Returns, by that path, the document that it updates.

    `is_whole` says that the texts are all that the folder is to hold.
    """
    is_one_source = is_whole or bool(prefix)
    known = {document.path.removeprefix(prefix): document for document in documents}
    roots = {text.root for text in texts} - {""}
    for root in roots:
        together = [text for text in texts if text.root == root]
        is_a_folder = _is_in_paths(root, together, known) or (
            not is_one_source and _would_replace_strangers(root, together, known)
        )
        if len(roots) > 1 or is_a_folder:
            for text in together:
                text.path = f"{root}/{text.path}"
    unclaimed: dict[str, Known] = defaultdict(dict)
    for path in known.keys() - {text.path for text in texts}:
        unclaimed[PurePosixPath(path).name][path] = known[path]
    placed: dict[str, Document | None] = {}
    for text in texts:
        document = known.get(text.path)
        namesakes = unclaimed[PurePosixPath(text.path).name]
        if not document and (path := _known_at_another_depth(text, namesakes)):
            document = namesakes.pop(path)
            text.path = max(path, text.path, key=len)
        text.path = prefix + text.path
        _check(text, placed)
        placed[text.path] = document
    return placed


def _is_in_paths(root: str, texts: Sequence[Text], known: Known) -> bool:
    with_it = sum(f"{root}/{text.path}" in known for text in texts)
    without = sum(text.path in known for text in texts)
    return with_it > 0 and with_it >= without


def _would_replace_strangers(root: str, texts: Sequence[Text], known: Known) -> bool:
    """A top folder is mostly a wrapper, but "sales/README.md" must not replace "legal/"'s."""
    namesakes = [(text, known[text.path]) for text in texts if text.path in known]
    are_strangers = [
        _came_from_elsewhere(document, root) and not _are_alike(text, document)
        for text, document in namesakes
    ]
    return bool(namesakes) and all(are_strangers)


def _came_from_elsewhere(document: Document, root: str) -> bool:
    return bool(document.root) and VERSION.sub("", document.root) != VERSION.sub("", root)


def _known_at_another_depth(text: Text, namesakes: Known) -> str:
    """As "leave.md" may be "policies/leave.md". The name alone is not enough: think of READMEs."""
    fitting = [
        path
        for path, document in namesakes.items()
        if (path.endswith(f"/{text.path}") or text.path.endswith(f"/{path}"))
        and _are_alike(text, document)
    ]
    if len(fitting) == 1:
        return fitting[0]
    return ""


def _are_alike(text: Text, document: Document) -> bool:
    # A title counts only where no folder is known: "us/" and "uk/" may each have their "Leave".
    if not text.root and text.has_own_title and text.title == document.title:
        return True
    ours = {digest(passage.content) for passage in text.passages}
    theirs = {slot["digest"] for slot in document.outline}
    shared = len(ours & theirs)
    return shared > 0 and 2 * shared >= max(len(ours), len(theirs))


def _check(text: Text, placed: dict[str, Document | None]) -> None:
    if text.path in placed:
        raise RefusedError(
            f"Two files are named {text.path}. Send them in one zip, each in its folder."
        )
    if max(len(text.path), len(text.root)) > limits.PATH_CHARS:
        raise RefusedError(f"{text.path[:60]}…: a path holds up to {limits.PATH_CHARS} characters.")
