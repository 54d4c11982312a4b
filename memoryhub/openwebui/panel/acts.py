"""What each of the panel's buttons does. Each returns what the person is told."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any
from uuid import UUID

from django.db import transaction
from django.template.defaultfilters import pluralize

from memories.access import Caller
from memories.curate import changes, editing, forget, moderation, review, topics
from memories.errors import RefusedError
from memories.models import Memory, Outcome, Status
from memories.pages import inbox
from memories.retain import topic_list, turns
from memories.store import repeats, sharing

NO_ID = UUID(int=0)


@dataclass(frozen=True)
class Act:
    """An id that was not given is one that nothing has."""

    do: str
    memory: UUID = NO_ID
    source: UUID = NO_ID
    change: int = 0
    review: int = 0
    decision: int = 0
    version: int | None = None
    answer: str = ""
    shown: str = ""
    topics: Sequence[str] = ()
    memories: Sequence[UUID] = ()
    text: str = ""
    choice: str = ""


def _own(caller: Caller, act: Act) -> Memory:
    memory = caller.memory(act.memory)
    if not memory.namespace.is_personal:
        raise RefusedError("That can only be done to one of your own memories.")
    return memory


def _undo(caller: Caller, act: Act) -> str:
    changes.undo(caller, act.change)
    return "Undone."


def _edit(caller: Caller, act: Act) -> str:
    with changes.listed(caller, act.memory):
        editing.edit(caller, act.memory, version=act.version, content=act.text)
    return "Saved."


def _set(caller: Caller, act: Act, *, told: str, **settings: Any) -> str:
    editing.edit(caller, _own(caller, act).pk, **settings)
    return told


def _restore(caller: Caller, act: Act) -> str:
    editing.restore(caller, _own(caller, act).pk)
    return "Restored."


def _forget(caller: Caller, act: Act) -> str:
    forget.forget(caller, memory_ids=[_own(caller, act).pk])
    return "Forgotten."


@transaction.atomic
def _never(caller: Caller, act: Act) -> str:
    memory = _own(caller, act)
    known = set(caller.personal.never_remember)
    topic_list.add(caller.personal, act.text)
    added = [topic for topic in caller.personal.never_remember if topic not in known]
    _erase_on(caller, added, [memory.pk])
    return "Forgotten, and that topic won’t be remembered again."


def _erase_on_topics(caller: Caller, act: Act) -> str:
    listed = [topic for topic in caller.personal.never_remember if topic in act.topics]
    count = _erase_on(caller, listed, act.memories)
    return f"Erased {count} memor{pluralize(count, 'y,ies')}, and such words elsewhere."


def _erase_on(caller: Caller, listed: Sequence[str], memory_ids: Sequence[UUID]) -> int:
    """The offer to erase stays for as long as there is more on the topics."""
    count = topics.erase(caller, listed, memory_ids)
    if not topics.memories_on(caller, listed).exists():
        topic_list.settle(caller.personal, listed)
    return count


def _keep_on_topics(caller: Caller, act: Act) -> str:
    topic_list.settle(caller.personal, act.topics)
    return "What was already there is kept."


def _share(caller: Caller, act: Act) -> str:
    team = next((team for team in caller.teams if team.key == act.choice), None)
    if not team:
        raise RefusedError("Choose one of your teams.")
    if not act.text.strip():
        raise RefusedError("Give the text that the team is to get.")
    result = sharing.share(caller, act.memory, team, act.text)
    assert result.memory
    if result.outcome == Outcome.DUPLICATE:
        return repeats.whereabouts(result.memory)
    return inbox.outcome_of("share", result.memory)


def _report(caller: Caller, act: Act) -> str:
    moderation.report(caller, act.memory, act.text)
    return "Reported to its moderators."


def _answer(caller: Caller, act: Act) -> str:
    return inbox.outcome_of(act.answer, review.answer(caller, act.review, act.answer, act.shown))


def _keep_skipped(caller: Caller, act: Act) -> str:
    result = review.keep_skipped(caller, act.decision)
    if result.outcome == Outcome.STORED:
        return "Kept."
    return result.reason


def _retry(caller: Caller, act: Act) -> str:
    turns.retry(caller, act.source)
    return "Trying again."


def _dismiss(caller: Caller, act: Act) -> str:
    turns.dismiss(caller, act.source)
    return "Dismissed, and its words are erased."


ACTS: dict[str, Callable[[Caller, Act], str]] = {
    "undo": _undo,
    "edit": _edit,
    "forget": _forget,
    "restore": _restore,
    "pin": partial(_set, pinned=True, told="Pinned. It goes with every message."),
    "unpin": partial(_set, pinned=False, told="Unpinned."),
    "pause": partial(_set, status=Status.PAUSED, told="Paused. No model gets it."),
    "resume": partial(_set, status=Status.ACTIVE, told="Resumed."),
    "not_in_profile": partial(
        _set, in_profile=False, told="Out of your profile. It is recalled only when it matters."
    ),
    "allow_in_profile": partial(_set, in_profile=None, told="It may be in your profile again."),
    "never": _never,
    "erase_on_topics": _erase_on_topics,
    "keep_on_topics": _keep_on_topics,
    "share": _share,
    "report": _report,
    "answer": _answer,
    "keep_skipped": _keep_skipped,
    "retry": _retry,
    "dismiss": _dismiss,
}
