"""Splits a chat message into sentences, and tells some things from their surface."""

from itertools import chain

import regex

BOUNDARY = regex.compile(
    r"(?<=[.!?])(?<!\b(?:Dr|Mr|Mrs|Ms|St|Prof|vs|e\.g|i\.e|\p{Lu}|[ap]\.m)\.)"
    r"(?<!\b\d\d?\.(?= \p{Lu}\p{Ll}{2,8} \d{4}))\s+"
    r"|(?<=[。！？])|\n+"
)
FIRST_PERSON = regex.compile(
    # Not a part of a name, an address or code, as in Socket.io, my_list or a[i].
    r"(?<!\b(?-i:War|Part|Phase|Type|Chapter|Volume) (?=(?-i:I)\b(?!['’])))"
    r"(?<![\w@/\\\[$-]|\w\.(?=(?-i:\p{Ll})))(?:"
    r"(?:i|im|ive|my|mine|me|myself|we|our|ours|ich|mein(?:e[mnrs]?)?|mir|mich|wir|unser\w{0,2}"
    r"|soy(?! (?:sauce|milk|beans?|protein))|tengo|vivo|estoy|trabajo|nuestr[oa]s?|je|j(?=['’])"
    r"|moi|nous|notre|meus?|minhas?|sou|tenho|moro|sono|ik|mijn"
    r"|я|меня|мне|мо(?:й|я|и|ё|е|ю|его|ей|ему|ем|ём|их|им|ими)|мы|наш(?:[аеиу]\w{0,2})?)"
    # These are also abbreviations and names: the EU, an MA, Mon to Fri, Mia.
    r"|(?<!\b(?:the|an?|in|on|from|every|to|of) |\d ?)"
    r"(?-i:[Ee]u|[Ii]o|[Yy]o|[Mm](?:on|a|es|is?|io)|mia)"
    r"(?= (?!(?:to|and|or|is|at|through|thru)\b)\p{L})"
    r")(?![\w/\\\]=(@]|\.(?-i:\p{Ll})|-\w| [=<])"
    r"|我(?!国)|私(?![立有服])|僕|うち|저는|나는",
    regex.IGNORECASE,
)
QUESTION = regex.compile(
    r"[?？][^\w?？]*+$|^\W*(?:what|whats|who|where|why|how|which"
    r"|(?:when|do|does|did|can|could|would|should|shall|will|is|are|am|have)"
    r" (?:i|you|we|it|there|my|is|do|does|did))\b",
    regex.IGNORECASE,
)
OTHER_LANGUAGE = regex.compile(
    r"[\p{L}--\p{Latin}]|(?-i:[ßñ¿¡ãõ])"
    r"|\b(?:ich|der|das|ist|und|nicht|mein\w*|nutzer\w*|el|la|una|que|yo|soy|tengo|usuari[oa]"
    r"|je|le|les|est|une|eu|uma|il|sono|ik|het|een)\b",
    regex.IGNORECASE | regex.V1,
)

COLONS = (":", "：")
QUESTION_MARKS = ("?", "？")
LONG_CHARS = 600
EDGE_CHARS = 200
MAX_QUESTIONS = 3


def own_words(text: str) -> str:
    """Of a long message, which is mostly pasted: its first and last sentence, and its questions."""
    if len(text) <= LONG_CHARS:
        return text
    ends = [mark.end() for mark in regex.finditer("[?？]", text)][-MAX_QUESTIONS:]
    closings = [split(text[max(end - EDGE_CHARS, 0) : end])[-1:] for end in [*ends, len(text)]]
    return "\n".join(dict.fromkeys(chain(split(text[:EDGE_CHARS])[:1], *closings)))


def split(text: str) -> list[str]:
    pieces = (piece.strip() for piece in BOUNDARY.split(text))
    return [piece for piece in pieces if piece]


def split_at_commas(text: str) -> list[str]:
    return [piece for sentence in split(text) for piece in sentence.split(", ")]


def is_first_person(text: str) -> bool:
    return bool(FIRST_PERSON.search(text))


def is_question(sentence: str) -> bool:
    return bool(QUESTION.search(sentence))


def closing_question(text: str) -> str:
    """The last sentence, if it is a question."""
    found = split(text)
    if found and is_question(found[-1]):
        return found[-1]
    return ""


def look_english(*texts: str) -> bool:
    return not any(map(OTHER_LANGUAGE.search, texts))
