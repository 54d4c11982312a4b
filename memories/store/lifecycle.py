"""The one owner of a memory's status, and of all that follows when it changes.

The caller holds the namespace's lock.
"""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any
from uuid import UUID

from django.db.models import F
from django.utils import timezone

from memories.errors import ConflictError
from memories.models import (
    ACCEPTED,
    LIVE,
    WAITING,
    Channel,
    Descent,
    Link,
    Memory,
    Namespace,
    Status,
)
from memories.models.memory import earliest_end
from memories.search import dating
from memories.store import (
    ancestry,
    conflicts,
    history,
    moves,
    profile_choice,
    questions,
    relations,
    wording,
)
from memories.store.candidate import Candidate

if TYPE_CHECKING:
    from memoryhub.accounts.models import User

# All that `move` reads of a memory on its way to the trash. Whole rows would double its time.
READ_TO_TRASH = ("namespace", "status", "version")


def hold_back(draft: Memory) -> None:
    """Has a memory that is not yet stored begin by waiting for its owner."""
    draft.status = Status.PENDING


def begin(memory: Memory) -> None:
    """Stores a new memory, with the status that the gate has given it."""
    memory.save(force_insert=True)
    questions.ask_owner([memory])


def move(
    memories: Sequence[Memory],
    act: moves.Move,
    actor: "User | None",
    *,
    to: str = "",
    **changes: Any,
) -> None:
    """Changes the status of memories of one namespace, and settles whatever that touches.

    `changes` go into the same revision, and are to fields that no index reads.
    """
    status = to or act.targets[0]
    moving = [memory for memory in memories if memory.status != status]
    if not moving:
        return
    for memory in moving:
        if memory.status not in act.origins or status not in act.targets:
            raise ConflictError(f"A memory that is {memory.status} can't be {act.action}.")
    were_live = [memory for memory in moving if memory.status in LIVE]
    were_gone = [memory for memory in moving if memory.status not in LIVE]
    were_waiting = [memory for memory in moving if memory.status in WAITING]
    were_unused = [memory for memory in moving if memory.status not in ACCEPTED]
    if status in LIVE:
        _require_no_twins(were_gone)
        changes["held_until"] = None
    _write(moving, changes | {"status": status, "updated_at": timezone.now()})
    history.record(moving, act.action, actor)

    if status != Status.TRASHED:
        ancestry.stand_alone(were_gone)
    if status not in LIVE:
        questions.set_aside(were_live)
        has_heir = status in (Status.REPLACED, Status.MERGED)  # Which inherits their conflicts.
        if not has_heir:
            conflicts.compare_rivals([memory.pk for memory in were_live])
        return
    namespace = moving[0].namespace
    questions.set_aside_undecided(were_live)
    questions.reopen(were_unused)
    questions.ask_owner(moving)
    _face_successors(were_gone)
    if status in ACCEPTED:
        questions.stop_asking_owner(were_waiting)
        _carry_out_proposals(were_waiting)
        history.unpin_surplus(namespace, were_unused)
    conflicts.ask(namespace, moving)
    if status == Status.ACTIVE:
        conflicts.find_missed(namespace, moving)


def expire(namespace: Namespace) -> None:
    """Whatever has passed its last day."""
    for memory in namespace.memories.filter(status__in=ACCEPTED, expires_at__lte=timezone.now()):
        move([memory], moves.EXPIRE, None, held_until=memory.expires_at)


def _require_no_twins(returning: Collection[Memory]) -> None:
    ids = [memory.pk for memory in returning]
    if Memory.objects.filter(history.has_twin(), pk__in=ids).exists():
        raise ConflictError(history.HAS_TWIN)


def _write(memories: Collection[Memory], changes: dict[str, Any]) -> None:
    rows = Memory.objects.filter(pk__among=[memory.pk for memory in memories])
    rows.update(**changes, version=F("version") + 1)
    for memory in memories:
        memory.version += 1
        for name, value in changes.items():
            setattr(memory, name, value)


def _face_successors(returned: Collection[Memory]) -> None:
    """One that was superseded now stands beside what came after, and which holds is a question."""
    superseded = set(ancestry.supersessions(returned).values_list("target", flat=True))
    for memory in returned:
        if memory.pk in superseded:
            successors = list(ancestry.successors(memory))
            ancestry.supersessions([memory]).delete()
            for successor in successors:
                conflicts.flag(successor, memory)


def proposed_to_give_way(waiting: Memory) -> list[UUID]:
    """What it will replace or be merged with, once it is accepted."""
    return list(waiting.links_out.exclude(proposal="").values_list("target", flat=True))


def _carry_out_proposals(accepted: Collection[Memory]) -> None:
    for memory in accepted:
        for link in memory.links_out.filter(target__status__in=LIVE).exclude(proposal=""):
            Link.objects.filter(pk=link.pk).update(proposal="")
            # If the other has been said again since, the question between them stays.
            if link.target.last_said_at <= memory.last_said_at:
                _take_place(memory, link.target, Descent(link.proposal), actor=None)


def supersede(memory: Memory, candidate: Candidate, actor: "User | None") -> bool:
    """Moves to history what the candidate replaces or merges, and tells whether there was any."""
    named = memory.namespace.memories.filter(pk__in=[*candidate.replaces, *candidate.merges])
    changed = False
    for old in named.filter(status__in=LIVE).exclude(pk=memory.pk).order_by("last_said_at"):
        descent = Descent.SUPERSEDED
        if old.pk in candidate.merges:
            descent = Descent.MERGED
        if is_too_old(candidate, old):
            changed |= _give_way(memory, candidate, old)
        else:
            changed |= _take_place(memory, old, descent, actor)
    return changed


def is_too_old(candidate: Candidate, memory: Memory) -> bool:
    """Whether it comes from an imported chat that is older than the last word on this memory."""
    if not (candidate.bygone and candidate.last_said_at):
        return False
    return candidate.last_said_at < history.settled_at(memory)


def may_be_too_old(candidate: Candidate, memory: Memory) -> bool:
    """Whether it is of unknown age, and the memory is more than what files gave."""
    if not candidate.undated:
        return False
    return memory.hand_edited or memory.evidence.exclude(channel=Channel.IMPORT).exists()


def _give_way(memory: Memory, candidate: Candidate, later: Memory) -> bool:
    """`memory` holds the candidate's words, and may have been here before it."""
    stands_by_itself = memory.is_protected or is_too_old(candidate, memory)
    if stands_by_itself or memory.status not in LIVE or later.scope not in ("", memory.scope):
        return False
    outdate(memory, later)
    return True


def outdate(old: Memory, later: Memory) -> None:
    """Unlike `replace`, it leaves the later one exactly as it is."""
    ancestry.record(later, old, Descent.SUPERSEDED, automatic=True)
    move([old], moves.REPLACE, None, held_until=history.settled_at(later))


def keep_the_latest(memory: Memory, rivals: Collection[Memory], actor: "User | None") -> None:
    """Of an instruction that is already stored, and those that it contradicts."""
    for rival in sorted(rivals, key=lambda rival: rival.last_said_at):
        _take_place(memory, rival, Descent.SUPERSEDED, actor)


def _take_place(new: Memory, old: Memory, descent: Descent, actor: "User | None") -> bool:
    if new.status not in LIVE:  # It has just given way itself.
        return False
    if new.status == Status.PENDING and not actor:
        conflicts.flag(new, old, proposal=descent)
        return False
    # Only another instruction overrules one, and merging them is for their owner.
    spares_an_instruction = old.is_instruction and (
        descent == Descent.MERGED or not new.is_instruction
    )
    # Merged into another entry, a passage's words would be out of its file's reach.
    spares_a_passage = bool(old.document_id) and descent == Descent.MERGED
    is_spared = spares_an_instruction or spares_a_passage
    if is_spared or (not actor and _needs_the_owner(new, old, descent)):
        conflicts.flag(new, old)
        return False
    if descent == Descent.MERGED:
        absorb(new, old, actor)
    elif old.last_said_at <= new.last_said_at:
        replace(old, new, actor)
    elif new.is_protected and not (new.is_instruction and old.is_instruction):
        conflicts.flag(new, old)
        return False
    else:
        # The turns were processed out of order: the newcomer is the one that is out of date.
        replace(new, old, actor)
    return True


def _needs_the_owner(new: Memory, old: Memory, descent: Descent) -> bool:
    """An LLM's idea is not enough to undo the owner's own work."""
    would_bring_into_use = descent == Descent.MERGED and old.status != Status.ACTIVE
    is_guarded = old.is_protected and not old.is_instruction  # Their own later word overrules it.
    return (
        is_guarded or old.scope != new.scope or new.status != Status.ACTIVE or would_bring_into_use
    )


def replace(
    old: Memory, new: Memory, actor: "User | None", act: moves.Move = moves.REPLACE
) -> None:
    ancestry.record(new, old, Descent.SUPERSEDED, automatic=not actor)
    held_until = new.last_said_at
    if held_until < old.last_said_at:  # The owner has chosen the older of two.
        held_until = timezone.now()
    move([old], act, actor, held_until=held_until)
    history.save(new, "made local-only", actor, local_only=new.local_only or old.local_only)
    profile_choice.pass_on(old, new, actor)
    conflicts.inherit(new, old)


def absorb(whole: Memory, part: Memory, actor: "User | None") -> None:
    """Gives `whole` all that `part` has. Where their settings differ, the stricter one holds."""
    move([part], moves.MERGE, actor)
    ancestry.record_merge(whole, part, automatic=not actor)
    history.save(
        whole,
        "united",
        actor,
        tags=wording.united(whole.tags, part.tags),
        pinned=whole.pinned or part.pinned,
        local_only=whole.local_only or part.local_only,
        in_profile=profile_choice.stricter(whole, part),
        expires_at=earliest_end([whole, part]),
        last_said_at=max(whole.last_said_at, part.last_said_at),
        **dating.of_merge(whole, list(whole.parts.all())),
    )
    history.note_merge(part, whole)
    conflicts.inherit(whole, part)
    questions.inherit(whole, part)
    relations.inherit(whole, part)
