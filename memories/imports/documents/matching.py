"""Pairs a file's passages with those that its document holds, surest pairs first."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace

from memories.curate.documents import digest
from memories.imports.documents import guarding, likeness
from memories.imports.documents.held import Held
from memories.imports.documents.statements import Parsed
from memories.imports.markdown.sectioning import Passage
from memories.models import Status


@dataclass(eq=False)
class Match:
    number: int  # Of the file's passage, which may have been split in several.
    text: Parsed
    held: Held | None = None

    @property
    def passage(self) -> Passage:
        return self.text.passage


class Matching:
    """`matches` are in the file's order, and `left` is what the file no longer has."""

    def __init__(self, passages: Sequence[Passage], held: Sequence[Held]) -> None:
        self.matches = [Match(number, Parsed(new)) for number, new in enumerate(passages)]
        self.left = sorted(held, key=lambda old: not old.has_status(Status.ACTIVE))
        self._pair_the_same()
        if self.new and any(old.is_guarded for old in held):
            self._set_guarded_text_apart(held)
            self._pair_the_same()
        self._pair_alike(_have_one_topic)
        self._pair_alike(_are_not_of_a_faq)
        self._pair_equal(lambda new: new.topic, _topic_in_use)
        self._pair_equal(_topic_of_a_row, _topic_if_guarded)
        self._pair_reworded_questions()

    @property
    def new(self) -> list[Match]:
        return [match for match in self.matches if not match.held]

    def _pair_the_same(self) -> None:
        self._pair_equal(lambda new: (new.passage.section, new.passage.content), _as_it_stands)
        self._pair_equal(lambda new: digest(new.passage.content), lambda old: old.digest)
        self._pair_equal(
            lambda new: new.passage.content, lambda old: old.memory and old.memory.content
        )
        self._pair_equal(lambda new: (new.topic, *new.marks), _topic_and_marks)
        self._pair_equal(_marks_of_prose, _marks)

    def _set_guarded_text_apart(self, held: Sequence[Held]) -> None:
        # A FAQ's row stays whole, unless its answer is so long that it was cut.
        sizes = Counter(match.text.topic for match in self.matches)
        divisible = {
            match: match.text
            for match in self.new
            if not match.text.question or sizes[match.text.topic] > 1
        }
        active = [old for old in held if old.has_status(Status.ACTIVE)]
        found = {match.held: match for match in self.matches if match.held and _is_kept(match)}
        claims = guarding.Claims(
            list(divisible.values()),
            [old for old in self.left if _may_change(old)],
            placed={old: match.text.topic for old, match in found.items()},
            in_use={mark for old in active for mark in old.current.marks},
        )
        matches: list[Match] = []
        for match in self.matches:
            if match not in divisible:
                matches.append(match)
                continue
            shares, rest = claims.split(match.text)
            for old, share in shares.items():
                if old in found:
                    found[old].text = _joined(found[old].passage, share)
                else:
                    found[old] = Match(match.number, Parsed(share))
                    self._pair(found[old], old)
                    matches.append(found[old])
            if rest:
                matches.append(Match(match.number, Parsed(rest)))
        self.matches = matches

    def _pair_equal(
        self, of_new: Callable[[Parsed], Hashable], of_old: Callable[[Held], Hashable]
    ) -> None:
        """Whatever has no key is passed over."""
        waiting = defaultdict(list)
        for old in self.left:
            if key := of_old(old):
                waiting[key].append(old)
        if not waiting:
            return
        for match in self.new:
            if equal := waiting[of_new(match.text)]:
                self._pair(match, equal.pop(0))

    def _pair_alike(self, may_pair: Callable[[Match, Held], bool]) -> None:
        news = {match: match.text.body for match in self.new}
        olds = {old: old.filed.body for old in self.left if _may_change(old) and not old.is_guarded}
        for match, old in likeness.pairs(news, olds, may_pair).items():
            self._pair(match, old)

    def _pair_reworded_questions(self) -> None:
        """It takes the same answer, since "in the UK?" and "in the US?" are as alike as any."""
        news = {match: match.text.question for match in self.new if match.text.question}
        olds = {old: old.filed.question for old in self.left if _may_change(old)}
        alike = likeness.pairs(news, olds, lambda match, old: match.text.marks == old.marks)
        for match, old in alike.items():
            self._pair(match, old)
        self._pair_equal(_marks_if_telling, _marks_if_erased)

    def _pair(self, match: Match, old: Held) -> None:
        match.held = old
        self.left.remove(old)


def _is_kept(match: Match) -> bool:
    """An edit that the file has taken over is the file's own text again."""
    old = match.held
    if not old or not old.is_guarded:
        return False
    return not (old.has_status(Status.ACTIVE) and old.current.body == match.text.body)


def _joined(first: Passage, second: Passage) -> Parsed:
    return Parsed(replace(first, content=f"{first.content}\n{Parsed(second).body}"))


def _may_change(old: Held) -> bool:
    """Whether other words can be its next version. A suggestion is decided on as it was made."""
    return not old.was_dropped and not old.is_suggestion


def _have_one_topic(match: Match, old: Held) -> bool:
    return match.text.topic == old.topic


def _are_not_of_a_faq(match: Match, old: Held) -> bool:
    return not match.text.question and not old.filed.question


def _as_it_stands(old: Held) -> tuple[str, str] | None:
    if old.memory and not old.was_dropped:
        return old.memory.section, old.memory.content
    return None


def _marks(old: Held) -> tuple[str, ...]:
    if _may_change(old):
        return tuple(old.marks)
    return ()


def _topic_and_marks(old: Held) -> tuple[str, ...]:
    if _may_change(old):
        return (old.topic, *old.marks)
    return ()


def _marks_of_prose(new: Parsed) -> tuple[str, ...]:
    if new.question:
        return ()
    return tuple(new.marks)


def _marks_if_telling(new: Parsed) -> tuple[str, ...]:
    if len(new.body) < guarding.TELLING_CHARS:
        return ()
    return tuple(new.marks)


def _marks_if_erased(old: Held) -> tuple[str, ...]:
    if old.memory:
        return ()
    return tuple(old.marks)


def _topic_in_use(old: Held) -> str:
    """What a person has changed must not hold back other words under the same heading."""
    if old.has_status(Status.ACTIVE) and old.slot and not old.is_guarded:
        return old.topic
    return ""


def _topic_of_a_row(new: Parsed) -> str:
    if new.question:
        return new.topic
    return ""


def _topic_if_guarded(old: Held) -> str:
    if old.is_guarded:
        return old.topic
    return ""
