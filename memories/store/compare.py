"""Measures a new memory against its neighbours: the scores that the policy judges."""

from collections.abc import Sequence
from dataclasses import replace

import regex

from memories.language import details, entailment, sentences, tense, words
from memories.models import Memory
from policies import rules
from policies.rules import LIKELY, Scores

Neighbours = Sequence[tuple[Memory, float]]

# Entailment costs twice an embedding, so it is asked only about neighbours that could be the same
# statement.
REWORDING_SIMILARITY = 0.45
# Two long statements that say the same also share many of their words.
LONG_WORDS = 6
LONG_OVERLAP = 0.35
CLOSE_SIMILARITY = 0.75
# The model learnt only English. In other languages it counts only if this sure of a close pair.
FOREIGN_CERTAINTY = 0.85
CONFLICT_SIMILARITY = 0.45
# Two employers or two cities make sentences less alike, though they are about the one thing.
SAME_SUBJECT_SIMILARITY = 0.3
CONFLICT_CHANCE = 0.9

CHANGE = regex.compile(
    r"\b(?:now|anymore|actually|instead|stopped|quit|left|sold|moved|changed|switched|back"
    r"|returned|ended|finished|cancell?ed|former(?:ly)?|used to|g[ai]ven? up"
    r"|jetzt|früher|war(?:en)?|ge\w{3,}(?:t|en)(?=\W*$)"
    r"|ya|ahora|antes|era|maintenant|étai[st]|теперь|раньше|был\w?)\b"
)
NEGATION = regex.compile(
    r"\b(?:not|no|never|cannot|dislikes?|hates?|nicht|kein\w*|plus|не)\b|n['’]t\b"
)
# What comes before one of these names something that has one value at a time.
SINGLE_VALUED = regex.compile(
    r"\b(?:lives?|living|moved|based) (?:in|to)\b(?P<home>)|\bworks? (?:at|for|as)\b(?P<job>)"
    r"|(?<=(?:\bmy|\bour|\bthe|['’]s)(?: [\w'’-]+){1,3} )(?:is|are)\b",
    regex.IGNORECASE,
)


def score(
    memory: Memory, neighbours: Neighbours, *, automatic: bool
) -> tuple[Scores, Memory | None]:
    """The scores against the neighbour that most nearly says the same, and that neighbour."""
    if not neighbours:
        return Scores(memory.kind, automatic), None
    compared = [neighbours[0]]
    for other, similarity in neighbours[1:3]:
        if similarity < CLOSE_SIMILARITY:
            break
        compared.append((other, similarity))
    scored = [
        (_scores(memory, other, similarity, automatic), other) for other, similarity in compared
    ]
    rewordings = [(scores, other) for scores, other in scored if scores.entailment >= LIKELY]
    return max(rewordings, key=lambda pair: pair[0].entailment, default=scored[0])


def likely_conflict(memory: Memory, neighbours: Neighbours) -> Memory | None:
    """The neighbour that this memory seems to contradict.

    The model calls most pairs on one topic contradictions, so the wording must show a change too.
    """
    for other, similarity in neighbours[:3]:
        floor = CONFLICT_SIMILARITY
        if _have_one_subject(other.content, memory.content):
            floor = SAME_SUBJECT_SIMILARITY
        if (
            similarity >= floor
            and _signals_change(other.content, memory.content)
            and entailment.judge(other.content, memory.content).contradiction >= CONFLICT_CHANCE
        ):
            return other
    return None


def _scores(memory: Memory, other: Memory, similarity: float, automatic: bool) -> Scores:
    new = memory.content
    old = other.content
    new_stems = words.stems(new)
    old_stems = words.stems(old)
    shared_words = rules.overlap(new_stems, old_stems)
    novelty = rules.novelty(similarity, _shared_tags(memory, other), shared_words)
    scores = Scores(memory.kind, automatic, similarity=similarity, novelty=novelty)

    both_long = min(len(new_stems), len(old_stems)) >= LONG_WORDS
    if similarity < REWORDING_SIMILARITY or (both_long and shared_words < LONG_OVERLAP):
        return scores
    if not _can_judge(old, new):
        # It may be a correction, and is kept.
        return replace(scores, corrects=True)

    both_ways, contradiction = _judge_both_ways(old, new)
    is_certain = both_ways >= FOREIGN_CERTAINTY and similarity >= CLOSE_SIMILARITY
    if not sentences.look_english(new, old) and not is_certain:
        return replace(scores, corrects=True)
    return replace(scores, entailment=both_ways, corrects=contradiction >= LIKELY)


def _shared_tags(memory: Memory, other: Memory) -> float | None:
    if not memory.tags or not other.tags:
        return None
    return rules.overlap(memory.tags, other.tags)


def _judge_both_ways(old: str, new: str) -> tuple[float, float]:
    """The chance that each follows from the other, and that either contradicts the other."""
    forward = entailment.judge(old, new)
    if forward.entailment < LIKELY:
        return forward.entailment, forward.contradiction
    backward = entailment.judge(new, old)
    both_ways = min(forward.entailment, backward.entailment)
    return both_ways, max(forward.contradiction, backward.contradiction)


def _can_judge(old: str, new: str) -> bool:
    """The entailment model overlooks a changed number or name, and that something has ended."""
    overlooked = details.differ(new, old) or _differ_in(CHANGE, old, new) or tense.differs(old, new)
    return entailment.can_read(new, old) and not overlooked


def _signals_change(old: str, new: str) -> bool:
    old_words = set(words.stems(old))
    new_words = set(words.stems(new))
    only_numbers_differ = all(word.isdigit() for word in old_words ^ new_words)
    if only_numbers_differ or _have_one_subject(old, new):
        return True
    fewest = min(len(old_words), len(new_words))
    same_topic = fewest > 0 and len(old_words & new_words) >= fewest / 2
    return same_topic and (_differ_in(CHANGE, old, new) or _differ_in(NEGATION, old, new))


def _have_one_subject(old: str, new: str) -> bool:
    subject = _subject(old)
    return bool(subject) and subject == _subject(new)


def _differ_in(markers: regex.Pattern[str], old: str, new: str) -> bool:
    return set(markers.findall(old.lower())) != set(markers.findall(new.lower()))


def _subject(text: str) -> list[str]:
    """["dentist"] for "My dentist is Dr Aho", and ["home"] for "I've moved to Ghent"."""
    found = SINGLE_VALUED.search(text)
    if not found:
        return []
    subject = words.stems(text[: found.start()])
    if found.lastgroup:
        return [*subject, found.lastgroup]
    return subject
