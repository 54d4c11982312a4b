"""Ties an LLM's proposal to words that the person really said."""

from memories.extraction import agreement, quotes
from memories.extraction.turn import Turn
from memories.language import embedder, sentences, words

RELATED_SIMILARITY = 0.3
USER = {"user", "nutzer", "nutzerin", "usuario", "usuaria", "utilisateur", "utilisatrice"}
USER_IN_OTHER_SCRIPTS = ("用户", "пользовател", "ユーザー", "사용자")


def said(quote: str, turn: Turn) -> str:
    """The words of the message that a quote stands for, or nothing."""
    if found := quotes.locate(quote, turn.text):
        return found
    # Asked for the words that tell of a decision, an LLM may give the advice that was taken.
    if quotes.locate(quote, turn.previous):
        return agreement.assent(turn)
    return ""


def supports(quote: str, content: str, turn: Turn) -> bool:
    """Whether the two are about the same thing at all. What it means is for the LLM to say."""
    if are_related(sentence_of(quote, turn), content):
        return True
    # "Yes" takes its meaning from a question or an offer, and none from a mere statement.
    is_an_answer = sentences.closing_question(turn.previous) or agreement.assent(turn)
    return bool(is_an_answer) and are_related(turn.previous, content)


def are_related(first: str, second: str) -> bool:
    stems = set(words.stems(first))
    if any(quotes.is_among(stem, stems) for stem in set(words.stems(second)) - USER):
        return True
    vectors = embedder.current().documents([first, second])
    return float(vectors[0] @ vectors[1]) >= RELATED_SIMILARITY


def sentence_of(quote: str, turn: Turn) -> str:
    for sentence in sentences.split(turn.text):
        if quote in sentence:
            return sentence
    return quote


def names_the_user(text: str) -> bool:
    folded = words.fold(text)
    if any(name in folded for name in USER_IN_OTHER_SCRIPTS):
        return True
    return not set(words.stems(" ".join(USER))).isdisjoint(words.stems(text))
