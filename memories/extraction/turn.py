"""A retained turn, and which of its words are the speaker's own true statements."""

from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

import regex

from memories.language import embedder, probe, sentences
from memories.models import Source

MAX_SENTENCES = 40
UNREAL_CHANCE = 0.6

CODE_OR_REPLY = regex.compile(r"```.*?(?:```|\Z)|^\s*>[^\n]*", regex.DOTALL | regex.MULTILINE)
# Several words in quotation marks are someone's text; one or two are a name.
QUOTATION = regex.compile(r'"[^"\n]{25,}"|“[^”]{25,}”|«[^»]{25,}»|「[^」]{8,}」')
LEAD_IN = regex.compile(r"^[^:：]{4,200}(?=:\s|：|:$)")
ROLE_PLAY = regex.compile(
    r"\b(?:role[- ]?play\w*|pretend|in character|act as|let['’]s play|(?:dungeon|game) master"
    r"|rollenspiel|(?:you|i['’]ll|i will) (?:play|be) the|you(?:['’]re| are) the \w+,? and i)\b"
    r"|\ba game[.:!]|扮演",
    regex.IGNORECASE,
)
SARCASM = regex.compile(
    r"^(?:oh,? (?:sure|right|yeah)|yeah,? (?:right|sure)|sure),? (?:and|because|like)\b", regex.I
)


@dataclass
class Turn:
    source: Source

    @property
    def text(self) -> str:
        return self.source.messages[-1]["content"]

    @property
    def previous(self) -> str:
        """What the assistant had just said."""
        earlier = self.source.messages[-2:-1]
        if earlier and earlier[0]["role"] == "assistant":
            return earlier[0]["content"]
        return ""

    @cached_property
    def sentences(self) -> list[str]:
        """Up to the first that opens a translation, a puzzle, a game or the like.

        Code and quotations are left out.
        """
        own_words = QUOTATION.sub("…", CODE_OR_REPLY.sub("", self.text))
        found = sentences.split(own_words)
        return list(takewhile(lambda sentence: not is_unreal(sentence), found))

    @cached_property
    def is_role_play(self) -> bool:
        """Whether they set up a game that may still be going on."""
        said = (message["content"] for message in self.source.messages if message["role"] == "user")
        return any(ROLE_PLAY.search(text) for text in said)


def is_unreal(sentence: str) -> bool:
    if SARCASM.search(sentence):
        return True
    vectors = embedder.current().queries([sentence, *LEAD_IN.findall(sentence)])
    frames = probe.load("frames")
    return max(frames.chances(vector)["unreal"] for vector in vectors) >= UNREAL_CHANCE
