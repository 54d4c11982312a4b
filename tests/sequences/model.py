"""What each person meant, by the manual. It knows nothing of how the product does it.

Only a language model can say whether two texts are the same, or in conflict. The acts take those
judgements from the product, and the model holds it to them from then on.
"""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from tests.sequences import statements

CURRENT = ("active", "paused")
WAITING = ("pending", "draft")
LIVE = CURRENT + WAITING
TEAM_ID = "crew"
LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)
TIME_IN_THE_TRASH = timedelta(days=30)


def now():
    return datetime.now(UTC)


@dataclass(eq=False)
class Turn:
    """A chat message that was sent to be learnt from."""

    id: str
    layer: "Layer"
    chat: str
    sentence: str
    intent: str  # "tell", "explain" (general knowledge), "remember", "forget" or "nothing"
    messages: list
    scope: str = ""
    at: datetime = field(default_factory=now)
    url: str = ""
    status: str = "queued"
    in_effect: bool = False  # A turn takes effect once, however often it is tried.
    is_in_review: bool = False  # Its words may be there, until the same words are erased.
    taken_back: bool = False  # Nothing more may come of it.
    may_be_taken_back: bool = False  # They have since deleted something very like it.
    forgotten: bool = False  # Its words may be nowhere.
    is_wiped: bool = False  # It was itself forgotten, so all that came only from it goes.

    def __str__(self):
        return f"{self.id} ({self.intent}: {self.sentence})"

    @property
    def is_unfinished(self):
        return self.status in ("queued", "failed")


@dataclass(eq=False)
class Import:
    id: str
    layer: "Layer"
    rows: list
    status: str = "preview"
    sent_at: datetime = field(default_factory=now)
    cancel_button: object = None  # As the tab that still shows the preview has it.

    def __str__(self):
        return f"the import of {self.rows}"


@dataclass
class Occasion:
    """One time that a memory was said."""

    origin: Turn | Import | None  # None is by hand.
    words: str
    at: datetime = field(default_factory=now)


@dataclass
class Backer:
    """Someone who suggested a shared entry, perhaps from a memory or a turn of theirs."""

    layer: "Layer"
    words: str
    origin: "Memory | Turn | None" = None


@dataclass(eq=False)
class Memory:
    id: str
    layer: "Layer"
    text: str
    status: str = "active"
    tags: frozenset = frozenset()
    pinned: bool = False
    local_only: bool = False
    in_profile: bool | None = None
    ends: datetime | None = None
    scope: str = ""

    wordings: set = field(default_factory=set)
    occasions: list = field(default_factory=list)
    earlier: list = field(default_factory=list)  # Its past statuses.
    since: datetime = field(default_factory=now)  # When it got its status.
    past: list = field(default_factory=list)  # Its earlier texts, in order.
    typed_in: set = field(default_factory=set)  # The texts that were given to it by editing.
    reworded_at: datetime = LONG_AGO
    was_said_in_other_words: bool = False  # Which then became its text.
    changed: bool = False  # By hand, since it came.
    touched: bool = False  # Handled in a way that may or may not count as a change.
    parts: list = field(default_factory=list)
    former_parts: list = field(default_factory=list)  # While it is in the trash after an undo.
    outdates: list = field(default_factory=list)  # As the LLM found.
    backers: list = field(default_factory=list)
    author: "Layer | None" = None  # The member who gave it to the team.
    editors: set = field(default_factory=set)  # Those who gave it new words. None is its keeper.
    undone_words: set = field(default_factory=set)  # Which Recent changes still shows.

    def __str__(self):
        return f"“{self.text}” ({self.status})"

    @property
    def has_ended(self):
        return self.ends is not None and self.ends <= now()

    @property
    def last_said(self):
        return max((occasion.at for occasion in self.occasions), default=LONG_AGO)

    @property
    def date(self):
        return max(self.last_said, self.reworded_at)

    @property
    def was_approved(self):
        return any(status in CURRENT for status in [*self.earlier, self.status])

    @property
    def words(self):
        quotes = [occasion.words for occasion in self.occasions]
        suggested = [backer.words for backer in self.backers]
        return statements.sentences_in(*self.wordings, *quotes, *suggested, *self.undone_words)

    def is_made_of(self, other):
        return any(part is other or part.is_made_of(other) for part in self.parts)

    def move(self, status):
        if status != self.status:
            self.earlier.append(self.status)
            self.status = status
            self.since = now()

    def reword(self, text, by=None):
        """What was known of its old words says nothing about the new ones."""
        if text not in self.wordings:
            self.editors.add(by)
        if text != self.text:
            self.take_words(text)
            self.typed_in.add(text)
            self.reworded_at = now()
            self.changed = True
            self.layer.conflicts = [pair for pair in self.layer.conflicts if self not in pair]

    def take_words(self, text):
        self.past.append(self.text)
        self.text = text
        self.wordings.add(text)

    def lose_words(self, texts):
        """Those that came with a repeat, or before one. Tells whether its text has gone back."""
        lost = set(texts) - self.typed_in
        left = [text for text in [*self.past, self.text] if text not in lost]
        if not left or not self.was_said_in_other_words:
            return False
        was = self.text
        *self.past, self.text = left
        self.wordings -= lost
        return self.text != was

    def back(self, backer):
        """Each counts once: its author as they first suggested it, and others as they last did."""
        people = [other.layer for other in self.backers]
        if backer.layer not in people:
            self.backers.append(backer)
        elif backer.layer is not people[0]:
            self.backers[people.index(backer.layer)] = backer

    def place_to_return_to(self):
        if self.status == "trashed" and self.earlier[-1] != "merged":
            return self.earlier[-1]
        lives = [status for status in self.earlier if status in LIVE]
        return ["active", *lives][-1]


@dataclass(eq=False)
class Layer:
    name: str
    keeper: object  # Its owner or, for a shared layer, a moderator.
    vocabulary: statements.Vocabulary
    memories: list = field(default_factory=list)
    conflicts: list = field(default_factory=list)  # Pairs that can't both be true.
    turns: list = field(default_factory=list)
    imports: list = field(default_factory=list)
    forgotten_chats: dict = field(default_factory=dict)  # When.
    ask_first: bool = False
    always_share: bool = False
    newcomers: list = field(default_factory=list)  # Each with the rivals that it came in beside.
    erased: set = field(default_factory=set)  # Sentences.
    changes: list = field(default_factory=list)  # Recent ones, as they were last listed.
    members: list = field(default_factory=list)  # Of the team: their own layers.
    approval: bool = False

    def __str__(self):
        return self.name

    @property
    def is_public(self):
        return self.name == "public"

    @property
    def is_team(self):
        return self.name == "team"

    @property
    def is_shared(self):
        return self.is_public or self.is_team

    @property
    def kind(self):
        """As the API calls it."""
        if self.is_shared:
            return self.name
        return "personal"

    @property
    def named(self):
        """The fields that name it in a request."""
        if self.is_team:
            return {"layer": self.kind, "team": TEAM_ID}
        return {"layer": self.kind}

    def having(self, *statuses):
        return [memory for memory in self.memories if memory.status in statuses]

    def find(self, memory_id):
        return next((memory for memory in self.memories if memory.id == memory_id), None)

    def twin(self, text, scope="", besides=()):
        """A layer holds the same words only once among its live memories."""
        same = (m for m in self.having(*LIVE) if m.text == text and m.scope == scope)
        return next((memory for memory in same if memory not in besides), None)

    def rivals_of(self, memory):
        return [other for pair in self.conflicts if memory in pair for other in pair - {memory}]

    def know_conflict(self, one, other):
        if one is not other and {one, other} not in self.conflicts:
            self.conflicts.append({one, other})

    def drop_conflict(self, one, other):
        self.conflicts = [pair for pair in self.conflicts if pair != {one, other}]

    def add(self, memory_id, text, **fields):
        memory = Memory(memory_id, self, text, wordings={text}, **fields)
        self.memories.append(memory)
        return memory

    def expect_question(self, memory):
        """It comes into use for the first time, perhaps beside something that it contradicts."""
        rivals = [m for m in self.having("active") if statements.are_rivals(m.text, memory.text)]
        if rivals:
            self.newcomers.append((memory, rivals))

    def replace(self, loser, winner):
        loser.move("replaced")
        winner.local_only |= loser.local_only
        if winner.in_profile is None:
            winner.in_profile = loser.in_profile
        self._pass_on_conflicts(loser, winner)
        self.know_conflict(winner, loser)

    def trash(self, memory):
        memory.move("trashed")
        self.overrule_waiting_turns(memory)

    def overrule_waiting_turns(self, memory):
        """One that says the same, and was sent before it was deleted, may now come to nothing."""
        for turn in self.turns:
            if turn.is_unfinished and turn.sentence in memory.words:
                turn.may_be_taken_back = True

    def restore(self, memory):
        if memory.status == "expired":
            memory.ends = None
        memory.former_parts = []
        memory.move(memory.place_to_return_to())

    def merge(self, whole_id, text, parts):
        by_hand = Occasion(None, text, max(part.last_said for part in parts))
        whole = self.add(whole_id, text, occasions=[by_hand], changed=True)
        whole.parts = list(parts)
        for part in parts:
            part.changed = True
            if part.status == "paused":
                whole.status = "paused"
            self.absorb(whole, part)
        return whole

    def absorb(self, whole, part):
        """The stricter setting holds."""
        if part not in whole.parts:
            whole.parts.append(part)
        whole.tags |= part.tags
        whole.pinned |= part.pinned
        whole.local_only |= part.local_only
        whole.in_profile = _stricter(whole.in_profile, part.in_profile)
        whole.ends = min(filter(None, [whole.ends, part.ends]), default=None)
        part.move("merged")
        self.drop_conflict(whole, part)
        self._pass_on_conflicts(part, whole)

    def _pass_on_conflicts(self, memory, heir):
        for rival in self.rivals_of(memory):
            if not heir.is_made_of(rival):
                self.know_conflict(heir, rival)

    def unmerge(self, whole):
        self.trash(whole)
        whole.former_parts = whole.parts
        whole.parts = []
        # What a part had replaced clashes with that part, and no longer with the merged memory.
        for rival in self.rivals_of(whole):
            if rival.status == "replaced":
                self.drop_conflict(whole, rival)
        for part in whole.former_parts:
            self._release(part)

    def _release(self, part):
        """If its words have been said again meanwhile, it stays behind the memory that has them."""
        if self.twin(part.text, part.scope):
            part.move("replaced")
        else:
            part.move(part.place_to_return_to())

    def erase(self, memories, with_parts=True):
        """A merged memory goes with any of its parts, and the others come back."""
        doomed = list(memories)
        if with_parts:
            for memory in doomed:
                doomed += [part for part in memory.parts if part not in doomed]
        for memory in doomed:
            wholes = [m for m in self.memories if memory in m.parts + m.former_parts]
            doomed += [whole for whole in wholes if whole not in doomed]
        self.memories = [memory for memory in self.memories if memory not in doomed]
        self.conflicts = [pair for pair in self.conflicts if pair.isdisjoint(doomed)]
        for memory in doomed:
            self._erase_its_words(memory)
            for part in memory.parts:
                if part not in doomed:
                    self._release_from_erased(part, _outermost(memory, doomed))

    def _erase_its_words(self, memory):
        self.erased |= memory.words
        for other in self.memories:
            other.lose_words(memory.wordings - {other.text})
        self.overrule_waiting_turns(memory)
        origins = [occasion.origin for occasion in memory.occasions]
        for turn in self.turns:
            if turn.sentence in memory.wordings:
                turn.is_in_review = False
            if turn in origins:
                turn.forgotten = turn.taken_back = True

    def _release_from_erased(self, part, whole):
        """Nobody asked for it back, so it is no more in use than the merged memory was."""
        part.local_only |= whole.local_only
        part.in_profile = _stricter(whole.in_profile, part.in_profile)
        part.ends = min(filter(None, [whole.ends, part.ends]), default=None)
        if whole.status in ("trashed", "replaced", "expired"):
            part.move(whole.status)
            return
        self._release(part)
        if whole.status == "paused" and part.status == "active":
            part.move("paused")

    def unsay(self, origins):
        """Drops what these turns or imports said, and returns the memories that rest on nothing."""
        unsupported = []
        for memory in list(self.memories):
            dropped = [occasion for occasion in memory.occasions if occasion.origin in origins]
            memory.occasions = [o for o in memory.occasions if o.origin not in origins]
            self.erased |= statements.sentences_in(*(occasion.words for occasion in dropped))
            if dropped and not memory.occasions:
                unsupported.append(memory)
            elif dropped:
                self._take_back_words(memory, {occasion.words for occasion in dropped})
        return unsupported

    def _take_back_words(self, memory, texts):
        if not memory.lose_words(texts - {occasion.words for occasion in memory.occasions}):
            return
        twin = self.twin(memory.text, memory.scope, besides=[memory])
        if twin and memory.status in LIVE:
            self.replace(memory, twin)
        wholes = [whole for whole in self.memories if memory in whole.parts + whole.former_parts]
        self.erase(wholes, with_parts=False)

    def forget_turns(self, turns):
        self.erase(self.unsay(turns), with_parts=False)
        for turn in turns:
            turn.forgotten = turn.taken_back = turn.is_wiped = True
            self.erased |= statements.sentences_in(turn.sentence)

    def wipe(self):
        self.erase(self.memories)
        self.forget_turns(self.turns)
        for job in self.imports:
            self.erased |= set(job.rows)
        self.imports = []

    def keep_up(self):
        for memory in self.having(*CURRENT):
            if memory.has_ended:
                memory.move("expired")
        self.erase(m for m in self.having("trashed") if m.since + TIME_IN_THE_TRASH < now())
        for job in self.imports:
            if job.status == "preview" and job.sent_at + timedelta(days=1) < now():
                job.status = "dropped"
                self.erased |= set(job.rows)

    def withdraw(self, is_withdrawn):
        """A suggestion that has not been approved lasts as long as somebody stands behind it."""
        for entry in list(self.memories):
            leaving = [backer for backer in entry.backers if is_withdrawn(entry, backer)]
            if entry.was_approved or not leaving:
                continue
            self.erased |= entry.words
            has_lost_its_author = entry.backers[0] in leaving
            entry.backers = [backer for backer in entry.backers if backer not in leaving]
            if not entry.backers:
                self.erase([entry])
            elif has_lost_its_author:
                entry.text = entry.backers[0].words
                entry.wordings = {entry.text}
                entry.author = entry.backers[0].layer

    def words(self):
        """The sentences that it has a reason to hold."""
        held = set().union(*(memory.words for memory in self.memories))
        for turn in self.turns:
            if turn.is_unfinished and not turn.forgotten:
                held |= statements.sentences_in(turn.sentence)
        for job in self.imports:
            if job.status == "preview":
                held |= set(job.rows)
        return held


def _outermost(memory, among):
    for whole in among:
        if memory in whole.parts:
            return _outermost(whole, among)
    return memory


def _stricter(*choices):
    """Kept out of the profile beats put in, which beats no choice."""
    return min(choices, key=[False, True, None].index)
