"""Stores a bundle as an import's files and rows. Whatever is refused, is refused before that."""

from collections.abc import Collection
from dataclasses import asdict, dataclass
from pathlib import PurePosixPath

from django.db.models import QuerySet

from memories import limits
from memories.access import Caller, Right
from memories.curate import documents
from memories.errors import RefusedError, TooLargeError
from memories.imports.documents import naming, planning, reading
from memories.imports.documents.gathering import Bundle
from memories.imports.documents.reading import Text
from memories.imports.uploads import filling
from memories.imports.uploads.upload import tidy_path
from memories.models import Document, Import, ImportFile, ImportRow, Outcome
from memories.search import indexing


@dataclass(frozen=True)
class Choices:
    folder: str = ""  # Of the layer's documents. The files go there, and it alone loses any.
    remove_missing: bool = False
    force: bool = False  # Even if that is most of them.
    overwrite: bool = False

    @property
    def prefix(self) -> str:
        parts = PurePosixPath(tidy_path(self.folder).strip("/ ")).parts
        return "".join(f"{part}/" for part in parts)


def check(caller: Caller, job: Import, choices: Choices) -> None:
    if choices.remove_missing or choices.overwrite:
        caller.require(Right.CHANGE, caller.namespace(job.target_key))


def receive(caller: Caller, job: Import, bundle: Bundle, choices: Choices) -> None:
    """`job` is saved as reading."""
    check(caller, job, choices)
    target = caller.namespace(job.target_key)
    texts = _read(job, bundle)
    in_folder = target.documents.filter(path__startswith=choices.prefix)
    placed = naming.place(texts, in_folder, choices.prefix, is_whole=choices.remove_missing)
    missing = []
    if choices.remove_missing:
        in_use = documents.listed(caller, target.key).filter(path__startswith=choices.prefix)
        staying = {placed[text.path] for text in texts if text.passages}
        missing = _missing(in_use, staying, force=choices.force)
    job.format = Import.Format.DOCUMENTS
    job.overwrite = choices.overwrite
    for text in texts:
        document = placed[text.path]
        if text.passages or text.problems or (document and document not in missing):
            _store(job, text, document)
        elif not document:
            bundle.skipped[text.path] = "It is empty."
    with filling.holding(job):
        for document in missing:
            job.files.create(
                path=document.path, title=document.title, document=document, missing=True
            )
    for file in job.files.all():
        planning.plan(caller, job, file).note()
        job.files.filter(pk=file.pk).update(counts=file.counts, kept=file.kept)
    with filling.holding(job):
        ImportFile.objects.bulk_create(
            ImportFile(job=job, path=path, skipped=reason, done=True)
            for path, reason in bundle.skipped.items()
        )


def _read(job: Import, bundle: Bundle) -> list[Text]:
    if not bundle.files:
        raise RefusedError(f"There is no Markdown (.md) file in {bundle.name}.")
    texts = []
    for file in bundle.files:
        filling.check(job)
        texts.append(reading.read(file))
    count = sum(len(text.passages) for text in texts)
    if not count:
        raise RefusedError(f"There is no text to import in {bundle.name}.")
    if count > limits.IMPORT_ROWS:
        raise TooLargeError(f"An import holds up to {limits.IMPORT_ROWS:,} passages. Split it.")
    return texts


def _missing(
    in_use: QuerySet[Document], staying: Collection[Document | None], *, force: bool
) -> list[Document]:
    missing = [document for document in in_use if document not in staying]
    if 2 * len(missing) > len(in_use) and not force:
        raise RefusedError(
            f"This would remove {len(missing):,} of {len(in_use):,} documents. "
            "Check that it is the right folder and, if it is, add the option force."
        )
    return missing


def _store(job: Import, text: Text, document: Document | None) -> None:
    file = ImportFile(job=job, path=text.path, root=text.root, title=text.title, document=document)
    rows = [
        ImportRow(
            job=job,
            file=file,
            place=f"Line {passage.line}",
            key=indexing.fingerprint(passage.content),
            data=asdict(passage),
        )
        for passage in text.passages
    ]
    rows += [
        ImportRow(job=job, file=file, place=f"Line {line}", outcome=Outcome.REJECTED, reason=why)
        for line, why in text.problems.items()
    ]
    with filling.holding(job):
        file.save()
    filling.add(job, rows)
