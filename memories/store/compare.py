"""Measures a new memory against its neighbours: the scores that the policy judges."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

import regex

from memories.language import details, entailment, sentences, tense, words
from memories.models import Memory
from policies import rules
from policies.rules import LIKELY, Scores

Neighbours = Sequence[tuple[Memory, float]]

# Entailment costs twice an embedding, so it is asked only about neighbours that could be the same statement.
REWORDING_SIMILARITY = 0.45
# Two long statements that say the same also share many of their words.
LONG_WORDS, LONG_OVERLAP = 6, 0.35
CLOSE_SIMILARITY = 0.75
# The model learnt only English. In other languages it counts only if it is this sure of a close pair.
FOREIGN_CERTAINTY = 0.85
CONFLICT_SIMILARITY = 0.45
CONFLICT_CHANCE = 0.9

CHANGE = regex.compile(
    r"\b(?:now|anymore|actually|instead|stopped|quit|left|sold|moved|changed|switched|back|returned|ended|finished"
    r"|cancell?ed|former(?:ly)?|used to|g[ai]ven? up"
    r"|jetzt|früher|war(?:en)?|ge\w{3,}(?:t|en)(?=\W*$)|ya|ahora|antes|era|maintenant|étai[st]|теперь|раньше|был\w?)\b"
)
NEGATION = regex.compile(r"\b(?:not|no|never|cannot|dislikes?|hates?|nicht|kein\w*|plus|не)\b|n['’]t\b")
# What comes before one of these names something that has one value at a time.
SINGLE_VALUED = regex.compile(
    r"\b(?:lives?|living|moved|based) (?:in|to)\b(?P<home>)|\bworks? (?:at|for|as)\b(?P<job>)"
    r"|(?<=(?:\bmy|\bour|\bthe|['’]s)(?: [\w'’-]+){1,3} )(?:is|are)\b",
    regex.IGNORECASE,
)


def score(memory: Memory, neighbours: Neighbours, *, automatic: bool) -> tuple[Scores, Memory | None]:
    """The scores against the neighbour that most nearly says the same, and that neighbour."""
    if not neighbours:
        return Scores(memory.kind, automatic), None
    close = takewhile(lambda pair: pair[1] >= CLOSE_SIMILARITY, neighbours[1:3])
    scored = [(_scores(memory, other, similarity, automatic), other) for other, similarity in (neighbours[0], *close)]
    return max(scored, key=lambda pair: pair[0].entailment if pair[0].entailment >= LIKELY else 0)


def likely_conflict(memory: Memory, neighbours: Neighbours) -> Memory | None:
    """The model calls most pairs on one topic contradictions, so the wording must point to a change as well."""
    for other, similarity in neighbours[:3]:
        if (
            similarity >= CONFLICT_SIMILARITY
            and _signals_change(other.content, memory.content)
            and entailment.judge(other.content, memory.content).contradiction >= CONFLICT_CHANCE
        ):
            return other
    return None


def _scores(memory: Memory, other: Memory, similarity: float, automatic: bool) -> Scores:
    new, old = memory.content, other.content
    tags = rules.overlap(memory.tags, other.tags) if memory.tags and other.tags else None
    stems = words.stems(new), words.stems(old)
    shared = rules.overlap(*stems)
    scores = Scores(memory.kind, automatic, similarity=similarity, novelty=rules.novelty(similarity, tags, shared))
    if similarity < REWORDING_SIMILARITY or (min(map(len, stems)) >= LONG_WORDS and shared < LONG_OVERLAP):
        return scores
    if not _can_judge(old, new):
        # It may be a correction, and is kept.
        return replace(scores, corrects=True)
    forward = entailment.judge(old, new)
    backward = entailment.judge(new, old) if forward.entailment >= LIKELY else forward
    both_ways = min(forward.entailment, backward.entailment)
    if not sentences.look_english(new, old) and (both_ways < FOREIGN_CERTAINTY or similarity < CLOSE_SIMILARITY):
        return replace(scores, corrects=True)
    return replace(scores, entailment=both_ways, corrects=max(forward.contradiction, backward.contradiction) >= LIKELY)


def _can_judge(old: str, new: str) -> bool:
    """The entailment model overlooks a changed number or name, and that something has ended."""
    overlooked = details.differ(new, old) or _differ_in(CHANGE, old, new) or tense.differs(old, new)
    return entailment.can_read(new, old) and not overlooked


def _signals_change(old: str, new: str) -> bool:
    old_words, new_words = set(words.stems(old)), set(words.stems(new))
    if all(word.isdigit() for word in old_words ^ new_words):
        return True
    if (subject := _subject(old)) and subject == _subject(new):
        return True
    same_topic = len(old_words & new_words) * 2 >= min(len(old_words), len(new_words)) > 0
    return same_topic and (_differ_in(CHANGE, old, new) or _differ_in(NEGATION, old, new))


def _differ_in(markers: regex.Pattern[str], old: str, new: str) -> bool:
    return set(markers.findall(old.lower())) != set(markers.findall(new.lower()))


def _subject(text: str) -> list[str]:
    """["dentist"] for "My dentist is Dr Aho", and ["home"] for "I've moved to Ghent"."""
    if not (found := SINGLE_VALUED.search(text)):
        return []
    return words.stems(text[: found.start()]) + ([found.lastgroup] if found.lastgroup else [])
