"""Cuts a paragraph about a person into memories that can each be understood alone."""

import regex

from memories.imports.markdown import cutting
from memories.language import people, sentences
from memories.language.instructions import directions

WHOLE_CHARS = 200  # A longer text matches a question about any one of its facts too weakly.
JOINED_CHARS = 320
SHORT_CHARS = 40
OPENING_CHARS = 60
LEANS_BACK = regex.compile(
    r"(?:he|she|they|it|his|her|their|its|this|that|these|those|both|there|then|also|but|however"
    r"|otherwise|instead|except|unless|er|sie|es|das|dies\w*|sein\w*|ihr\w*|aber|él|ella|sus?|pero"
    r"|il|elle|son|sa|ses|mais|ele|ela|он|она|они|это|его|её|но)\b|[他她它这]|彼",
    regex.IGNORECASE,
)


def cut(text: str) -> list[str]:
    """A part that may not name whom it is about starts with the words that last did."""
    if len(text) <= WHOLE_CHARS:
        return [text]
    first, *others = _runs(text)
    parts = [first]
    subject = first
    for run in others:
        if _names_its_subject(run, first):
            subject = run
            parts.append(run)
            continue
        parts.append(f"{opening(subject)} {run}")
        if not LEANS_BACK.match(run) and people.mentioned(run):
            subject = run  # The next "she" may well be the sister.
    return parts


def packed(text: str) -> list[str]:
    """In as few parts as may each be an instruction. Those are all sent together."""
    parts: list[str] = []
    for sentence in sentences.split(text):
        if parts and len(parts[-1]) + len(sentence) < directions.MAX_CHARS:
            parts[-1] += f" {sentence}"
        else:
            parts.append(sentence)
    return parts


def opening(text: str) -> str:
    sentence = sentences.split(text)[0]
    if len(sentence) <= OPENING_CHARS:
        return sentence
    return sentence[:OPENING_CHARS].rsplit(" ", 1)[0].rstrip(",;:") + "…"


def as_lead_in(text: str) -> str:
    """Of a long one: how it starts, what it forbids, and how it ends."""
    if len(text) <= WHOLE_CHARS:
        return text
    first, *others = sentences.split(text)
    ruling = [sentence for sentence in others[:-1] if cutting.NEGATION.search(sentence)]
    if others and not cutting.NEGATION.search(first):
        first = opening(first)
    return " ".join([first, *ruling[:2], *others[-1:]])


def _runs(text: str) -> list[str]:
    """Each sentence, with those after it that can't do without it."""
    runs: list[str] = []
    for whole in sentences.split(text):
        for sentence in (piece.text for piece in cutting.row(whole, line=0)):
            if runs and _belongs_with(runs[-1], sentence):
                runs[-1] += f" {sentence}"
            else:
                runs.append(sentence)
    return runs


def _belongs_with(run: str, sentence: str) -> bool:
    leans = LEANS_BACK.match(sentence) or min(len(run), len(sentence)) < SHORT_CHARS
    return bool(leans) and len(run) + len(sentence) <= JOINED_CHARS


def _names_its_subject(run: str, first: str) -> bool:
    if LEANS_BACK.match(run):
        return False
    return people.opens_with_speaker(run) or _first_word(run) == _first_word(first)


def _first_word(text: str) -> list[str]:
    return regex.findall(r"\w+", text[:OPENING_CHARS])[:1]
