"""A retained turn, and which of its words are the speaker's own true statements."""

from dataclasses import dataclass
from functools import cached_property

from memories import aliases
from memories.extraction import pasted
from memories.language import clauses, lessons, sentences, words
from memories.models import Source

OPENING_CLAUSES = 40  # In which a story, a puzzle or a game is looked for.
GAME_CHANCE = 0.5
WAITING_CHANCE = 0.6
WAITING_CHARS = 250
PASTED_SHARE = 0.7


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

    @property
    def own_previous(self) -> str:
        """What the person had said last, if that came with the turn."""
        return next(reversed(self.own_earlier), "")

    @property
    def own_earlier(self) -> list[str]:
        earlier = self.source.messages[:-1]
        return [message["content"] for message in earlier if message["role"] == "user"]

    def said_by(self, role: str) -> list[str]:
        return [message["content"] for message in self.source.messages if message["role"] == role]

    @property
    def typed(self) -> str:
        """Without code, quotations and pasted text."""
        return self._parts.typed

    @cached_property
    def own_text(self) -> str:
        """What they typed, up to a clause that opens a puzzle, a story, a game or the like."""
        found = clauses.split(self.typed)
        ends = found[:OPENING_CLAUSES] + found[OPENING_CLAUSES:][-1:]
        suspects = [clause for clause in ends if not pasted.is_handed_its_text(self.typed, clause)]
        unreal = pasted.first_unreal(self.typed, suspects)
        if not unreal:
            return self.typed
        # With nothing after it, "proofread this" or "just kidding" is about what came before.
        is_last = unreal == found[-1] and not self._parts.pasted.strip()
        if is_last and not sentences.is_first_person(unreal.text):
            return ""
        return self.typed[: unreal.start]

    @cached_property
    def sentences(self) -> list[str]:
        """Those of `own_text`."""
        return [one for one in sentences.split(self.own_text) if one != pasted.GAP]

    @cached_property
    def is_role_play(self) -> bool:
        """Whether they set up a game that may still be going on."""
        readings = lessons.of_messages().read(self.said_by("user"))
        return any(chances["game"] >= GAME_CHANCE for chances in readings)

    @cached_property
    def was_introduced(self) -> bool:
        """Whether the assistant had just asked for a text to work on."""
        if not 0 < len(self.previous) <= WAITING_CHARS:
            return False
        return lessons.of_answers().chance("waiting", self.previous) >= WAITING_CHANCE

    def is_pasted(self, quote: str) -> bool:
        """Whether these words lie in a fence, a quotation, or a text that follows its introduction.

        The quote may be copied loosely. In doubt, as when it has words from both sides, it is not.
        """
        quoted = set(words.stems(quote))
        inside = quoted & set(words.stems(self._parts.pasted))
        outside = quoted & set(words.stems(f"{self.typed}\n{self._parts.unsure}"))
        return outside < inside and len(inside) >= PASTED_SHARE * len(quoted)

    @cached_property
    def _parts(self) -> pasted.Parts:
        return pasted.part(self.text)


__getattr__ = aliases.retired_names(__name__)
