"""A passage that a document holds or once held, beside what its file last said."""

from dataclasses import dataclass
from functools import cached_property

from memories.curate.documents import digest
from memories.imports.documents.statements import Parsed
from memories.imports.markdown.sectioning import Passage
from memories.models import Memory, Status
from memories.models.document import Slot


@dataclass(eq=False)
class Held:
    id: str
    memory: Memory | None  # None once it has been erased.
    slot: Slot | None = None  # None if the latest file did not have it.
    was_dropped: bool = False  # It is in the trash because it left its document.
    is_guarded: bool = False  # It stays as a person left it, whatever the file says.

    @property
    def digest(self) -> str:
        if self.slot:
            return self.slot["digest"]
        return ""

    @property
    def is_edited(self) -> bool:
        if not self.memory:
            return False
        if self.digest:
            return self.digest != digest(self.memory.content)
        return self.memory.hand_edited

    @property
    def is_suggestion(self) -> bool:
        return self.has_status(Status.PENDING) or self.has_status(Status.REJECTED)

    @cached_property
    def filed(self) -> Parsed:
        """As a file last gave it, since an edit by hand may have left nothing of that."""
        if not self.memory:
            return Parsed(Passage("", "", 0))
        content = self.memory.content
        if self.is_edited:
            past = list(self.memory.revisions.values_list("content", flat=True))
            content = next((text for text in past if digest(text) == self.digest), past[-1])
        return Parsed(Passage(self.memory.section, content, 0))

    @cached_property
    def current(self) -> Parsed:
        if not self.memory:
            return self.filed
        return Parsed(Passage(self.memory.section, self.memory.content, 0))

    @property
    def marks(self) -> list[str]:
        if self.slot and "marks" in self.slot:
            return self.slot["marks"]
        return self.filed.marks

    @property
    def topic(self) -> str:
        if self.slot and "topic" in self.slot:
            return self.slot["topic"]
        return self.filed.topic

    def has_status(self, status: Status) -> bool:
        return bool(self.memory and self.memory.status == status)
