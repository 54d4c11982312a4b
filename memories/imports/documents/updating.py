"""Brings one document in line with its file. The caller holds the layer's lock.

The plan is made afresh here, so it does not matter what has happened since the preview.
"""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

from django.utils import timezone

from memories.access import Caller, Right
from memories.imports import admitting
from memories.imports.documents import planning, statements, undoing
from memories.imports.documents.planning import Fate, Plan, Step
from memories.imports.markdown.sectioning import Passage
from memories.models import (
    Channel,
    Descent,
    Document,
    Import,
    ImportFile,
    ImportRow,
    Memory,
    Namespace,
    Outcome,
    Status,
)
from memories.models.document import Slot
from memories.search import indexing
from memories.store import arrivals, conflicts, drafting, gate, history, lifecycle, moves
from memories.store.candidate import Candidate

OUTCOMES = {
    Fate.NEW: (Outcome.STORED, "It is back in the document."),
    Fate.CHANGED: (Outcome.STORED, "It has changed."),
    Fate.UNCHANGED: (Outcome.DUPLICATE, "It has not changed."),
    Fate.KEPT: (Outcome.DUPLICATE, "It stays as it is."),
}


def prepared(job: Import) -> AbstractContextManager[None]:
    """Embeds the next document's new text before the locks, for which live turns have to wait."""
    file = job.files.filter(done=False).first()
    if not file:
        return nullcontext()
    target = job.team or Namespace.objects.public()
    held = set(target.memories.filter(document__path=file.path).values_list("content", "section"))
    passages = (Passage(**row.data) for row in file.rows.filter(outcome=""))
    new = [one for one in passages if (one.content, one.section) not in held]
    return indexing.embedded_ahead(
        [Memory(content=one.content, section=one.section) for one in new]
    )


def update(caller: Caller, job: Import, file: ImportFile) -> None:
    target = caller.namespace(job.target_key)
    plan = planning.plan(caller, job, file)
    plan.note()
    if plan.is_stale:
        file.skipped = planning.STALE
        stale = file.rows.filter(outcome="")
        stale.update(outcome=Outcome.REJECTED, reason=planning.STALE, key="", data={})
    elif plan.steps or plan.document:
        file.document = plan.document or target.documents.create(
            path=file.path, title=file.title, imported_at=job.created_at
        )
        Update(caller, job, target, file.document, plan).run()
    file.done = True
    file.save()
    if file.document and not file.document.passages.exists():  # The gate took none of them.
        file.document.delete()


@dataclass
class Update:
    caller: Caller
    job: Import
    target: Namespace
    document: Document
    plan: Plan

    def run(self) -> None:
        may_change = self.caller.may(Right.CHANGE, self.target)
        additions = []
        for step in self.plan.steps:
            # A row that was split is reported by its last part, which is the one not kept.
            if step.row:
                step.row.outcome, reason = OUTCOMES[step.fate]
                step.row.reason = f"{step.reason} {reason}".strip()
                step.row.memory = step.memory
            is_wanted = step.fate in (Fate.NEW, Fate.CHANGED)
            can_be_changed = may_change and step.memory and step.memory.status != Status.MERGED
            if is_wanted and not can_be_changed:
                additions.append(step)
            elif may_change and step.memory:
                self._carry_out(step, step.memory)
        self._add(additions)
        if may_change:
            held = [step.memory.pk for step in self.plan.steps if step.memory]
            arrivals.record(self.job.pk, held, made=False)
        if may_change or not self.plan.document:
            self._save_document()
        rows = list({step.row for step in self.plan.steps if step.row})
        for row in rows:
            row.data = {}
            if not row.memory_id:
                row.key = ""
        ImportRow.objects.bulk_update(
            rows, ["outcome", "reason", "memory", "key", "data"], batch_size=500
        )
        # All the text of these belongs to a kept passage that another row stands for.
        outcome, reason = OUTCOMES[Fate.KEPT]
        unreported = self.plan.file.rows.filter(outcome="")
        unreported.update(outcome=outcome, reason=reason, key="", data={})

    def _carry_out(self, step: Step, memory: Memory) -> None:
        passage = step.passage
        if step.fate == Fate.GONE:
            self._move(memory, moves.DROP)
        elif passage and step.fate == Fate.KEPT:
            self._save(memory, section=passage.section)
        elif passage:
            self._rewrite(step, memory, passage)

    def _rewrite(self, step: Step, memory: Memory, passage: Passage) -> None:
        changes: dict[str, Any] = {"content": passage.content, "section": passage.section}
        if memory.content != passage.content:
            changes["last_said_at"] = timezone.now()
        if step.held and step.held.is_edited:  # The edit is overwritten, or now in the file.
            changes["hand_edited"] = False
        if memory.has_ended:
            changes["expires_at"] = None
        self._save(memory, **changes)
        if memory.status != Status.ACTIVE:
            self._move(memory, moves.TAKE_UP)

    def _save(self, memory: Memory, **values: Any) -> None:
        if changes := history.differences(memory, values):
            arrivals.record_changes(self.job.pk, memory, changes)
            history.save(memory, undoing.UPDATED, self.caller.person, **changes)

    def _move(self, memory: Memory, act: moves.Move) -> None:
        arrivals.record_changes(self.job.pk, memory, {"status": act.targets[0]})
        lifecycle.move([memory], act, self.caller.person)

    def _add(self, steps: list[Step]) -> None:
        source = admitting.source_of(self.job)
        candidates = [self._candidate(step.passage) for step in steps if step.passage]
        results = gate.admit(
            self.caller, self.target, candidates, channel=Channel.IMPORT, source=source
        )
        for step, result in zip(steps, results, strict=True):
            step.added = result.memory
            if step.row:
                step.row.outcome = result.outcome
                step.row.reason = result.reason
                step.row.memory = result.memory
            if result.outcome == Outcome.PENDING and result.memory and step.memory:
                # Approving the suggestion then retires the passage that it changes.
                conflicts.flag(result.memory, step.memory, proposal=Descent.SUPERSEDED)

    def _candidate(self, passage: Passage) -> Candidate:
        allowed = self.target.policy.in_force.allowed_kinds
        kind = drafting.PLAIN_KIND[self.target.layer]
        if allowed and kind not in allowed:
            kind = allowed[0]
        return Candidate(
            passage.content,
            kind=kind,
            section=passage.section,
            document=self.document,
            verbatim=True,
            reason="Imported from a document.",
        )

    def _save_document(self) -> None:
        file, document = self.plan.file, self.document
        file.before = undoing.state_of(document)
        document.outline = self._outline()
        document.path = file.path
        document.root = file.root or document.root
        document.title = file.title
        document.imported_at = self.job.created_at
        document.imported_by = self.caller.person
        document.last_import = self.job
        document.save()

    def _outline(self) -> list[Slot]:
        """What was erased keeps its slot, so that no later file brings it back unasked."""
        slots = [slot for step in self.plan.steps if (slot := _slot(step))]
        return slots + [held.slot | {"line": 0} for held in self.plan.erased if held.slot]


def _slot(step: Step) -> Slot | None:
    if not step.passage:
        return None
    if step.added:
        return statements.slot(str(step.added.pk), step.passage)
    if not step.held:
        return None
    slot = statements.slot(step.held.id, step.passage)
    if step.fate == Fate.KEPT and step.held.slot:
        # It still stands for the words that the person saw, whatever the file has made of them.
        held = step.held
        return slot | {"digest": held.digest, "topic": held.topic, "marks": held.marks}
    return slot
