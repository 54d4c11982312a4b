"""Reads an imported chat's turn in the light of all that was said and done after it.

What it tells that is out of date becomes history, and what it asks of anything newer is not done.
The caller holds the namespace's lock.
"""

from collections.abc import Iterable

import numpy as np

from memories.extraction import dates
from memories.extraction.findings import Findings
from memories.extraction.turn import Turn
from memories.extraction.verify import grounding
from memories.language import embedder, entailment, sentences
from memories.language.topics import Topics
from memories.models import LIVE, Channel, Memory, Source, Status, Withdrawal
from memories.retain import overruling, unsaying
from memories.search import finding, indexing
from memories.store import changes, conflicts, history, lifecycle
from memories.store.candidate import Candidate, Result

PUT_AWAY = (Status.TRASHED, Status.REPLACED, Status.EXPIRED)
NEAREST = 3
ALIKE = 0.45
ENTAILED = 0.8
FORGOTTEN = "You forgot it after you sent the file."
OUT_OF_DATE = "You have changed or deleted it since this chat."
TOPIC_TAKEN_UP = "The topic was not added to “Never remember”: you have spoken of it since."


def revise(turn: Source, findings: Findings) -> None:
    """Before the findings are applied."""
    for topic in list(findings.never_remember):
        if _was_taken_up_since(turn, topic):
            findings.never_remember.remove(topic)
            findings.refusals.append(TOPIC_TAKEN_UP)
            _keep_off(topic, findings)
    for candidate in list(findings.candidates):
        candidate.bygone = True
        _keep_from_merging(turn, candidate)
        if _was_forgotten(turn, candidate):
            findings.candidates.remove(candidate)
            findings.refusals.append(FORGOTTEN)
        elif _is_out_of_date(turn, candidate):
            findings.candidates.remove(candidate)
            findings.refusals.append(OUT_OF_DATE)


def _was_taken_up_since(turn: Source, topic: str) -> bool:
    topics = Topics([topic])
    later = turn.namespace.memories.filter(
        status__in=LIVE, last_said_at__gt=turn.said_at, embedder=embedder.current_id()
    )
    rows = later.values_list("content", "embedding").iterator()
    return any(topics.cover(content, np.array(vector, np.float32)) for content, vector in rows)


def _keep_off(topic: str, findings: Findings) -> None:
    """The request still holds for the message that made it."""
    topics = Topics([topic])
    findings.candidates = [
        candidate
        for candidate in findings.candidates
        if not topics.touch(f"{candidate.content}\n{candidate.quote}")
    ]


def _keep_from_merging(turn: Source, candidate: Candidate) -> None:
    """The LLM's merged sentence holds the newer memory's words, so the person's own stand in."""
    parts = turn.namespace.memories.filter(pk__in=candidate.merges)
    if not any(history.settled_at(part) > turn.said_at for part in parts):
        return
    own_words = grounding.sentence_of(candidate.quote, Turn(turn))
    candidate.content = dates.resolve(own_words, turn.local_time.date())
    candidate.title = ""
    candidate.merges = []


def _was_forgotten(turn: Source, candidate: Candidate) -> bool:
    keys = [unsaying.gist(candidate.content), unsaying.gist(candidate.quote)]
    return Withdrawal.objects.filter(job=turn.imported_by_id, key__in=keys).exists()


def _is_out_of_date(turn: Source, candidate: Candidate) -> bool:
    """Whether it says, in any words, what has since been put away or corrected.

    The gate compares it only with what memories in use say now.
    """
    edited = turn.namespace.memories.filter(
        status__in=LIVE, hand_edited=True, version__gt=1, last_said_at__gt=turn.said_at
    )
    changed = edited | overruling.put_away_since(turn).filter(status__in=PUT_AWAY)
    if not changed.exists():
        return False
    draft = Memory(
        namespace=turn.namespace, content=candidate.content, at=turn.at, last_said_at=turn.said_at
    )
    indexing.prepare([draft])
    for statuses in (LIVE, PUT_AWAY):
        reach = finding.Reach(turn.namespace, statuses, [turn.scope], unexpired=False)
        for memory, similarity in finding.nearest(reach, draft.embedding, NEAREST):
            is_a_suspect = similarity >= ALIKE and changed.filter(pk=memory.pk).exists()
            if is_a_suspect and _once_said(memory, draft.content):
                return True
    return False


def _once_said(memory: Memory, text: str) -> bool:
    wordings = set(memory.revisions.values_list("content", flat=True))
    if memory.status in LIVE and _covers(memory.content, text):
        return False
    return any(_covers(wording, text) for wording in wordings)


def _covers(wording: str, text: str) -> bool:
    """Less strict than the gate is about a repeat, since no news is at stake."""
    if unsaying.gist(wording) == unsaying.gist(text):
        return True
    can_judge = sentences.look_english(wording, text) and entailment.can_read(wording, text)
    return can_judge and entailment.judge(wording, text).entailment >= ENTAILED


def settle_conflicts(turn: Source, results: Iterable[Result]) -> None:
    """Nobody wants to be asked which of two old chats was right, so the later one holds."""
    cause = changes.Cause(Channel.IMPORT, turn)
    for memory in {result.memory for result in results if result.memory}:
        for rival in conflicts.rivals_of(memory):
            pair = turn.namespace.memories.filter(pk__in=[memory.pk, rival.pk])
            earlier, later = pair.order_by("last_said_at", "created_at")
            if _may_give_way(earlier, later):
                with changes.recording(turn.namespace, [later.pk, earlier.pk], cause):
                    lifecycle.outdate(earlier, later)


def _may_give_way(earlier: Memory, later: Memory) -> bool:
    told_otherwise = earlier.evidence.exclude(channel=Channel.IMPORT, source__chat_id__gt="")
    is_untouched = not earlier.revisions.exclude(actor=None).exists()
    are_in_use = earlier.status in LIVE and later.status == Status.ACTIVE
    is_for_the_same_chats = later.scope in ("", earlier.scope)
    return are_in_use and is_for_the_same_chats and is_untouched and not told_otherwise.exists()
