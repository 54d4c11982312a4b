"""Of two statements that say the same, the later words are the text and the earlier its history.

The model that finds two alike can be wrong, and a correction that it misjudges then still wins.
A source's fingerprint tells which words it gave. The caller holds the namespace's lock.
"""

import unicodedata
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from memories.language import speaker, words
from memories.language.comparing import contrast
from memories.models import LIVE, Evidence, Memory, Revision, Source, Status
from memories.search import indexing
from memories.store import conflicts, history, lifecycle, moves
from policies.models import INSTRUCTION

ACTION = "reworded"
TAKEN_BACK = "wording taken back"
NOT_TYPED = (ACTION, moves.UNDO.action)  # Though a person may be named as their actor.


def is_due(existing: Memory, repeat: Memory) -> bool:
    """Whether the repeat, which is unsaved, puts a personal statement in other and later words."""
    if not existing.namespace.is_personal or Status.DRAFT in (existing.status, repeat.status):
        return False
    is_later = repeat.last_said_at >= existing.last_said_at
    return is_later and not _is_only_retyped(existing.content, repeat.content)


def is_allowed(existing: Memory, repeat: Memory, *, by_owner: bool) -> bool:
    is_unaccepted = repeat.status == Status.PENDING and existing.status != Status.PENDING
    needs_the_owner = existing.is_protected and not by_owner
    would_leave_its_scope = existing.scope != repeat.scope
    return not (is_unaccepted or needs_the_owner or would_leave_its_scope)


def may_correct(existing: Memory, repeat: Memory) -> bool:
    """Whether they differ by more than "User" for "I", or "I'm" for "I am"."""
    old, new = (indexing.fingerprint(speaker.as_i(side.content)) for side in (existing, repeat))
    return old != new and not contrast.have_the_same_words(existing.content, repeat.content)


def changes(existing: Memory, repeat: Memory) -> dict[str, Any]:
    title = repeat.title
    dropped = set(words.stems(existing.content)) - set(words.stems(repeat.content))
    if not title and dropped.isdisjoint(words.stems(existing.title)):
        title = existing.title
    hand_edited = existing.hand_edited or repeat.hand_edited
    return {"content": repeat.content, "title": title, "hand_edited": hand_edited}


def _is_only_retyped(old: str, new: str) -> bool:
    """A fingerprint ignores all case, but 5 mW is not 5 MW, and Maße is not Masse."""
    old, new = _bare(old), _bare(new)
    has_one_case = new.islower() or new.isupper()
    return old.lower() == new.lower() and (has_one_case or old[1:] == new[1:])


def _bare(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split()).rstrip(".!。")


def reworded(memories: QuerySet[Memory]) -> QuerySet[Memory]:
    return memories.filter(Exists(Revision.objects.filter(memory=OuterRef("pk"), action=ACTION)))


def said_only_in(memory: Memory, sources: QuerySet[Source]) -> set[str]:
    """The fingerprints of the wordings that these sources alone gave it."""
    return given_only_by(memory, memory.evidence.filter(source__in=sources))


def given_only_by(memory: Memory, evidence: QuerySet[Evidence]) -> set[str]:
    first = indexing.fingerprint(memory.revisions.earliest("version").content)

    def wordings(rows: QuerySet[Evidence]) -> set[str]:
        return {given or first for given in rows.values_list("fingerprint", flat=True)}

    own = memory.evidence.filter(inherited=False)
    return wordings(own.filter(pk__in=evidence)) - wordings(own.exclude(pk__in=evidence))


def strike(memory: Memory, fingerprints: Collection[str]) -> bool:
    """Takes these wordings out of its history, and tells whether its text has gone back.

    What its owner typed into it stays, and so does a text that has no other to go back to.
    """
    revisions = list(memory.revisions.order_by("version"))
    unwanted = set(fingerprints) - _typed_in(revisions)
    struck = [row for row in revisions if indexing.fingerprint(row.content) in unwanted]
    kept = [row for row in revisions if row not in struck]
    if not struck or not kept:
        return False
    # A title goes with the words that brought it.
    titles = {row.title for row in struck if row.action in ("created", ACTION)}
    titles -= {row.title for row in kept}
    is_going_back = memory.fingerprint in unwanted
    if is_going_back:
        _go_back(memory, _wording_from(kept[-1], memory, titles))
    for row in memory.revisions.filter(content__in={row.content for row in struck}):
        earlier = [other for other in kept if other.version < row.version]
        stand_in = max(earlier, key=lambda other: other.version, default=kept[0])
        Revision.objects.filter(pk=row.pk).update(**_wording_from(stand_in, row, titles))
    return is_going_back


def _typed_in(revisions: Sequence[Revision]) -> set[str]:
    return {
        indexing.fingerprint(row.content)
        for before, row in pairwise(revisions)
        if row.content != before.content and row.actor_id and row.action not in NOT_TYPED
    }


def _wording_from(stand_in: Revision, worded: Memory | Revision, lost: set[str]) -> dict[str, str]:
    """`lost` are the titles that go."""
    wording = {"content": stand_in.content}
    if worded.title in lost:
        wording["title"] = stand_in.title
    if worded.kind == INSTRUCTION:  # Words from before it became one may be a model's.
        wording["kind"] = stand_in.kind
    return wording


def _go_back(memory: Memory, wording: dict[str, str]) -> None:
    twin = memory.namespace.memories.filter(
        fingerprint=indexing.fingerprint(wording["content"]), scope=memory.scope, status__in=LIVE
    ).first()
    if twin and memory.status in LIVE:  # Those words have since become a memory of their own.
        lifecycle.replace(memory, twin, None)
    history.save(memory, TAKEN_BACK, None, **wording)
    conflicts.look_for(memory.namespace, [memory.pk])
