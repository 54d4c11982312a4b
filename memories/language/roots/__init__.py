"""Keywords for the languages whose words `words.stems` leaves too far from their other forms.

They serve search alone. To compare statements, "my cat" must stay apart from "your cat".
"""

from memories.language import words
from memories.language.roots import arabic, korean, turkish


def of_memory(text: str) -> list[str]:
    return [*turkish.of_memory(text), *arabic.roots(text), *korean.syllables(text)]


def of_request(text: str) -> list[str]:
    return [*turkish.of_request(text), *arabic.roots(text), *korean.syllables(text)]


def idle_stems(text: str) -> set[str]:
    """Those of the text's `words.stems` that say nothing about a topic in these languages."""
    idle = [*turkish.idle_words(text), *arabic.idle_words(text), *korean.idle_words(text)]
    return set(words.stems(" ".join(idle)))
