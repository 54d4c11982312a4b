"""Whether two instructions choose alike, or can't both be followed.

Neither model can tell alone. To the embedder "be brief" is close to "be thorough", and the
entailment model finds most pairs of commands contradictory. So words come first: those of
`choices.toml`, and any word that one instruction asks for and the other turns down.
"""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path

import regex

from memories.language import embedder, entailment, sentences, words
from memories.language.vectors import Vector

READ_CHARS = 1_000
FORBIDDEN_SHARE = 0.6
SAME_SUBJECT_SIMILARITY = 0.5
SURE_CONTRADICTION = 0.98
NAME_WORDS = 2
CODING_MATTERS = {"programming", "indentation", "quotation", "shell"}
EMPHASIS = frozenset(words.stems("always please pls from now on going forward"))
LETTER = rf"[\w--[{words.UNSPACED}]]"
CLAUSE_END = regex.compile(r"[,;:!?()。、—]|\.(?!\w)|\s-+\s")

Pattern = regex.Pattern[str]
Choice = tuple[str, str]  # A matter, and one of its options.


def _pattern(listed: str) -> Pattern:
    forms = sorted(map(words.fold, listed.split(",")), key=len, reverse=True)
    return regex.compile("|".join(map(_as_whole_words, forms)), regex.V1)


def _as_whole_words(form: str) -> str:
    spelt = f"{LETTER}*".join(map(regex.escape, form.split("*")))
    if regex.match(LETTER, form, regex.V1):
        return f"(?<!{LETTER}){spelt}(?!{LETTER})"
    return spelt


def _patterns(table: Mapping[str, str]) -> dict[str, Pattern]:
    return {name: _pattern(listed) for name, listed in table.items()}


class Vocabulary:
    def __init__(self) -> None:
        table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
        self.against = _pattern(table["against"])
        self.against_before = _pattern(table["against_before"])
        self.turns = _pattern(table["turns"])
        self.conditions = _pattern(table["conditions"])
        self.filler = _pattern(table["filler"])
        self.their_own = _pattern(table["their_own"])
        self.calling = _pattern(table["calling"])
        self.fields = _patterns(table["fields"])
        self.matters = {name: _patterns(options) for name, options in table["matters"].items()}


@cache
def _vocabulary() -> Vocabulary:
    return Vocabulary()


@dataclass
class Stance:
    """What one instruction asks for (True) and turns down (False), and when."""

    choices: dict[Choice, bool] = field(default_factory=dict)
    others: dict[str, bool] = field(default_factory=dict)  # Its remaining words, as stems.
    occasion: set[str] = field(default_factory=set)  # Empty if it always applies.

    def wanted(self, matter: str) -> set[str]:
        return {option for (of, option), wants in self.choices.items() if of == matter and wants}


def contradict(first: str, second: str) -> bool:
    """An exception, such as "in recipes, use cups", stands beside the rule."""
    ours, theirs = _stance(first), _stance(second)
    if not _apply_together(ours, theirs):
        return False
    return (
        _take_sides(ours, theirs)
        or _choose_differently(ours, theirs)
        or _one_forbids(ours, theirs)
        or _one_forbids(theirs, ours)
        or _only_numbers_differ(ours, theirs)
        or (_are_for_the_models(ours, theirs) and _models_agree(first, second))
    )


def _are_for_the_models(ours: Stance, theirs: Stance) -> bool:
    """Two that ask for unrelated things, such as a summary and calories, can both be followed."""
    has_a_ban = not all([*ours.others.values(), *theirs.others.values()])
    share_a_word = _speaks_of(ours, {*theirs.others, *theirs.occasion})
    return (has_a_ban or share_a_word) and not _share_a_matter(ours, theirs)


def _share_a_matter(ours: Stance, theirs: Stance) -> bool:
    return not {matter for matter, _ in ours.choices}.isdisjoint(of for of, _ in theirs.choices)


def _models_agree(first: str, second: str) -> bool:
    """That the two are on one subject, and that each surely contradicts the other."""
    if not sentences.look_english(first, second) or not entailment.can_read(first, second):
        return False
    model = embedder.current_id()
    if _vector(first, model) @ _vector(second, model) < SAME_SUBJECT_SIMILARITY:
        return False
    both_ways = (entailment.judge_as_written(*pair) for pair in [(first, second), (second, first)])
    return all(judgement.contradiction >= SURE_CONTRADICTION for judgement in both_ways)


@lru_cache(maxsize=2_000)
def _vector(text: str, embedder_id: str) -> Vector:
    return embedder.current().documents([text])[0]


def are_the_same(first: str, second: str) -> bool:
    """Whether they make the same choices, and say nothing else."""
    ours, theirs = _stance(first), _stance(second)
    if ours.others != theirs.others or ours.occasion != theirs.occasion:
        return False
    if ours.choices or theirs.choices:
        return _decisive(ours) == _decisive(theirs)
    return bool(ours.others) and _telling_words(first) == _telling_words(second)


def _telling_words(text: str) -> list[str]:
    return [stem for stem in words.stems(text) if stem not in EMPHASIS]


def matters_of(text: str) -> set[str]:
    """The names of those on which it makes a choice, such as "language"."""
    return {matter for matter, _ in _stance(text).choices}


def is_a_bare_choice(text: str) -> bool:
    """As "go back to metric" is, and "go back to the metric table" is not."""
    stance = _stance(text)
    return bool(stance.choices) and not (stance.others or stance.occasion)


def _decisive(stance: Stance) -> dict[Choice, bool]:
    """Without the "not imperial" of "metric, not imperial"."""
    return {
        (matter, option): wants
        for (matter, option), wants in stance.choices.items()
        if wants or not stance.wanted(matter)
    }


def _apply_together(ours: Stance, theirs: Stance) -> bool:
    if not ours.occasion and not theirs.occasion:
        return True
    return _speaks_of(ours, theirs.occasion) or _speaks_of(theirs, ours.occasion)


def _speaks_of(stance: Stance, occasion: set[str]) -> bool:
    return not {*stance.occasion, *stance.others}.isdisjoint(occasion)


def _take_sides(ours: Stance, theirs: Stance) -> bool:
    return any(theirs.choices.get(choice, wants) != wants for choice, wants in ours.choices.items())


def _choose_differently(ours: Stance, theirs: Stance) -> bool:
    wishes = ((ours.wanted(matter), theirs.wanted(matter)) for matter, _ in ours.choices)
    return any(our and their and our != their for our, their in wishes)


def _one_forbids(forbidding: Stance, other: Stance) -> bool:
    """As "stop citing sources" does what "always give sources" asks for."""
    forbidden = {stem for stem, wants in forbidding.others.items() if not wants}
    asked = {stem for stem, wants in other.others.items() if wants}
    both = forbidden & asked
    # A narrower ban, as of "sports examples", leaves room for what the other asks.
    return bool(both) and len(both) > FORBIDDEN_SHARE * len(forbidden)


def _only_numbers_differ(ours: Stance, theirs: Stance) -> bool:
    only_ours = ours.others.keys() - theirs.others.keys()
    only_theirs = theirs.others.keys() - ours.others.keys()
    have_a_subject = bool(ours.others.keys() & theirs.others.keys() or ours.choices)
    if not (only_ours and only_theirs and have_a_subject):
        return False
    return ours.choices == theirs.choices and all(map(str.isdigit, only_ours | only_theirs))


@lru_cache(maxsize=2_000)
def _stance(text: str) -> Stance:
    stance = Stance()
    plain = regex.sub(r"['’\"“”]", "", words.fold(text[:READ_CHARS]))
    for clause in CLAUSE_END.split(_vocabulary().their_own.sub(" ", plain)):
        clause = regex.sub(r"(?<=\w)[-/.](?=\w)", " ", clause)
        for part in _vocabulary().turns.split(clause):
            _read(part, stance)
    if any(matter in CODING_MATTERS for matter, _ in stance.choices):
        stance.occasion -= {"code", *_roots("examples samples indentation commands")}
    return stance


def _read(clause: str, stance: Stance) -> None:
    known = _vocabulary()
    turned_down = _turned_down(clause)
    rest = clause  # What has been understood is blanked, so that places stay as they are.
    for choice, start, end in _choices_in(clause):
        stance.choices[choice] = start not in turned_down
        rest = rest[:start] + " " * (end - start) + rest[end:]
    # A summary is the occasion of "keep summaries short", but the point of "add a summary".
    is_qualified = rest != clause or known.conditions.search(clause)
    for name, pattern in known.fields.items():
        if is_qualified and pattern.search(clause):
            stance.occasion.update(_roots(name))
            rest = _blanked(pattern, rest)
    end = len(rest)
    if condition := known.conditions.search(rest):
        end = condition.start()
    for pattern in (known.against, known.against_before, known.conditions, known.filler):
        rest = _blanked(pattern, rest)
    stance.occasion.update(_roots(rest[end:]))
    for word in regex.finditer(r"\S+", rest[:end]):
        stance.others |= dict.fromkeys(_roots(word[0]), word.start() not in turned_down)


def _roots(word: str) -> list[str]:
    """Shorter than stems, so that "explain" is like "explanation". Numbers stay whole."""
    return [regex.sub(r"(?<=^\D{5}).+", "", stem) for stem in words.stems(word)]


def _choices_in(clause: str) -> Iterator[tuple[Choice, int, int]]:
    """Each with its start and end."""
    known = _vocabulary()
    for matter, options in known.matters.items():
        for option, pattern in options.items():
            for found in pattern.finditer(clause):
                yield (matter, option), *found.span()
    for found in known.calling.finditer(clause):
        if name := _name_opening(clause[found.end() :]):
            yield ("name", name), found.start(), clause.index(name, found.end()) + len(name)


def _name_opening(text: str) -> str:
    """Nothing for "call me out on mistakes"."""
    known = _vocabulary()
    name = []
    for word in text.split()[:NAME_WORDS]:
        if not words.stems(word) or known.filler.fullmatch(word) or known.against.fullmatch(word):
            break
        name.append(word)
    return " ".join(name)


def _turned_down(clause: str) -> range:
    """The places in the clause that a "no" or the like reaches."""
    known = _vocabulary()
    ahead = known.against.search(clause)
    if ahead and words.stems(_blanked(known.filler, clause[ahead.end() :])):
        return range(ahead.end(), len(clause))
    if behind := known.against_before.search(clause):
        return range(behind.start())
    return range(0)


def _blanked(pattern: Pattern, text: str) -> str:
    return pattern.sub(lambda found: " " * len(found[0]), text)
