"""Takes the suffixes off Turkish words: kedi, kedimin and kedisi share a root.

Snowball's stemmer gives those three two stems, and fails on text that is typed without accents.
"""

from functools import lru_cache

import regex

from memories.language import words
from memories.language.word_lists import set_of

# Keeps a root from matching an English word. Only a Turkish memory is indexed by such terms.
MARK = "tr:"
LONGEST_WORD = 40
# A suffix on a name follows an apostrophe.
WORD = regex.compile(r"(\p{Latin}+)(?:['’](\p{Latin}+))?")
OWN_LETTER = regex.compile("[ıİğĞşŞ]")
FIRST_PERSON = regex.compile(r".[^aeiou][aeiu]m(?:[iu]n|[iu]z|d[ae]n?)?$")


# All are spelt as `_fold` leaves them.
TELLING_WORDS = set_of(
    "acaba bana beni benim bir biraz bizim bu bunu cok daha degil gibi hakkinda hangi hangisi icin "
    "ile kac kadar kullanici kullanicinin lutfen misin musun nasil neden nedir nerede nereye neydi "
    "sey veya yok"
)
# These are words or names in other languages too.
SHARED_WORDS = set_of("ama ben biz da de en her ki kim mi mu ne o sen su var ve ya")
SHORT_ROOTS = set_of("ad at ay el es et ev is su")
VOWELS = "aeiou"
SUFFIXES = set_of(
    "a e i u lar ler la le da de dan den ki dir dur di du mis mus mak mek acak ecek acag eceg"
)
# With s and y, which join a suffix on, but can't be told from the end of a word like arkadaş.
AFTER_A_VOWEL = set_of("m miz muz n niz nuz s y yor")
AFTER_A_HARD_SOUND = set_of("ta te tan ten tir tur ti tu")
LONGEST_SUFFIX = 4
# Before a vowel, kitap becomes kitab- and köpek köpeğ-.
HARDENED = {"b": "p", "d": "t", "g": "k"}
# And oğul becomes oğl-.
FLEETING_VOWEL = regex.compile(r"(?<=[aeiou][^aeiou])[iu](?=[lrz]$)")


def of_memory(text: str) -> list[str]:
    if _is_turkish(text):
        return _roots(text) + _names(text)
    return _names(text)


def of_request(text: str) -> list[str]:
    """A word or two may show no language, and can safely be tried as Turkish."""
    if _is_turkish(text) or not _count_foreign(_words(text)):
        return _roots(text) + _names(text)
    return _names(text)


def idle_words(text: str) -> list[str]:
    if not _is_turkish(text):
        return []
    found = WORD.findall(words.fold(text))
    idle = [word for word, _ in found if _is_idle(_fold(word))]
    return idle + [suffix for _, suffix in found]


def _is_turkish(text: str) -> bool:
    found = _words(text)
    foreign = _count_foreign(found)
    if not foreign and any(FIRST_PERSON.search(word) for word in found):
        return True
    signs = sum(word in TELLING_WORDS for word in found)
    signs += sum(bool(OWN_LETTER.search(word)) for word in text.split())
    return signs > foreign


def _count_foreign(found: list[str]) -> int:
    ours = SHARED_WORDS | SHORT_ROOTS
    return sum(word in words.FUNCTION_WORDS and word not in ours for word in found)


def _fold(text: str) -> str:
    return words.fold(text).replace("ı", "i")


def _words(text: str) -> list[str]:
    return [word[:LONGEST_WORD] for word, _ in WORD.findall(_fold(text))]


def _is_idle(word: str) -> bool:
    return word in TELLING_WORDS or (word in SHARED_WORDS and word not in SHORT_ROOTS)


def _roots(text: str) -> list[str]:
    return [MARK + _root(word) for word in _words(text) if not _is_idle(word)]


def _names(text: str) -> list[str]:
    """Those with a dotless i, as the rest of the world types them."""
    names = [name for name, _ in WORD.findall(text) if name[0].isupper() and "ı" in name]
    return words.stems(" ".join(name for name in map(_fold, names) if not _is_idle(name)))


@lru_cache(maxsize=20_000)
def _root(word: str) -> str:
    """The shortest start that only suffixes follow. A last vowel goes too, so all forms agree."""
    cuts = [len(word)]
    for cut in range(len(word) - 1, 1, -1):
        if any(_is_suffix(word[cut:end], word[cut - 1]) for end in cuts[-LONGEST_SUFFIX:]):
            cuts.append(cut)
    roots = [word[:cut] for cut in cuts if cut > 2 or word[:cut] in SHORT_ROOTS]
    root = min(roots, key=len, default=word)
    if len(root) <= 2:
        return root
    return FLEETING_VOWEL.sub("", root[:-1] + HARDENED.get(root[-1], root[-1]))


def _is_suffix(letters: str, before: str) -> bool:
    if letters in AFTER_A_VOWEL:
        return before in VOWELS
    if letters in AFTER_A_HARD_SOUND:
        return before in "cfhkpst"
    return letters in SUFFIXES
