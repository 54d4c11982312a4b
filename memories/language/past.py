"""Tells a question about how things used to be, as "Where did I live before?" is."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from memories.language import phrases, sentences
from memories.language.phrases import Phrases, Tokens

SIGNS = ("former", "old", "earlier")
# These may overlap the other roles' phrases, so each is looked for by itself.
APART = ("detail", "asks", "who", "advice", "state", "did", "verb")
FRAGMENT_TOKENS = 5


class Language:
    def __init__(self, table: dict[str, str]) -> None:
        self.readers = [Phrases({role: table.pop(role, "")}) for role in APART]
        self.readers.append(Phrases(table, _any_word))
        # Most messages hold none of these words, and need no closer look.
        self.signs = {
            max(reversed([word for word in phrase if word.isalpha()]), key=len)
            for role in SIGNS
            for phrase in phrases.listed(table.get(role, ""))
        }

    def asks_about_the_past(self, sentence: Tokens) -> bool:
        if self.signs.isdisjoint(sentence):
            return False
        found = [phrase for reader in self.readers for phrase in reader.find(sentence)]
        roles = {role for phrase in found for role in phrase.roles}
        is_a_question = sentence[-1] == phrases.QUESTION_MARK
        is_a_fragment = len(sentence) <= FRAGMENT_TOKENS and "former" in roles
        if "advice" in roles or not ("asks" in roles or is_a_question or is_a_fragment):
            return False
        if "former" in roles:
            return True
        if "asks" in roles and {"old", "detail"} <= roles:
            return True
        is_a_state = "state" in roles or {"did", "verb"} <= roles
        return is_a_state and {"earlier", "who"} <= roles


def _any_word(tokens: Tokens, at: int) -> list[tuple[str, Any, int]]:
    if at == len(tokens) or tokens[at] in (",", *phrases.ENDS):
        return [("end", None, at)]
    return [("other", None, at + 1)]


@cache
def languages() -> list[Language]:
    text = (Path(__file__).parent / "past_words.toml").read_text(encoding="utf-8")
    return [Language(table) for table in tomllib.loads(text).values()]


def is_asked_about(text: str) -> bool:
    tokens = phrases.tokens_of(sentences.own_words(text))
    return any(
        language.asks_about_the_past(sentence)
        for sentence in phrases.sentences_of(tokens)
        for language in languages()
    )
