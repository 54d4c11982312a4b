"""Finds the text of guarded passages in a file that is now cut or worded otherwise.

That text is set apart, so it can't come back in another passage or hold back new text beside it.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from memories.imports.documents import likeness
from memories.imports.documents.held import Held
from memories.imports.documents.statements import Parsed, Statement
from memories.imports.markdown.cutting import COLONS
from memories.imports.markdown.sectioning import Passage

# Less text than this, such as "Ask HR.", may well stand under another heading by chance.
TELLING_CHARS = 30


class Claims:
    """`news` and `olds` are those that found no equal. `in_use` marks what recall can give now.

    `placed` are guarded passages that found their equal, each with its topic there. The file may
    repeat their text, as the lead-in of a new list.
    """

    def __init__(
        self,
        news: Sequence[Parsed],
        olds: Sequence[Held],
        placed: Mapping[Held, str],
        in_use: set[str],
    ) -> None:
        self.in_use = in_use
        self.owners: dict[Statement, Held] = {}
        self.topics = {statement: new.topic for new in news for statement in new.statements}
        self.answers = {new.topic for new in news if new.question}
        self.holding: dict[str, list[Statement]] = defaultdict(list)
        for statement in self.topics:
            for mark in statement.marks:
                self.holding[mark].append(statement)
        # What another passage says as well stays that one's, so those choose first.
        olds = sorted(olds, key=lambda old: old.is_guarded)
        self.homes = {old: self._topics_of(old) for old in olds}
        self.homes |= {old: {topic} for old, topic in placed.items()}
        for old in self.homes:
            self._claim_equal(old)
        self._claim_reworded(olds)

    def split(self, new: Parsed) -> tuple[dict[Held, Passage], Passage | None]:
        """What each guarded passage has of it, and the rest."""
        owners = {
            statement: owner
            for statement in new.statements
            if (owner := self.owners.get(statement)) and owner.is_guarded
        }
        if not owners:
            return {}, new.passage
        self._keep_with_leads(new, owners)
        shares = {
            old: new.with_only([statement for statement in owners if owners[statement] is old])
            for old in dict.fromkeys(owners.values())
        }
        rest = [statement for statement in new.statements if statement not in owners]
        if not rest:
            return shares, None
        leads = [lead for statement in rest for lead in statement.leads if self._is_in_use(lead)]
        return shares, new.with_only(rest + leads)

    def _topics_of(self, old: Held) -> set[str]:
        """Its own, and those that it has moved to. An answer belongs to its question alone."""
        found: dict[str, dict[str, int]] = defaultdict(dict)
        for mark in old.marks:
            for statement in self.holding[mark]:
                found[self.topics[statement]][mark] = statement.marks[mark]
        moved_to = {
            topic
            for topic, sizes in found.items()
            if sum(sizes.values()) >= TELLING_CHARS or sizes.keys() == set(old.marks)
        }
        if not old.is_guarded and old.topic in found:
            return {old.topic}
        return {old.topic} | (moved_to - self.answers)

    def _claim_equal(self, old: Held) -> None:
        known = {*old.marks, *old.current.marks}
        for statement in {one for mark in known for one in self.holding[mark]}:
            sizes = statement.marks
            shared = sum(size for mark, size in sizes.items() if mark in known)
            is_enough = shared >= min(TELLING_CHARS, sum(sizes.values()) / 2)
            if is_enough and self.topics[statement] in self.homes[old]:
                self.owners.setdefault(statement, old)

    def _claim_reworded(self, olds: Sequence[Held]) -> None:
        def may_pair(new: Statement, old: Statement) -> bool:
            topic, homes = self.topics[new], self.homes[missing[old]]
            has_lost_its_heading = homes.isdisjoint(topics) and topic not in self.answers
            return topic in homes or has_lost_its_heading

        topics = set(self.topics.values())
        missing = {
            statement: old
            for old in olds
            for statement in old.filed.statements
            if not all(self.holding[mark] for mark in statement.marks)
        }
        free = {one: one.text for one in self.topics if one not in self.owners}
        gone = {one: one.text for one in missing}
        for new, old in likeness.pairs(free, gone, may_pair).items():
            self.owners[new] = missing[old]

    def _keep_with_leads(self, new: Parsed, owners: dict[Statement, Held]) -> None:
        """Neither a lead-in nor what it leads in may be left standing alone."""
        for lead in new.statements:
            led = [statement for statement in new.statements if lead in statement.leads]
            guarded = [owners[statement] for statement in led if statement in owners]
            if lead in owners and not self._is_in_use(lead) and _binds(lead, guarded):
                for statement in led:
                    owners.setdefault(statement, owners[lead])
            elif led and len(guarded) == len(led) and set(lead.marks) <= set(guarded[0].marks):
                owners.setdefault(lead, guarded[0])

    def _is_in_use(self, statement: Statement) -> bool:
        return self.in_use.issuperset(statement.marks)


def _binds(lead: Statement, guarded: Collection[Held]) -> bool:
    """A sentence may only happen to stand before a new list."""
    return bool(guarded) or not lead.is_prose or lead.text.endswith(COLONS)
