"""Measures a new memory against its neighbours: the scores that the policy judges."""

import math
from collections.abc import Sequence
from dataclasses import replace

import regex

from memories.language import entailment, sentences, speaker, words
from memories.language.comparing import contrast, details, tense
from memories.models import Memory, Status
from memories.search import sections
from memories.store import instructions
from policies import rules
from policies.rules import LIKELY, Scores

Neighbours = Sequence[tuple[Memory, float]]

# Entailment costs twice an embedding, so it is asked only about neighbours that could be the same
# statement.
REWORDING_SIMILARITY = 0.3
# Two long statements that say the same also share many of their words.
LONG_WORDS = 6
LONG_OVERLAP = 0.35
CLOSE_SIMILARITY = 0.75
# The model learnt only English. In other languages it counts only if this sure of a close pair.
FOREIGN_CERTAINTY = 0.85
# How sure it must be of a sentence with another verb, and of one that adds a number or a name.
SYNONYM_CERTAINTY = 0.95
DETAIL_CERTAINTY = 0.9
NEVER = math.inf
CONFLICT_SIMILARITY = 0.45
# Two employers or two cities make sentences less alike, though they are about the one thing.
SAME_SUBJECT_SIMILARITY = 0.3
CONFLICT_CHANCE = 0.9

CHANGE = regex.compile(
    r"\b(?:now|anymore|actually|instead|stopped|quit|left(?!-)|sold|moved|changed|switched|back"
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
        if memory.is_instruction and other.is_instruction:
            if instructions.are_at_odds(other, memory):
                return other
            continue
        old, new = sections.without_shared_headings(other.content, memory.content)
        floor = CONFLICT_SIMILARITY
        if _have_one_subject(old, new):
            floor = SAME_SUBJECT_SIMILARITY
        if similarity >= floor and _signals_change(old, new) and _contradicts(old, new):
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
    needed = _certainty_needed(old, new, similarity, may_add_a_detail=_may_reword(memory))
    sameness, differs = _judge(old, new, similarity, needed)
    return replace(
        scores, entailment=sameness, corrects=differs and similarity >= CONFLICT_SIMILARITY
    )


def _judge(old: str, new: str, similarity: float, needed: float) -> tuple[float, bool]:
    """The chance that each follows from the other, and whether the new one may be a correction."""
    if needed == NEVER:
        return 0, True
    old, new = speaker.as_sentence(old), speaker.as_sentence(new)
    forward = entailment.judge_as_written(old, new)
    if forward.entailment < LIKELY:
        # However like the old one it is, what does not follow from that is news.
        return forward.entailment, forward.contradiction >= LIKELY or similarity >= CLOSE_SIMILARITY
    backward = entailment.judge_as_written(new, old)
    if min(forward.entailment, backward.entailment) < needed:
        return 0, True
    if backward.entailment < LIKELY:
        return backward.entailment, backward.contradiction >= LIKELY
    return (forward.entailment + backward.entailment) / 2, False


def _may_reword(memory: Memory) -> bool:
    """Whether its words would become the text, so that nothing in them is lost as a repeat."""
    return memory.namespace.is_personal and memory.status != Status.DRAFT


def _shared_tags(memory: Memory, other: Memory) -> float | None:
    if not memory.tags or not other.tags:
        return None
    return rules.overlap(memory.tags, other.tags)


def _certainty_needed(old: str, new: str, similarity: float, *, may_add_a_detail: bool) -> float:
    """What the entailment model must show to be heeded at all. The policy has its own threshold."""
    is_foreign = not sentences.look_english(old, new)
    if is_foreign and (similarity < CLOSE_SIMILARITY or _differ_in(NEGATION, old, new)):
        return NEVER
    if not entailment.can_read(old, new) or _is_overlooked(old, new):
        return NEVER
    is_another_verb = contrast.is_only_another_verb(old, new)
    if contrast.is_one_swap(old, new) and not is_another_verb:
        return NEVER
    if contrast.are_other_fields(old, new):
        return NEVER
    if details.differ(old, new):
        drops_a_detail = details.missing_numbers(old, new) or details.missing_names(old, new)
        if drops_a_detail or not may_add_a_detail:
            return NEVER
        return DETAIL_CERTAINTY
    if is_another_verb:
        return SYNONYM_CERTAINTY
    if is_foreign:
        return FOREIGN_CERTAINTY
    return 0


def _is_overlooked(old: str, new: str) -> bool:
    """The entailment model misses a like word in another's place, and that something has ended."""
    return contrast.differ(old, new) or _differ_in(CHANGE, old, new) or tense.differs(old, new)


def _contradicts(old: str, new: str) -> bool:
    """The model sees nothing amiss in a second spelling of one's address, or in another unit."""
    if _have_one_subject(old, new) and contrast.is_one_swap(old, new) and contrast.differ(old, new):
        return True
    return entailment.judge(old, new).contradiction >= CONFLICT_CHANCE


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
