"""The readers that tell what is worth keeping with no LLM, and what each learns from."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain, cycle

from memories.language import clauses, embedder, examples, sentences
from memories.language.reader import Reader

Groups = dict[str, list[str]]


def of_messages() -> Reader:
    """Whether a message is `telling` of its speaker, only `asking`, `borrowed` or a `game`.

    Its words are borrowed if they are pasted, fiction or an exercise.
    """
    return _load(_messages, embedder.current_id())


def of_clauses() -> Reader:
    """Whether a clause is `lasting`, `passing`, or shows that the words near it are `unreal`."""
    return _load(_clauses, embedder.current_id())


def of_answers() -> Reader:
    """Whether an assistant's question, followed by its answer, is `lasting` or `passing`.

    With no answer, whether the assistant is `waiting` for a text to be pasted.
    """
    return _load(_answers, embedder.current_id())


def of_replies() -> Reader:
    """Whether a person's sentence is an `assent` to what was proposed."""
    return _load(_replies, embedder.current_id())


def of_advice() -> Reader:
    """Whether an assistant's sentence is `advice` to choose something."""
    return _load(_advice, embedder.current_id())


def of_directions() -> Reader:
    """Whether a clause is a `standing` instruction. `directions.txt` explains the other labels."""
    return _load(_directions, embedder.current_id())


@cache
def _load(lesson: Callable[[], Groups], embedder_id: str) -> Reader:
    return Reader(lesson())


def _messages() -> Groups:
    groups: Groups = {"telling": [], "asking": [], "borrowed": [], "game": []}
    for heading, text, _ in _marked_messages():
        groups.get(heading, groups["borrowed"]).append(text)
    statements = examples.read("statements")
    groups["asking"] += statements.pop("passing")
    facts = list(chain.from_iterable(statements.values()))
    # The same facts follow a task and a frame, so that only what comes first can tell them apart.
    tasks = examples.read("tasks")["task"]
    frames = examples.read("frames")["unreal"]
    groups["telling"] += facts + _followed_by(tasks, facts)
    groups["borrowed"] += _followed_by(frames, facts)
    return groups


def _followed_by(openings: list[str], facts: list[str]) -> list[str]:
    pairs = zip(openings, cycle(facts[::2]))
    return [f"{opening} {fact}" for opening, fact in pairs]


def _clauses() -> Groups:
    frames = [line.rstrip(" :：") for line in examples.read("frames")["unreal"]]
    tasks = [one.gist for task in examples.read("tasks")["task"] for one in clauses.split(task)]
    groups: Groups = {"lasting": [], "passing": tasks, "unreal": frames}
    for heading, text, marked in _marked_messages():
        for clause in clauses.split(text):
            is_marked = sum(marked[clause.start : clause.end]) * 2 >= len(clause.text)
            if heading == "telling" and is_marked:
                groups["lasting"].append(clause.gist)
            elif heading in ("telling", "asking"):
                groups["passing"].append(clause.gist)
            elif is_marked or marked[clause.start]:
                groups["unreal"].append(clause.gist)
            elif _is_impersonal(clause.text):
                groups["passing"].append(clause.gist)
    for kind, lines in examples.read("statements").items():
        whole = [line for line in lines if len(clauses.split(line)) == 1]
        groups.get(kind, groups["lasting"]).extend(whole)
    return {label: list(dict.fromkeys(texts)) for label, texts in groups.items()}


def _is_impersonal(clause: str) -> bool:
    """Other languages can speak of oneself with no "I"."""
    is_english = clause.isascii() and sentences.look_english(clause)
    return is_english and not sentences.is_first_person(clause) and "the" in clause.lower().split()


def _answers() -> Groups:
    return examples.read("answers")


def _replies() -> Groups:
    return examples.read("replies")


def _advice() -> Groups:
    return examples.read("advice")


def _directions() -> Groups:
    groups = examples.read("directions")
    del groups["markers"]
    habits = groups.pop("habit")
    ways = habits + [way for way in groups["manner"] if _opens_with_a_verb(way, habits)]
    groups["manner"] += habits + _framed(["don't {}", "please {}"], habits, times=1)
    # The same ways stand in each sort of frame, so that only the frame can tell them apart.
    groups["standing"] += _framed(groups.pop("for good"), ways, times=4)
    groups["once"] += _framed(groups.pop("for once"), ways, times=1)
    groups["other"] += _framed(groups.pop("of others"), ways, times=1)
    groups["other"] += list(dict.fromkeys(_no_directions()))[::2]
    return groups


def _no_directions() -> Iterator[str]:
    """The clauses of other examples, but for those that may well be about answers."""
    statements = examples.read("statements")
    for kind in ("fact", "decision", "todo", "passing"):
        yield from statements[kind]
    yield from examples.read("tasks")["task"]
    for heading, text, marked in _marked_messages():
        for clause in clauses.split(text):
            is_lasting = heading == "telling" and any(marked[clause.start : clause.end])
            is_of_oneself = sentences.is_first_person(clause.text.split()[0])
            if heading != "game" and (is_of_oneself or not is_lasting):
                yield clause.gist


def _opens_with_a_verb(way: str, habits: list[str]) -> bool:
    return way.split()[0] in {habit.split()[0] for habit in habits}


def _framed(frames: list[str], ways: list[str], times: int) -> list[str]:
    return [frame.format(way) for way, frame in zip(ways * times, cycle(frames))]


def _marked_messages() -> Iterator[tuple[str, str, list[bool]]]:
    """Each one's heading, its text, and for each character whether it stood in braces."""
    for heading, lines in examples.read("messages").items():
        for line in lines:
            text = ""
            marked = []
            for part in line.replace("\\n", "\n").split("}"):
                outside, _, inside = part.partition("{")
                text += outside + inside
                marked += [False] * len(outside) + [True] * len(inside)
            yield heading, text, marked
