"""Keeps a local-only memory from getting out in the words of an assistant that was shown it."""

from memories.extraction.turn import Turn
from memories.language import words
from memories.models import SiteSettings
from memories.store.candidate import Candidate


def repeats_local_only(candidate: Candidate, turn: Turn) -> bool:
    """Whether it has a word of such a memory that only the assistant brought into the chat."""
    if not SiteSettings.trusts(turn.source.model):
        return False
    only_the_assistants = _words_of("assistant", turn) - _words_of("user", turn)
    borrowed = only_the_assistants.intersection(words.stems(candidate.content))
    if not borrowed:
        return False
    fenced = turn.source.namespace.memories.filter(local_only=True)
    contents = fenced.values_list("content", flat=True)
    return any(borrowed.intersection(words.stems(content)) for content in contents)


def _words_of(role: str, turn: Turn) -> set[str]:
    return set(words.stems("\n".join(turn.said_by(role))))
