"""Writes Recent changes: what was done to a person's memories, with enough to take it back.

The caller holds the namespace's lock.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Max, QuerySet
from pydantic_core import to_jsonable_python

from memories.models import (
    ACCEPTED,
    LIVE,
    WAITING,
    Change,
    Channel,
    Effect,
    Evidence,
    Link,
    Memory,
    Namespace,
    Review,
    Revision,
    Source,
    Status,
)
from memories.models.memory import bulky_of
from memories.store import wording
from policies.models import INSTRUCTION

SETTINGS = (
    "pinned",
    "scope",
    "local_only",
    "in_profile",
    "expires_at",
    "at",
    "last_said_at",
    "utc_offset",
    "held_until",
    "hand_edited",
    "merged_into_id",
)
GAVE_WAY = (Status.REPLACED, Status.MERGED)
PUT_AWAY = (*GAVE_WAY, Status.TRASHED)


@dataclass(frozen=True)
class Cause:
    channel: Channel
    source: Source | None = None
    quote: str = ""

    @property
    def is_by_hand_or_file(self) -> bool:
        is_from_a_chat = bool(self.source and self.source.chat_id)
        is_from_a_file = self.channel == Channel.IMPORT and not is_from_a_chat
        return self.channel == Channel.PAGE or is_from_a_file

    def lists(self, action: str) -> bool:
        """People know what they added on a page or from a file, and each has its own undo."""
        return not (action == Change.Action.ADDED and self.is_by_hand_or_file)

    def counts(self, action: str) -> bool:
        """Whether it is news. The thousands that imported chats add would bury what is."""
        is_brought_in = self.channel == Channel.IMPORT and action == Change.Action.ADDED
        return not (self.is_by_hand_or_file or is_brought_in)


@dataclass(frozen=True)
class State:
    revision: Revision
    settings: dict[str, Any]


def settings_of(memory: Memory) -> dict[str, Any]:
    return to_jsonable_python({name: getattr(memory, name) for name in SETTINGS})


def record_additions(first_sources: Sequence[Evidence], cause: Cause) -> None:
    """For new memories that touched no other, once each has its first revision."""
    action = Change.Action.ADDED
    if not cause.lists(action):
        return
    personal = [evidence for evidence in first_sources if evidence.memory.namespace.is_personal]
    memories = [evidence.memory for evidence in personal]
    revisions = Revision.objects.filter(memory__in=memories, action="created")
    first_revisions = {revision.memory_id: revision for revision in revisions}
    effects = []
    for evidence in personal:
        memory = evidence.memory
        change = _entry(memory.namespace, action, memory.pk, cause)
        change.evidence = evidence
        effects.append(
            _effect(change, None, State(first_revisions[memory.pk], settings_of(memory)))
        )
    Change.objects.bulk_create(effect.change for effect in effects)
    Effect.objects.bulk_create(effects)


@contextmanager
def recording(namespace: Namespace, memory_ids: Sequence[UUID], cause: Cause) -> Iterator[None]:
    """Lists what the block does to these memories as one change, if it comes to one.

    The change is about the first of them that exists afterwards, and the block may make that one.
    """
    if not namespace.is_personal:
        yield
        return
    before = _states(namespace, memory_ids)
    links = _links_among(namespace, memory_ids)
    last_ids = {name: _last_id(rows) for name, rows in rows_of(namespace).items()}
    yield
    after = _states(namespace, memory_ids)
    action = _action(before, after)
    if not action or not cause.lists(action):
        return
    subject = _subject(after)
    change = _entry(namespace, action, subject, cause)
    for name, rows in rows_of(namespace).items():
        change.made[name] = list(rows.filter(pk__gt=last_ids[name]).values_list("pk", flat=True))
    links_now = _links_among(namespace, memory_ids)
    change.cut_links = [link for link in links if link not in links_now]
    change.evidence = Evidence.objects.filter(pk__in=change.made["evidence"], part=None).first()
    if not change.evidence:
        change.own_quote = wording.clean_text(cause.quote)
    change.save()
    Effect.objects.bulk_create(
        _effect(change, before.get(pk), state)
        for pk, state in after.items()
        if pk == subject or state != before.get(pk)
    )


def rows_of(namespace: Namespace) -> dict[str, QuerySet[Any]]:
    """What a change can make besides a memory, by its name in `Change.made`."""
    return {
        "links": Link.objects.filter(namespace=namespace),
        "evidence": Evidence.objects.filter(memory__namespace=namespace),
        "questions": Review.objects.filter(namespace=namespace),
    }


def _last_id(rows: QuerySet[Any]) -> int:
    """Of the whole table, which its index knows at once. Any row made from now on has a higher."""
    return rows.model.objects.aggregate(last=Max("pk"))["last"] or 0


def _states(namespace: Namespace, memory_ids: Sequence[UUID]) -> dict[UUID, State]:
    """Of those that exist, in the order given."""
    revisions = Revision.objects.filter(memory__in=memory_ids, memory__namespace=namespace)
    latest = revisions.order_by("memory", "-version").distinct("memory").select_related("memory")
    found = {
        revision.memory_id: State(revision, settings_of(revision.memory))
        for revision in latest.defer(*bulky_of("memory"))
    }
    return {pk: found[pk] for pk in memory_ids if pk in found}


def _links_among(namespace: Namespace, memory_ids: Sequence[UUID]) -> list[dict[str, Any]]:
    links = namespace.links.filter(origin__in=memory_ids, target__in=memory_ids)
    return to_jsonable_python(list(links.values()))


def _action(before: dict[UUID, State], after: dict[UUID, State]) -> str:
    """Blank for what isn't listed, such as a repeat, a new tag or a memory that only waits."""
    if not after:
        return ""
    were_live = [pk for pk, state in before.items() if state.revision.status in LIVE]
    if any(after[pk].revision.status in GAVE_WAY for pk in were_live):
        return Change.Action.REPLACED
    first = next(iter(after))
    now = after[first].revision
    is_newcomer = first not in before or before[first].revision.status in WAITING
    if is_newcomer and now.status in ACCEPTED:
        return Change.Action.ADDED
    if first not in before:
        return ""
    then = before[first].revision
    if now.status == Status.TRASHED and then.status != Status.TRASHED:
        return Change.Action.REMOVED
    is_recast = now.kind != then.kind and INSTRUCTION in (now.kind, then.kind)
    if now.content != then.content or is_recast:
        return Change.Action.REWORDED
    return ""


def _subject(after: dict[UUID, State]) -> UUID:
    """The first, unless it has itself given way to one that was said later."""
    standing = [pk for pk, state in after.items() if state.revision.status not in GAVE_WAY]
    return next(iter(standing or after))


def _entry(namespace: Namespace, action: str, memory_id: UUID, cause: Cause) -> Change:
    return Change(
        namespace=namespace,
        action=action,
        memory_id=memory_id,
        channel=cause.channel,
        source=cause.source,
        is_new=cause.counts(action),
    )


def _effect(change: Change, before: State | None, after: State) -> Effect:
    effect = Effect(
        change=change,
        memory_id=after.revision.memory_id,
        after=after.revision,
        settings_after=after.settings,
    )
    if before:
        effect.before = before.revision
        effect.settings_before = before.settings
    return effect
