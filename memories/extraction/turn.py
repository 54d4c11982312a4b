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

    @cached_property
    def own_text(self) -> str:
        """Up to the clause that opens a translation, a puzzle, a game or the like.

        Code, quotations and pasted text are left out.
        """
        typed = self._parts.typed
        opening = clauses.split(typed)[:OPENING_CLAUSES]
        suspects = [clause for clause in opening if not pasted.is_handed_its_text(typed, clause)]
        if unreal := pasted.first_unreal(typed, suspects):
            return typed[: unreal.start]
        return typed

    @cached_property
    def sentences(self) -> list[str]:
        """Those of `own_text`."""
        return [one for one in sentences.split(self.own_text) if one != pasted.GAP]

    @cached_property
    def is_role_play(self) -> bool:
        """Whether they set up a game that may still be going on."""
        said = [message["content"] for message in self.source.messages if message["role"] == "user"]
        return any(one["game"] >= GAME_CHANCE for one in lessons.of_messages().read(said))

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
        outside = quoted & set(words.stems(f"{self._parts.typed}\n{self._parts.unsure}"))
        return outside < inside and len(inside) >= PASTED_SHARE * len(quoted)

    @cached_property
    def _parts(self) -> pasted.Parts:
        return pasted.part(self.text)


__getattr__ = aliases.retired_names(__name__)
