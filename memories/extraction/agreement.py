"""Decisions that a person makes by taking the assistant's advice: "OK, let's go with that"."""

from memories.extraction.turn import Turn
from memories.language import examples, lessons, sentences, words
from memories.language.reader import Reader
from memories.store.candidate import Candidate

SURE_CHANCE = 0.55
MAX_ASSENT_CHARS = 120
MAX_ADVICE_CHARS = 300
# Of the assistant's answer. It gives its advice at the start or sums it up at the end.
SENTENCES_AT_EACH_END = 4


def assent(turn: Turn) -> str:
    """The sentence in which they take what the assistant had just proposed, or nothing."""
    if not turn.previous:
        return ""
    opening = [part for part in turn.sentences[:2] if len(part) <= MAX_ASSENT_CHARS]
    statements = [part for part in opening if not sentences.is_question(part)]
    return next(iter(_that_read_as("assent", lessons.of_replies(), statements)), "")


def decisions(turn: Turn) -> list[Candidate]:
    """With no LLM, in the assistant's words. Of several pieces of advice, "that" names none."""
    quote = assent(turn)
    if not quote or turn.is_role_play:
        return []
    parts = sentences.split(turn.previous.replace("**", ""))
    ends = dict.fromkeys([*parts[:SENTENCES_AT_EACH_END], *parts[-SENTENCES_AT_EACH_END:]])
    short = [end for end in ends if len(end) <= MAX_ADVICE_CHARS]
    advice = _that_read_as("advice", lessons.of_advice(), short)
    if len(advice) != 1 or _names_another(quote, advice[0]):
        return []
    content = f"I agreed to the assistant's advice: “{advice[0]}”"
    reason = "You agreed to it."
    return [Candidate(content, kind="decision", quote=quote, automatic=True, reason=reason)]


def _names_another(quote: str, advice: str) -> bool:
    """Since "OK, let's go with MySQL" reads as assent whatever was advised."""
    usual = " ".join([advice, *examples.read("replies")["assent"]])
    return not set(words.stems(quote)) <= set(words.stems(usual))


def _that_read_as(label: str, reader: Reader, texts: list[str]) -> list[str]:
    return [text for text in texts if reader.chance(label, text) >= SURE_CHANCE]
