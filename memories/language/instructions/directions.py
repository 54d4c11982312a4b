"""Finds the parts of a text that say how its writer wants to be answered.

Such a direction may be for one answer. One that is meant for good is kept as an instruction.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby

import regex

from memories.language import clauses, examples, lessons, sentences, speaker, words
from memories.language.clauses import Clause
from memories.language.reader import Chances
from memories.language.vectors import Vector

SURE_CHANCE = 0.5
MOST_LOST = 0.2  # Of the chance that a clause is standing, by cutting something off it.
APART_CHANCE = 0.7
MARKER_ODDS = 2.5
MAX_CHARS = 300
MAX_CLAUSES = 40
FEWEST_WORDS_APART = 3
BULLETS = "-*•– "
FOR_GOOD = "from now on "
PARTS_OF_A_DIRECTION = ("standing", "manner", "rider")

# Where people run a direction and a request together with no punctuation.
JOINT = regex.compile(
    r"\s(?:and|also|but|btw|anyway|now|because|und|aber|y|pero|et|mais|e|и)\s(?!on\b)"
    r"|(?<!\b(?:me|us|explain|say|know|ask|show|mention|check|about|of|out))"
    r"\s(?=(?:what|whats|how|who|where|why|which|from now on|going forward)\b)",
    regex.IGNORECASE,
)
# Too short to count as pasted, but still not said to us.
SHORT_QUOTATION = regex.compile(
    r"""(?<=(?<!\w)["“„«'‘「])(?:[^"“”„«»「」\n]+?(?=["”“»'’」](?!\w))"""
    r"""|[^"“”„«»「」\n]++(*SKIP)(*FAIL))"""  # If it never closes, nor does any within it.
)
ALWAYS = regex.compile(r"(?:(?:so|please|pls|plz) )*(?:always|never) ", regex.IGNORECASE)
CONDITION = regex.compile(r"\b(?:when|if|wenn|cuando|quand|quando|когда|если)\b", regex.IGNORECASE)
I_AM = regex.compile(r"i['’]?m \w", regex.IGNORECASE)
# What the speaker does, as against what they want.
HABIT = regex.compile(
    r"(?:i|we|ich)(?: (?:always|never|usually|often|rarely|only|also|just|really|generally|much"
    r"|do|not|don['’]?t|ever))*+ "
    r"(?!(?:want|wanna|prefer|like|love|need|hate|dislike|wish|expect|would|appreciate|enjoy|find"
    r"|care|mind|go by|am|can|cannot|said|told|asked|mean"
    r"|möchte|will|mag|hätte|brauche|bevorzuge|wünsche)\b)",
    regex.IGNORECASE,
)
ADDRESSED = regex.compile(r"\b(?:you|your|u|ur|please|pls|du|dein\w*|bitte)\b", regex.IGNORECASE)

Reading = tuple[Clause, Chances]


@dataclass(frozen=True)
class Direction:
    text: str
    sentence: int
    standing: float  # The chance that it is meant for good.
    of_manner: float  # That it says how to answer at all, whether for good or not.
    start: int  # In the text where it was found.
    end: int

    def overlaps(self, start: int, end: int) -> bool:
        return self.start < end and start < self.end


def find(text: str) -> list[Direction]:
    """Each is a run of clauses, as typed. None is taken from a sentence that says "just once"."""
    unquoted = SHORT_QUOTATION.sub(lambda quoted: "…" * len(quoted[0]), text)
    found = [clause for clause in clauses.split(unquoted) if len(clause.text) <= MAX_CHARS]
    directions = []
    lead_in = ""
    for sentence in _sentences(found[:MAX_CLAUSES]):
        runs = [run for run in _runs(sentence) if run]
        if _leads_in(sentence):
            lead_in = FOR_GOOD
            continue
        directions += [_direction(text, unquoted, run, lead_in) for run in runs if _may_direct(run)]
        if not runs:
            lead_in = ""
    return [one for one in directions if len(one.text) <= MAX_CHARS and not _is_a_habit(one.text)]


def _is_a_habit(text: str) -> bool:
    """As "I never use bullet points in my essays", which asks nothing of us."""
    return bool(HABIT.match(text)) and not ADDRESSED.search(text) and len(clauses.split(text)) == 1


def may_lead_in(heading: str) -> bool:
    """Whether what follows it is part of a direction, as after "when I paste code"."""
    if _markers().search(words.fold(heading)) or ALWAYS.match(heading):
        return True
    return _label(_read(heading)) in PARTS_OF_A_DIRECTION


def _sentences(found: list[Clause]) -> list[list[Reading]]:
    """An afterthought, such as "Ever." or "Just this once.", counts with the sentence before."""
    read: list[list[Reading]] = []
    for _, group in groupby(found, lambda clause: clause.sentence):
        sentence = [piece for clause in group for piece in _pieces(clause)]
        is_afterthought = all(one["rider"] + one["limit"] >= SURE_CHANCE for _, one in sentence)
        if read and is_afterthought and not _leads_in(sentence):
            read[-1] += sentence
        else:
            read.append(sentence)
    return read


def _leads_in(sentence: list[Reading]) -> bool:
    """As "From now on:" does to the lines below it."""
    last, chances = sentence[-1]
    return last.text.endswith(sentences.COLONS) and _label(chances) in ("rider", "standing")


def _read(text: str) -> Chances:
    [chances] = lessons.of_directions().read([regex.sub("…+", "…", text).rstrip(" ,:：")])
    if ALWAYS.match(text):  # That settles whether a manner of answering is meant for good.
        chances |= {"standing": chances["standing"] + chances["manner"], "manner": 0}
    if not is_marked(text):
        return chances
    chances["standing"] *= MARKER_ODDS
    total = sum(chances.values())
    return {label: chance / total for label, chance in chances.items()}


def is_marked(text: str) -> bool:
    """By "from now on" or the like, unless that opens a resolution such as "I'll run daily"."""
    rest, count = _markers().subn(" ", words.fold(text))
    opening = " ".join(rest.split()[:1])
    return bool(count and words.stems(rest)) and not sentences.is_first_person(opening)


@cache
def _markers() -> regex.Pattern[str]:
    listed = map(words.fold, examples.read("directions")["markers"])
    return regex.compile(r"\L<listed>", listed=list(listed))


def _label(chances: Chances) -> str:
    return max(chances, key=lambda label: chances[label])


def _pieces(clause: Clause) -> list[Reading]:
    """The clause, or its halves if one is a direction and the other plainly something else."""
    whole = _read(clause.text)
    for joint in JOINT.finditer(clause.text):
        first = Clause(clause.text[: joint.start()], clause.start, clause.sentence)
        second = Clause(clause.text[joint.end() :], clause.start + joint.end(), clause.sentence)
        if not (_could_stand_alone(first.text) and _could_stand_alone(second.text)):
            continue
        halves = [(half, _read(half.text)) for half in (first, second)]
        if any(_label(chances) == "rider" for _, chances in halves):
            continue
        aside, direction = sorted((chances for _, chances in halves), key=_standing)
        is_apart = aside["other"] + aside["once"] >= SURE_CHANCE
        if is_apart and _standing(direction) >= max(SURE_CHANCE, _standing(whole) - MOST_LOST):
            return halves
    return [(clause, whole)]


def _could_stand_alone(half: str) -> bool:
    return len(half.split()) >= FEWEST_WORDS_APART or bool(I_AM.match(half))


def _standing(chances: Chances) -> float:
    return chances["standing"]


def _runs(sentence: list[Reading]) -> Iterator[list[Reading]]:
    if any(_label(chances) == "limit" for _, chances in sentence):
        return
    run: list[Reading] = []
    for clause, chances in sentence:
        # After "whenever I paste an error", even a plain request may be meant for good.
        awaits_its_point = bool(run) and all(map(_only_says_when, run))
        if awaits_its_point or not _stands_apart(clause, chances):
            run.append((clause, chances))
        else:
            yield run
            run = []
    yield run


def _only_says_when(reading: Reading) -> bool:
    """A marker before "when I send a text" makes it look like a whole direction."""
    clause, chances = reading
    if condition := CONDITION.search(clause.text):
        lead_in = clause.text[: condition.start()]
        if not words.stems(_markers().sub(" ", words.fold(lead_in))):
            chances = _read(clause.text[condition.start() :])
    return _label(chances) == "rider"


def _labels(run: list[Reading]) -> set[str]:
    return {_label(chances) for _, chances in run}


def _may_direct(run: list[Reading]) -> bool:
    labels = _labels(run)
    return labels != {"rider"} and not labels.isdisjoint(PARTS_OF_A_DIRECTION)


def _stands_apart(clause: Clause, chances: Chances) -> bool:
    """A request or a statement of its own, and not what a comma has cut off a direction."""
    if _label(chances) in PARTS_OF_A_DIRECTION:
        return False
    if sentences.is_question(clause.text) or sentences.is_first_person(_opening(clause)):
        return True
    is_whole = len(clause.text.split()) >= FEWEST_WORDS_APART or not clause.text.isascii()
    return is_whole and chances["other"] + chances["once"] >= APART_CHANCE


def _opening(clause: Clause) -> str:
    return " ".join(clause.text.split()[:2])


def _direction(text: str, unquoted: str, run: list[Reading], lead_in: str) -> Direction:
    place = slice(run[0][0].start, run[-1][0].end)
    readings = [chances for _, chances in run]
    if len(run) > 1 or lead_in:
        readings.append(_read(lead_in + unquoted[place].lstrip(BULLETS)))
    return Direction(
        text[place].lstrip(BULLETS).rstrip(" :："),
        run[0][0].sentence,
        standing=max(map(_standing, readings)),
        of_manner=max(chances["standing"] + chances["manner"] for chances in readings),
        start=place.start,
        end=place.stop,
    )


def is_passing(text: str) -> bool:
    """Whether it reads as a direction for one answer, such as "make it shorter"."""
    return _label(_read(text)) in ("once", "limit", "manner")


def reads_as_one(memory: str, vector: Vector) -> bool:
    """A text that was worth keeping needs no "always" to be meant for good."""
    if len(memory) > MAX_CHARS:
        return False
    chances = lessons.of_directions().read_embedded(speaker.as_i(memory), vector)
    return chances["standing"] + chances["manner"] >= SURE_CHANCE


def bearing() -> Vector:
    """The way in which instructions lie from other texts, to search by."""
    return lessons.of_directions().bearing("standing")
