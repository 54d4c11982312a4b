"""Finds the parts of a long message that may be its question, by their surface alone.

Embedding all of a pasted page would take a second.
"""

import textwrap
from itertools import pairwise

import regex

from memories.language import sentences

PIECE_CHARS = 160
MOST = 6
# What each sign adds to a piece's score. Words of asking and the first person add 1 each.
QUESTION_MARK_SCORE = 1.5
AT_AN_END_SCORE = 1.25
OWN_PARAGRAPH_SCORE = 0.5  # People set their own words apart from what they paste,
LOWER_CASE_SCORE = 0.5  # and type them with less care.
# Words by which someone asks, or gives a task, in the middle of a run-on sentence too.
ASKING = regex.compile(
    r"\b(?:(?:can|could|should|would|shall|do|did|am|have) (?:i|we|you|u)|is (?:it|there|that|my)"
    r"|what|whats|which|when|whens|where|how|who|please|pls|plz|(?:tell|give|remind|help|show) me"
    r"|any|need|wonder\w*|suggest\w*|recommend\w*|ideas?|advice|question)\b"
    r"|^(?:write|draft|make|plan|pick|choose|find|check|explain|summari[sz]e|translate|fix|list)\b",
    regex.IGNORECASE,
)


def likeliest(text: str) -> list[str]:
    """The likeliest first."""
    scores: dict[str, float] = {}
    paragraphs = [_pieces(paragraph) for paragraph in text.split("\n\n")]
    for pieces in paragraphs:
        for piece in pieces:
            scores[piece] = _score(piece) + OWN_PARAGRAPH_SCORE * (len(pieces) == 1)
    if not scores:
        return [text[:PIECE_CHARS]]
    in_order = [piece for pieces in paragraphs for piece in pieces]
    for edge in (in_order[0], in_order[-1]):
        scores[edge] += AT_AN_END_SCORE
    return sorted(scores, key=scores.__getitem__, reverse=True)[:MOST]


def _score(piece: str) -> float:
    return (
        QUESTION_MARK_SCORE * any(mark in piece for mark in "?？؟")
        + bool(ASKING.search(piece))
        + sentences.is_first_person(piece)
        + LOWER_CASE_SCORE * piece[0].islower()
    )


def _pieces(paragraph: str) -> list[str]:
    """Sentences. One that runs on is cut into pieces that overlap by half."""
    found = []
    for sentence in sentences.split(paragraph):
        if len(sentence) <= PIECE_CHARS:
            found.append(sentence)
        else:
            halves = textwrap.wrap(sentence, PIECE_CHARS // 2)
            found += map(" ".join, pairwise(halves))
    return found
