"""Pairs a file's passages with those that its document holds, surest pairs first."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

from memories.curate.documents import digest
from memories.imports.markdown import Passage
from memories.models import Memory, Status
from memories.search import sections

# The share of three-letter runs that two texts have in common. Unrelated prose has about 0.3.
ALIKE = 0.55
# Past this, a long document has been rewritten, and comparing each pair would hold up its layer.
MOST_PAIRS = 250_000


@dataclass(eq=False)
class Held:
    id: str
    memory: Memory | None  # None once it has been erased.
    digest: str = ""  # Of its text in the latest file. Blank if that file did not have it.
    was_dropped: bool = False  # It is in the trash because it left its document.

    @property
    def is_edited(self) -> bool:
        if not self.memory:
            return False
        if self.digest:
            return self.digest != digest(self.memory.content)
        return self.memory.hand_edited

    @cached_property
    def filed(self) -> Passage:
        """As a file last gave it, since an edit by hand may have left nothing of that."""
        if not self.memory:
            return Passage("", "", 0)
        content = self.memory.content
        if self.is_edited:
            past = list(self.memory.revisions.values_list("content", flat=True))
            content = next((text for text in past if digest(text) == self.digest), past[-1])
        return Passage(self.memory.section, content, 0)

    def has_status(self, status: Status) -> bool:
        return bool(self.memory and self.memory.status == status)


class Matching:
    """`pairs` is by the passage's place in the file, and `left` is what the file no longer has."""

    def __init__(self, passages: Sequence[Passage], held: Sequence[Held]) -> None:
        self.pairs: dict[int, Held] = {}
        self.new = dict(enumerate(passages))
        self.left = sorted(held, key=lambda old: not old.has_status(Status.ACTIVE))
        self._pair_equal(lambda new: (new.section, new.content), _as_it_stands)
        self._pair_equal(lambda new: digest(new.content), lambda old: old.digest)
        self._pair_equal(lambda new: new.content, lambda old: old.memory and old.memory.content)
        self._pair_equal(_body, _filed_body)
        self._pair_alike(across_sections=False)
        self._pair_alike(across_sections=True)
        self._pair_equal(lambda new: new.section, _section_in_use)

    def _pair_equal(
        self, of_new: Callable[[Passage], Hashable], of_old: Callable[[Held], Hashable]
    ) -> None:
        waiting = defaultdict(list)
        for old in self.left:
            waiting[of_old(old)].append(old)
        for number, new in list(self.new.items()):
            if equal := waiting[of_new(new)]:
                self._pair(number, equal.pop(0))

    def _pair_alike(self, *, across_sections: bool) -> None:
        olds = [(old, _runs(old.filed)) for old in self.left if _may_change(old)]
        if len(olds) * len(self.new) > MOST_PAIRS:
            return
        scored = []
        for number, new in self.new.items():
            ours = _runs(new)
            for old, theirs in olds:
                if across_sections or old.filed.section == new.section:
                    likeness = 2 * len(ours & theirs) / (len(ours) + len(theirs))
                    if likeness >= ALIKE:
                        scored.append((likeness, number, old))
        for _, number, old in sorted(scored, key=lambda pair: -pair[0]):
            if number in self.new and old in self.left:
                self._pair(number, old)

    def _pair(self, number: int, old: Held) -> None:
        self.pairs[number] = old
        del self.new[number]
        self.left.remove(old)


def _may_change(old: Held) -> bool:
    """Whether other words can be its next version. A suggestion is decided on as it was made."""
    is_suggestion = old.has_status(Status.PENDING) or old.has_status(Status.REJECTED)
    return bool(old.memory) and not old.was_dropped and not is_suggestion


def _as_it_stands(old: Held) -> tuple[str, str] | None:
    if old.memory and not old.was_dropped:
        return old.memory.section, old.memory.content
    return None


def _body(passage: Passage) -> str:
    return sections.body(passage.content, passage.section)


def _filed_body(old: Held) -> str | None:
    if _may_change(old):
        return _body(old.filed)
    return None


def _section_in_use(old: Held) -> str | None:
    """What was put aside by hand must not hold back other words under the same heading."""
    if old.has_status(Status.ACTIVE) and old.digest:
        return old.filed.section
    return None


def _runs(passage: Passage) -> frozenset[str]:
    text = f" {' '.join(_body(passage).casefold().split())} "
    return frozenset(text[start : start + 3] for start in range(len(text) - 2))
