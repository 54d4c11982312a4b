"""Cuts a message where one thought may give way to another, also with no punctuation.

It cuts too often on purpose. Whoever reads the pieces can join them again by their places.
"""

from dataclasses import dataclass

import regex

from memories.language import secrets, sentences

BREAK = regex.compile(
    # A run of spaces is tried once, from its start.
    r"(?!(?<=\s)\s)(?:"
    r"[,;](?<!(?:now on|going forward|in future),)\s+(?:(?:and|but)\s+)?"
    r"|[，；،]\s*|(?<=[がでど])、|\s[-–—]{1,3}\s|—|(?<=:)\s+|(?<=：)"
    r"|\s(?:and|but|because|cos|coz|cuz|bc)\s+(?=(?:i|im|ive|my|we|our)\b)"
    rf"|\s(?:since|as)\s+(?=i['’]?m\b)|\sand\s+(?=[^,.]{{0,40}}{regex.escape(secrets.MASK)})"
    r"|\s(?:for|to)\s(?<=^(?:write|draft|make|plan|suggest|need)\b[^,]{0,60})(?=(?:my|our)\b)"
    r"|\s(?=so\s(?!much|many|far|long)"
    r"|(?<!\b(?:what|how|which|where|when|why)\s(?:\w+\s){0,2})"
    r"(?:can|could|should|do) (?:i|you|u)\b"
    r"|whats\b|what['’]s\b|(?:what|how|which|where|when|why) (?:\w+ )?(?:do|should|can|would) i\b)"
    r")",
    regex.IGNORECASE,
)
FILLER = regex.compile(
    r"(?:(?:anyways?|btw|by the way|fyi|also|oh|well|ok|okay|so|honestly|and|but|hi|hey|ugh|yeah"
    r"|right$)"
    r"(?:[,:!.]?\s+|\W*$))*",
    regex.IGNORECASE,
)


@dataclass(frozen=True)
class Clause:
    text: str
    start: int  # In the text that was split.
    sentence: int  # The number of its sentence, from 0.

    @property
    def gist(self) -> str:
        """Without a closing colon, which "about me:" has as much as "translate:"."""
        return self.text.rstrip(" :：")

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def split(text: str) -> list[Clause]:
    """Without the words, such as "oh and btw", that only lead up to a clause."""
    found = []
    place = 0
    for number, sentence in enumerate(sentences.split(text)):
        for piece in map(str.strip, BREAK.split(sentence)):
            place = text.index(piece, place) + len(piece)
            said = FILLER.sub("", piece, count=1)
            if any(map(str.isalnum, said)):
                found.append(Clause(said, place - len(said), number))
    return found
