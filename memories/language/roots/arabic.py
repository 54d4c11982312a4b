"""Spells Arabic words in one way, and takes off the article, prepositions and pronouns.

Snowball's stemmer must settle on one reading, and so parts "car" from "my car". Here a word that
can be read in two ways gives both.
"""

import unicodedata

import regex

from memories.language import words
from memories.language.word_lists import set_of

MARK = "ar:"
LONGEST_WORD = 20
WORD = regex.compile(r"[\p{Script_Extensions=Arabic}&&[\p{L}\p{M}]]+", regex.V1)
# Once decomposed, a hamza on a letter is a mark, like the short vowels.
UNWRITTEN = regex.compile(r"[\p{M}ـ]")
# Letters that writers use for one another.
USUAL_LETTER = str.maketrans("ٱىیةک", "اييهك")

ARTICLE = regex.compile("^(?:ال|لل)(?=..)")
# "And", "so", "with", "for" and "like". A word of its own can begin with the same letters.
PROCLITICS = regex.compile("^(?:[وف]?(?:[بك]?ال|لل)(?=..)|[وف]?[بلك](?=...)|[وف](?=...))")
AND = regex.compile("^[وف](?=...)")
ENDING = regex.compile("(?<=...)(?:هما|ها|هم|هن|كم|نا|ات|ون|ين|ان|[يهكتا])$")
# Few words have two letters, so only the plainest endings may leave so few.
OF_TWO_LETTERS = regex.compile("(..)ت?(?:ي|ه|ها|هم|نا)")

IDLE_WORDS = set_of(
    "في من الي عن مع ان او ثم لا ما ماذا لم لن هل هو هي هم انا نحن انت هذا هذه ذلك تلك الذي "
    "التي كان كانت قد كل كيف كم متي اين لماذا اي عند عندي لدي لديه لديها لي له لها بعد قبل و يا "
    "المستخدم المستخدمه للمستخدم"
)


def roots(text: str) -> list[str]:
    found = []
    for word in WORD.findall(words.fold(text)):
        if not _is_idle(word):
            readings = _readings(_spelt(word))
            found += [MARK + root for bare in readings for root in _without_endings(bare)]
    return found


def idle_words(text: str) -> list[str]:
    return [word for word in WORD.findall(words.fold(text)) if _is_idle(word)]


def _spelt(word: str) -> str:
    letters = UNWRITTEN.sub("", unicodedata.normalize("NFD", word))
    return letters.translate(USUAL_LETTER)[:LONGEST_WORD]


def _is_idle(word: str) -> bool:
    # Only its last letter's dots tell "on" from the name Ali.
    if word.removeprefix("و") == "على":
        return True
    spelt = _spelt(word)
    return not spelt or spelt in IDLE_WORDS or spelt.removeprefix("و") in IDLE_WORDS


def _readings(word: str) -> list[str]:
    if ARTICLE.match(word):
        return [word[2:]]
    return list(dict.fromkeys([word, ARTICLE.sub("", AND.sub("", word)), PROCLITICS.sub("", word)]))


def _without_endings(word: str) -> list[str]:
    root = word
    while ENDING.search(root):
        root = ENDING.sub("", root)
    if short := OF_TWO_LETTERS.fullmatch(word):
        return [root, short[1]]
    return [root]
