"""What importing a file would do to its document as that stands now. It writes nothing."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum

from django.db.models import OuterRef, Subquery

from memories.access import Caller, Right
from memories.curate import waiting_rows
from memories.imports.documents.held import Held
from memories.imports.documents.matching import Match, Matching
from memories.imports.markdown.sectioning import Passage
from memories.models import (
    ACCEPTED,
    Document,
    Import,
    ImportFile,
    ImportRow,
    Memory,
    Revision,
    Status,
)
from memories.store import moves

STALE = "It was imported, removed or partly erased after this was sent. Send it again."
EDITED = "It was edited by hand."
NEW_WORDS = "The file has new words for it, which were left out."
SET_ASIDE: dict[str, str] = {
    Status.PAUSED: "It was paused by hand.",
    Status.TRASHED: "It was deleted by hand.",
    Status.REJECTED: "A moderator rejected it.",
    Status.REPLACED: "Another entry has replaced it.",
    Status.MERGED: "It was merged by hand.",
    Status.EXPIRED: "Its end date has passed.",
}


class Fate(StrEnum):
    NEW = "new"
    CHANGED = "changed"
    GONE = "gone"
    UNCHANGED = "unchanged"
    KEPT = "kept"  # As a person left it, though the file says otherwise.


@dataclass
class Step:
    fate: Fate
    row: ImportRow | None = None  # None if the file no longer has it.
    held: Held | None = None
    by_hand: str = ""  # What a person did to it, which is kept or overwritten.
    passage: Passage | None = None  # The row's text, or the part of it that this is about.
    has_new_words: bool = False
    added: Memory | None = None  # What the gate made of it.

    @property
    def memory(self) -> Memory | None:
        if self.held:
            return self.held.memory
        return None

    @property
    def reason(self) -> str:
        if self.fate == Fate.KEPT and self.has_new_words:
            return f"{self.by_hand} {NEW_WORDS}"
        return self.by_hand


@dataclass
class Plan:
    file: ImportFile
    document: Document | None
    steps: list[Step]
    erased: list[Held]  # Which the file no longer has either.
    is_stale: bool = False

    def note(self) -> None:
        """Sets what the report says of the file."""
        self.file.counts = dict(Counter(step.fate.value for step in self.steps))
        self.file.kept = [_kept(step) for step in self.steps if step.fate == Fate.KEPT]


def _kept(step: Step) -> dict[str, str | None]:
    kept = {"id": None, "place": "No longer in the file", "reason": step.reason}
    if step.memory:
        kept["id"] = str(step.memory.pk)
    if step.row:
        kept["place"] = step.row.place
    return kept


def plan(caller: Caller, job: Import, file: ImportFile) -> Plan:
    target = caller.namespace(job.target_key)
    document = target.documents.filter(path=file.path).first() or file.document
    is_overtaken = bool(document and document.imported_at > job.created_at)
    # The passages that stand for those rows would seem to be gone from the file.
    withdrawn = file.rows.filter(reason__in=[waiting_rows.WITHDRAWN, waiting_rows.ERASED])
    if is_overtaken or withdrawn.exists():
        return Plan(file, document, [], [], is_stale=True)
    may_change = caller.may(Right.CHANGE, target)
    rows = list(file.rows.filter(outcome=""))
    olds = _held(caller, document)
    for old in olds:
        old.is_guarded = _is_changed_by_hand(old) and _is_spared(old, job, may_change)
    matching = Matching([Passage(**row.data) for row in rows], olds)
    steps = [_step(rows[match.number], match, may_change=may_change) for match in matching.matches]
    if may_change:
        in_use = [held for held in matching.left if held.memory and held.memory.status in ACCEPTED]
        steps += [Step(Fate.GONE, held=held, by_hand=_claim_to_stay(held)) for held in in_use]
    for step in steps:
        if step.held and step.by_hand and _is_spared(step.held, job, may_change):
            step.fate = Fate.KEPT
    return Plan(file, document, steps, [held for held in matching.left if not held.memory])


def _held(caller: Caller, document: Document | None) -> list[Held]:
    """Of its passages, those that the caller may see, and those that were erased."""
    if not document:
        return []
    latest = Revision.objects.filter(memory=OuterRef("pk")).values("action")[:1]
    visible = caller.memories().filter(document=document).order_by("created_at")
    dropped = visible.alias(action=Subquery(latest)).filter(action=moves.DROP.action)
    dropped_ids = set(dropped.values_list("pk", flat=True))
    memories = {str(memory.pk): memory for memory in visible}
    existing = {str(pk) for pk in document.passages.values_list("pk", flat=True)}
    held = [
        Held(slot["id"], memories.pop(slot["id"], None), slot)
        for slot in document.outline
        if slot["id"] in memories or slot["id"] not in existing
    ]
    others = memories.items()
    return held + [Held(pk, memory, was_dropped=memory.pk in dropped_ids) for pk, memory in others]


def _is_changed_by_hand(held: Held) -> bool:
    if held.was_dropped or held.is_suggestion:
        return False
    return not held.memory or held.memory.status in SET_ASIDE or held.is_edited


def _is_spared(held: Held, job: Import, may_change: bool) -> bool:
    """Whether what a person did to it prevails over the file."""
    if not (job.overwrite and may_change):
        return True
    # Whoever chose to overwrite could not know of what was done after they sent the file.
    return bool(held.memory and held.memory.updated_at > job.created_at)


def _step(row: ImportRow, match: Match, *, may_change: bool) -> Step:
    held = match.held
    if not held:
        return Step(Fate.NEW, row, passage=match.passage)
    fate, by_hand = _fate(match.passage, held, may_change=may_change)
    is_another_question = bool(match.text.question) and match.text.topic != held.topic
    has_new_words = is_another_question or not set(match.text.marks) <= set(held.marks)
    return Step(fate, row, held, by_hand, match.passage, has_new_words)


def _fate(passage: Passage, held: Held, *, may_change: bool) -> tuple[Fate, str]:
    """With what a person did that stands in its way."""
    memory = held.memory
    if not memory:
        return Fate.NEW, "It was erased."
    if held.was_dropped:
        return Fate.NEW, ""
    if memory.status in SET_ASIDE:
        return Fate.CHANGED, SET_ASIDE[memory.status]
    if memory.content != passage.content and held.is_edited:
        return Fate.CHANGED, EDITED
    if memory.content != passage.content:
        return Fate.CHANGED, ""
    if memory.status == Status.PENDING and may_change:
        return Fate.NEW, ""
    return Fate.UNCHANGED, ""


def _claim_to_stay(held: Held) -> str:
    if held.has_status(Status.PAUSED):
        return SET_ASIDE[Status.PAUSED]
    if held.memory and held.memory.hand_edited:
        return EDITED
    if not held.digest:
        return "It was added or brought back by hand."
    return ""
