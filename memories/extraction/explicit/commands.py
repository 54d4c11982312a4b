"""Takes a sentence apart around each "remember", "forget" or "save" that may be addressed to us.

    oh and please don't ever | save | anything about | my ex | again | , what's for dinner?
    lead                       verb   tail             object  tail    after

The words come from `language/cues.toml`, so the same steps serve every language.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise

from memories import limits
from memories.language import cues, words
from memories.language.cues import Cue

LEAD = ("please", "filler", "not", "ever", "fronted", "for_now")
POINTERS = ("this", "back", "it", "said", "ahead")
KEEPING = ("memory", "stored", "for_good", "for_now")
TRAILING = (*KEEPING, "please", "filler", "ever", "said", "all", "ahead")
TAIL = (*TRAILING, *POINTERS, "not_after", "that", "about")
BREAKS = ("pause", "colon")
LISTED_WORDS = 3
WORDS_AFTER = 40  # How much of what follows an item of a list is weighed with it.
STOPS = ".!?。！？"
EDGES = " \t,;:—–-，；：、()"


@dataclass(frozen=True)
class Command:
    roles: frozenset[str]  # Of the lead, the verb and the tail.
    firm: bool  # It opens a clause, or says "please". Otherwise it may be a tale about someone.
    sentence: str
    quote: str  # From the lead to the end of the object.
    before: str
    object: str
    inside: frozenset[str]  # The roles within the object.
    after: str
    # For a "remember", whose object is to be kept whole: up to a task, and that task.
    opening: str
    statement: str
    task: str
    statement_and_task: str

    def has(self, *roles: str) -> bool:
        return not self.roles.isdisjoint(roles)

    @property
    def is_personal(self) -> bool:
        return not self.inside.isdisjoint({"i", "my", "me"})

    @property
    def is_a_clause(self) -> bool:
        return not self.inside.isdisjoint({"i", "is"})

    @property
    def is_lasting(self) -> bool:
        """As in "remember to always …"."""
        return not self.inside.isdisjoint({"always", "ever"})

    @property
    def withholds(self) -> bool:
        return self.has("private") or (self.has("not") and self.has("remember", "save", "keep"))


def in_sentence(sentence: str) -> list[Command]:
    for marked in cues.readings(sentence):
        if found := list(_Sentence(sentence, marked).commands()):
            return found
    return []


def speaks_of_forgetting(text: str) -> bool:
    return any(cue.is_a("forget") for marked in cues.readings(text) for cue in marked)


@dataclass
class _Sentence:
    text: str
    cues: list[Cue]

    def commands(self) -> Iterator[Command]:
        verbs = list(islice(self._verbs(), limits.BATCH_ITEMS))
        stop = len(self.cues)
        for (lead, verb), (limit, _) in pairwise([*verbs, (stop, stop)]):
            command = self._command(lead, verb, limit, follows_one=verb > verbs[0][1])
            yield command
            if command.withholds or not command.has("remember", "mind", "save", "not"):
                yield from self._further_objects(command, lead, verb, limit)

    def _further_objects(self, one: Command, lead: int, verb: int, limit: int) -> Iterator[Command]:
        """As in "forget my address, my number and that I smoke"."""
        first = self._end_of_tail(verb + 1, limit)
        end = self._end_of_object(first, limit)
        while one.object and self._lists_another(end, limit):
            first = self._end_of_tail(end + 1, limit)
            end = self._end_of_object(first, limit)
            named, _ = self._trim(first, end)
            yield replace(
                one,
                quote=self._between(lead, end),
                object=self._between(named.start, named.stop).rstrip(STOPS),
                inside=frozenset(self._roles(named)),
                after=self._between(end, min(limit, end + WORDS_AFTER)),
            )

    def _lists_another(self, at: int, limit: int) -> bool:
        if self._is(at, "and") and self._is(at + 1, "that") and self._is(at + 2, "i", "my"):
            return at + 2 < limit
        if not (self._is(at, "and", "pause") and self._is(at + 1, "my")):
            return False
        # "My wife and my son are divers" is one statement.
        rest = range(at + 1, limit)
        length = next((n for n in rest if self._is(n, "and", *BREAKS)), limit) - rest.start
        return 0 < length <= LISTED_WORDS and not self._roles(rest[:length]) & {"i", "is"}

    def _verbs(self) -> Iterator[tuple[int, int]]:
        """Where each command's lead starts, and where its verb is."""
        floor = 0
        is_taking_away = any(cue.is_a("away") for cue in self.cues)
        for verb, cue in enumerate(self.cues):
            if not cue.is_a(*cues.VERBS):
                continue
            if cue.is_a("take") and not is_taking_away:
                continue
            lead = verb
            while lead > floor and self._is(lead - 1, *LEAD):
                lead -= 1
            # In "remember that I save receipts" or "remember to delete it", it is not a second one.
            is_inside_one = floor > 0 and not self._opens_clause(lead, verb, "and")
            if cue.is_a("private") or not (is_inside_one or self._has_subject(lead, verb)):
                yield lead, verb
                floor = verb + 1

    def _has_subject(self, lead: int, verb: int) -> bool:
        """As in "I always forget", "did you forget" and "how could you forget"."""
        if self._is(verb, "keep") and "not" not in self._roles(range(lead, verb + 2)):
            return True
        if "please" in self._roles(range(lead, verb)):
            return self._is(lead - 1, "wh") and self._is(lead - 1, "subject")
        return self._is(lead - 1, "subject")

    def _opens_clause(self, lead: int, verb: int, *joints: str) -> bool:
        led_by = self._roles(range(lead, verb))
        return lead == 0 or self._is(lead - 1, *BREAKS) or bool(led_by & {"please", *joints})

    def _command(self, lead: int, verb: int, limit: int, follows_one: bool) -> Command:
        first = self._end_of_tail(verb + 1, limit)
        end = self._end_of_object(first, limit)
        last = end
        while last > first and self._is(last - 1, *TRAILING, "not_after", "about", "pause"):
            last -= 1
        named = range(first, last)
        around = [*range(lead, first), *range(last, end)]
        if not named and (opener := self._object_opener(lead)) is not None:
            named, trimmed = self._trim(opener + 1, lead)
            around += [opener, *trimmed]
            lead = opener
        roles = self._roles(around) - {"not", "not_after"}
        if self._is_negated(lead, verb, first, range(last, end), named):
            roles.add("not")
        if "for_good" in roles and self._is(verb, "remember", "mind", "forget"):
            roles.add("memory")
        if self._is(first, "to", "wh"):
            roles |= self.cues[first].roles & {"to", "wh"}
        if self._is(lead - 1, "pause") and self._is(lead - 2, "for_now"):
            roles.add("for_now")
        if "ahead" in self._roles(range(limit)):
            roles.add("ahead")
        start = self._start_of_statement(verb + 1, first)
        task = next((at for at in range(start + 1, limit) if self._is_task(at)), limit)
        stop = task
        while stop > start + 1 and task < limit and self._is(stop - 1, "filler", "please", "pause"):
            stop -= 1
        return Command(
            frozenset(roles),
            firm=follows_one or self._opens_clause(lead, verb),
            sentence=self.text,
            quote=self._between(lead, end),
            before=self._between(0, lead),
            object=self._between(named.start, named.stop).rstrip(STOPS),
            inside=frozenset(self._roles(named)),
            after=self._between(end, limit),
            opening=self.text[self._offset(lead) : self._offset(start)],
            statement=self._between(start, stop),
            task=self._between(task, limit),
            statement_and_task=self._between(start, limit),
        )

    def _end_of_tail(self, at: int, limit: int) -> int:
        while at < limit and not self._is(at, "reason", "task"):
            if self._is(at, "colon"):
                return at + 1
            # German and Russian put a comma before "that".
            goes_on = self._is(at + 1, "that", "said", "memory") and not self._is(at + 1, "back")
            if not (self._is(at, *TAIL) or (self._is(at, "pause") and goes_on)):
                break
            at += 1
        return at

    def _end_of_object(self, first: int, limit: int) -> int:
        for at in range(first, limit):
            if self._is(at, *BREAKS, "reason") or self._is_task(at):
                return at
            if self._is(at, "and") and self._lists_another(at, limit):
                return at
            # Typed without a comma: "forget that i live in oslo i moved".
            is_joined = self._is(at - 1, "and", "that", "wh")
            if self._is(at, "i") and not is_joined and words.stems(self._between(first, at)):
                return at
        return limit

    def _object_opener(self, lead: int) -> int | None:
        """Chinese and German may put the object before the verb."""
        for at in reversed(range(lead)):
            if self._is(at, *BREAKS):
                break
            if self._is(at, "object"):
                while self._is(at - 1, "object", "please"):
                    at -= 1
                return at
        return None

    def _trim(self, first: int, last: int) -> tuple[range, list[int]]:
        whole = range(first, last)
        while first < last and self._is(first, *TAIL, "object"):
            first += 1
        while first < last and self._is(last - 1, *TAIL):
            last -= 1
        return range(first, last), [at for at in whole if not first <= at < last]

    def _is_negated(self, lead: int, verb: int, first: int, trailing: range, named: range) -> bool:
        if "not" in self._roles(range(lead, verb + 1)):
            return True
        # After a "that" or an "I", a "not" belongs to the statement.
        for at in [*range(verb + 1, first), *named, *trailing]:
            if self._is(at, "i", "is") or (self._is(at, "that") and not self._is(at, "back")):
                break
            if self._is(at, "not_after") and at not in named:
                return True
        return False

    def _start_of_statement(self, at: int, first: int) -> int:
        """The tail may have taken a statement's first words, as in "remember all my pets"."""
        if self._is(first - 1, "colon"):
            return first
        skipped = (*KEEPING, *POINTERS, "please", "not_after", "pause", "that")
        while at < first and self._is(at, *skipped):
            if self._is(at, "that") and not self._is(at + 1, "please", *KEEPING):
                return at + 1
            is_determiner = self._is(at, *POINTERS) and not self._is(
                at + 1, "i", "my", *TAIL, *BREAKS
            )
            if is_determiner and at + 1 < len(self.cues):
                break
            at += 1
        return at

    def _is_task(self, at: int) -> bool:
        """Unlike "give me" in "I want you to always give me"."""
        return self._is(at, "task") and not self._is(at - 1, "subject", "always", "ever")

    def _is(self, at: int, *roles: str) -> bool:
        return 0 <= at < len(self.cues) and self.cues[at].is_a(*roles)

    def _roles(self, places: Iterable[int]) -> set[str]:
        return {role for at in places if at < len(self.cues) for role in self.cues[at].roles}

    def _offset(self, at: int) -> int:
        if at < len(self.cues):
            return self.cues[at].start
        return len(self.text)

    def _between(self, first: int, end: int) -> str:
        return self.text[self._offset(first) : self._offset(end)].strip(EDGES)
