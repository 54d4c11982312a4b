"""Finds a noun of one syllable before its particles, which pairs of characters can't."""

import unicodedata

import regex

from memories.language import words

# After a digit, it is a unit.
WORD = regex.compile(r"(?<![\d\p{Hangul}])\p{Hangul}+")
EITHER = (
    "들?(?:(?:에서|에게|한테|까지|부터|보다|처럼|하고|마다|밖에|조차|에다|에|만|께)[는은도의만]?"
    "|의|도|입니다|인데)|들[이은을과]?"
)
# Most particles have two forms. That tells 사과, an apple, from 사 with the particle 과.
AFTER_A_CONSONANT = regex.compile(f"{EITHER}|[이은을과]|으로[는도]?|이(?:랑|나|야|다|에요|고|었.*)")
AFTER_A_VOWEL = regex.compile(f"{EITHER}|[가는를와랑야]|로[는도]?|예요|였.*")
# Pronouns, and the verbs and adjectives whose endings look like particles.
IDLE = frozenset("나내저제너네그이뭐것거게수때등하되가오보사좋많같작있없싶않")


def syllables(text: str) -> list[str]:
    """`words.stems` gives a syllable that stands alone, so these match it as they are."""
    found = WORD.findall(words.fold(text))
    return [word[0] for word in found if word[0] not in IDLE and _has_particle(word)]


def idle_words(text: str) -> list[str]:
    found = WORD.findall(words.fold(text))
    return [word for word in found if word[0] in IDLE and _has_particle(word)]


def _has_particle(word: str) -> bool:
    sounds = unicodedata.normalize("NFD", word[0])
    ends_in_a_consonant = len(sounds) == 3
    if not ends_in_a_consonant:
        return bool(AFTER_A_VOWEL.fullmatch(word[1:]))
    takes_ro = sounds[-1] == "\N{HANGUL JONGSEONG RIEUL}" and word[1:] == "로"
    return takes_ro or bool(AFTER_A_CONSONANT.fullmatch(word[1:]))
