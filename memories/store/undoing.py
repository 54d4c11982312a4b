"""Takes back one of Recent changes. The caller holds the namespace's lock.

Nothing is left marked as replaced: the revisions are named "undone", and a newcomer lies in the
trash with no link to what it had displaced.
"""

from collections import defaultdict
from typing import TYPE_CHECKING
from uuid import UUID

from django.db.models import Exists, OuterRef
from django.utils import timezone

from memories.errors import ConflictError
from memories.language import words
from memories.models import (
    Change,
    Effect,
    Evidence,
    Link,
    Memory,
    Namespace,
    Review,
    Source,
    Status,
)
from memories.store import (
    ancestry,
    changes,
    conflicts,
    history,
    lifecycle,
    moves,
    obstacles,
    questions,
    rewording,
)
from memories.store.candidate import Candidate

if TYPE_CHECKING:
    from memoryhub.accounts.models import User


def undo(change: Change, actor: "User | None") -> None:
    """`change` comes from `obstacles.with_effects`."""
    if obstacle := obstacles.find([change])[change]:
        raise ConflictError(obstacle)
    effects = {effect.memory: effect for effect in change.effects.all() if effect.memory}
    newcomers = [memory for memory, effect in effects.items() if not effect.before]
    earlier = [memory for memory in effects if memory not in newcomers]
    for memory in newcomers:
        ancestry.record_unmerge(memory)
    _restore_links(change, newcomers)
    for memory in newcomers:
        _take_away(memory, actor)
    _put_back([effects[memory] for memory in earlier], actor)
    for memory in earlier:
        _take_back_evidence(change, memory)
        conflicts.reorder(memory)
    conflicts.ask(change.namespace, earlier)
    if change.action == Change.Action.REWORDED:
        conflicts.look_for(change.namespace, [change.memory_id], since=change.created_at)
    change.undone_at = timezone.now()
    change.is_new = False
    change.save(update_fields=["undone_at", "is_new", "own_quote"])


def displacement(namespace: Namespace, turn_id: UUID | None, memory: Memory) -> Change | None:
    """The change by which a turn put this memory in place of other words, if it can be undone."""
    actions = [Change.Action.REPLACED, Change.Action.REWORDED]
    made = namespace.changes.filter(source=turn_id, memory=memory, action__in=actions)
    found = obstacles.find(list(obstacles.with_effects(made)))
    return next((change for change, obstacle in found.items() if not obstacle), None)


def not_undone(turn: Source, candidates: list[Candidate]) -> list[Candidate]:
    """A turn that is tried again finds again what its owner has since taken back."""
    undone = turn.changes.exclude(undone_at=None).exclude(action=Change.Action.REMOVED)
    quotes = [change.quote for change in undone.select_related("evidence") if change.quote]
    return [
        candidate
        for candidate in candidates
        if not any(words.overlap(candidate.quote, quote) for quote in quotes)
    ]


def _restore_links(change: Change, newcomers: list[Memory]) -> None:
    """With the questions that came of them."""
    rows = changes.rows_of(change.namespace)
    rows["questions"].filter(pk__in=change.made.get("questions", [])).delete()
    made = rows["links"].filter(pk__in=change.made.get("links", []))
    # A merged newcomer still holds its parts' words, and this link has it erased with them.
    made.exclude(origin__in=newcomers, descent__in=ancestry.MERGES).delete()
    for fields in change.cut_links:
        ends = Memory.objects.filter(pk__in=[fields["origin_id"], fields["target_id"]])
        if ends.count() == 2:
            rows["links"].filter(pk=fields["id"]).delete()
            Link.objects.bulk_create([Link(**fields)], ignore_conflicts=True)


def _take_away(newcomer: Memory, actor: "User | None") -> None:
    lifecycle.move([newcomer], moves.UNDO, actor, to=Status.TRASHED, held_until=None)
    links = Link.objects.touching([newcomer]).filter(automatic=True)
    links.exclude(descent__in=ancestry.MERGES).delete()
    questions.about([newcomer]).filter(kind=Review.Kind.CONFLICT).delete()


def _put_back(effects: list[Effect], actor: "User | None") -> None:
    by_status = defaultdict(list)
    for effect in effects:
        if effect.memory and effect.before:
            values = history.wording_of(effect.before) | obstacles.typed(effect.settings_before)
            history.save(effect.memory, moves.UNDO.action, actor, **values)
            by_status[effect.before.status].append(effect.memory)
    # Together, or each would take the others for newcomers to be compared with.
    for status, memories in by_status.items():
        lifecycle.move(memories, moves.UNDO, actor, to=status)


def _take_back_evidence(change: Change, memory: Memory) -> None:
    """Unless it is all that the memory now rests on, and forgetting must find it by."""
    made = change.made.get("evidence", [])
    others = Evidence.objects.filter(memory=OuterRef("memory")).exclude(pk__in=made)
    brought = memory.evidence.filter(Exists(others), pk__in=made)
    if change.evidence and change.evidence in brought:
        change.own_quote = change.evidence.quote
    wordings = rewording.given_only_by(memory, brought) - {memory.fingerprint}
    brought.delete()
    # With no source, nothing that is forgotten later would reach these words in its history.
    rewording.strike(memory, wordings)
