"""The numbers and names in a statement: what a correction changes and an embedding barely notices."""

import regex

from memories.language.words import fold, stems

NUMBER = regex.compile(r"(?:(?<!\w)[-−])?\d+(?:[.,]\d+)*")
PADDING = regex.compile(r"^0+(?=\d)|(?<=[1-9]\d{0,2}(?:[.,]\d{3})*)[.,](?=\d{3}(?!\d))")
GERMAN = regex.compile(r"\b(?:der|das|des|ich|ist|eine[nmr]?|mein\w*|nutzer\w*)\b", regex.IGNORECASE)
# A capital inside a sentence. Short acronyms such as TV are as often spelt out.
NAME = regex.compile(r"(?<=[^\s.!?:]\s+)\p{Lu}(?:\p{Ll}[\p{L}]*|\p{Lu}{2,})")
NUMBER_WORDS = {
    word: str(value)
    for words in ("zero one two three four five six seven eight nine ten eleven twelve", "none once twice")
    for value, word in enumerate(words.split())
}


def numbers(text: str) -> set[str]:
    return {PADDING.sub("", number).replace(",", ".") for number in NUMBER.findall(text)}


def names(text: str) -> set[str]:
    return {stem for name in NAME.findall(text) for stem in stems(name)}


def missing_numbers(statement: str, source: str) -> set[str]:
    spelt = {NUMBER_WORDS[word] for word in regex.findall(r"\w+", fold(source)) if word in NUMBER_WORDS}
    return numbers(statement) - numbers(source) - spelt


def missing_names(statement: str, source: str) -> set[str]:
    return names(statement) - set(stems(source))


def differ(first: str, second: str) -> bool:
    """Whether either has a number or a name that the other lacks."""
    both_ways = ((first, second), (second, first))
    # German gives every noun a capital, so there only one name in place of another counts.
    enough = all if GERMAN.search(first) and GERMAN.search(second) else any
    return any(missing_numbers(*pair) for pair in both_ways) or enough(missing_names(*pair) for pair in both_ways)
