"""Extraction with no LLM.

Keeps, word for word, the clauses in which a person says something lasting of themselves. Both the
clause and the text around it must read so. What is in doubt is let go, and nobody is asked.
"""

from collections.abc import Callable
from dataclasses import dataclass

from django.utils.text import capfirst

from memories import aliases
from memories.extraction import agreement, explicit, pasted
from memories.extraction.findings import Findings
from memories.extraction.turn import Turn
from memories.language import clauses, embedder, lessons, probe, secrets, sentences, words
from memories.language.clauses import Clause
from memories.language.reader import Chances
from memories.store.candidate import Candidate

SURE_CHANCE = 0.5
ALSO_CHANCE = 0.35  # For the other statements of a message that has a sure one, or answers.
GOES_ON_CHANCE = 0.25  # For the rest of a sentence whose start is kept.
ANSWER_CHANCE = 0.6
# Powers of the chance that the text around a clause tells of its speaker.
TELLING_WEIGHT = 0.25
TELLING_WEIGHT_WITH_NO_I = 0.5
MAX_CLAUSE_CHARS = 300
MAX_CLAUSES = 200
MAX_STATEMENTS = 20
FEW_SENTENCES = 2
SHORT_ANSWER_WORDS = 25
WHOLE_TEXT_CHARS = 500  # About as much as the embedder reads.


@dataclass(frozen=True)
class Reading:
    clause: Clause
    lasting: float  # Going by the clause alone.
    belief: float  # With the text around it.


def extract(turn: Turn) -> Findings:
    is_request = [explicit.is_request(sentence) for sentence in sentences.split(turn.own_text)]
    readings = _read(turn, lambda clause: not is_request[clause.sentence])
    is_answer = _answer_chance(turn) >= ANSWER_CHANCE
    if is_answer and not any(map(_stands_alone, readings)):
        found = [_candidate(_with_question(turn), turn.text)]
    elif is_answer or any(reading.belief >= SURE_CHANCE for reading in readings):
        statements = _statements(turn, readings)[:MAX_STATEMENTS]
        found = [_candidate(statement, statement) for statement in statements]
    else:
        return Findings(agreement.decisions(turn))
    if turn.is_role_play or turn.was_introduced:
        return Findings()
    return Findings(found)


def belief(turn: Turn, quote: str) -> float:
    """How likely it is that these words of the message are the speaker's own lasting statement."""
    quoted = set(words.stems(quote))
    if not quoted or turn.is_pasted(quote) or turn.is_role_play or turn.was_introduced:
        return 0
    best = _answer_chance(turn)
    for reading in _read(turn, lambda clause: _overlaps(clause.text, quoted)):
        best = max(best, reading.belief)
    return best * len(quoted & set(words.stems(turn.own_text))) / len(quoted)


def _read(turn: Turn, wanted: Callable[[Clause], bool]) -> list[Reading]:
    parts = sentences.split(turn.typed)
    found = clauses.split(turn.own_text)
    found = [clause for clause in found if _could_be_kept(clause.text) and wanted(clause)]
    if len(found) > MAX_CLAUSES:
        personal = [clause for clause in found if sentences.is_first_person(clause.text)]
        half = MAX_CLAUSES // 2
        found = personal[:half] + personal[half:][-half:]

    readings = []
    read_before: dict[str, Chances] = {}
    alone = lessons.of_clauses().read([clause.gist for clause in found])
    for clause, chances in zip(found, alone, strict=True):
        lasting = chances["lasting"]
        if lasting < GOES_ON_CHANCE:
            readings.append(Reading(clause, lasting, belief=lasting / 2))
            continue
        around = _surroundings(turn.typed, parts, clause.sentence)
        if around not in read_before:
            [read_before[around]] = lessons.of_messages().read([around])
        readings.append(Reading(clause, lasting, _weigh(clause, lasting, read_before[around])))
    return readings


def _weigh(clause: Clause, lasting: float, around: Chances) -> float:
    """A fact said in passing leaves a message mostly a request, so that counts little against it.

    But with no "I", only the text around it can show whom the clause is about.
    """
    own = around["telling"] + around["asking"]
    if sentences.is_first_person(clause.text):
        return lasting * own * around["telling"] ** TELLING_WEIGHT
    return lasting * own * around["telling"] ** TELLING_WEIGHT_WITH_NO_I


def _surroundings(text: str, parts: list[str], number: int) -> str:
    """Of a long text, a sentence with those that can show whose it is."""
    is_short = len(text) <= WHOLE_TEXT_CHARS
    if is_short and pasted.GAP in parts:
        return " ".join(parts)
    if is_short:
        return text.strip()
    last = len(parts) - 1
    wanted = {number, last}
    # Someone else's story says "I" throughout, and is not where the message ends.
    if number < last and sum(map(sentences.is_first_person, parts)) > FEW_SENTENCES:
        wanted |= {0, max(number - 1, 0), number + 1}
    return " ".join(parts[index] for index in sorted(wanted))


def _overlaps(clause: str, stems: set[str]) -> bool:
    """Whether either is mostly a part of the other."""
    own = set(words.stems(clause))
    return 2 * len(own & stems) >= min(len(own), len(stems))


def _could_be_kept(clause: str) -> bool:
    return (
        len(clause) <= MAX_CLAUSE_CHARS
        and bool(words.stems(clause))
        and secrets.MASK not in clause
        and not sentences.is_question(clause)
    )


def _statements(turn: Turn, readings: list[Reading]) -> list[str]:
    text = turn.own_text
    found = []
    for run in _runs(text, readings):
        statement = text[run[0].clause.start : run[-1].clause.end].rstrip(":：")
        statement = pasted.with_title(statement, turn.text)
        if max(reading.belief for reading in run) >= ALSO_CHANCE and pasted.GAP not in statement:
            found.append(statement)
    return list(dict.fromkeys(found))


def _runs(text: str, readings: list[Reading]) -> list[list[Reading]]:
    """Joins each clause to the one before it, if it only adds to that."""
    runs: list[list[Reading]] = []
    for reading in readings:
        if reading.lasting < GOES_ON_CHANCE:
            continue
        if runs and _goes_on(text, runs[-1], reading):
            runs[-1].append(reading)
        else:
            runs.append([reading])
    return runs


def _goes_on(text: str, run: list[Reading], reading: Reading) -> bool:
    clause = reading.clause
    last = run[-1].clause
    is_next = text[last.end : clause.start].strip(" ,;，；、،-–—") in ("", "and", "but")
    if not is_next or clause.end - run[0].clause.start > MAX_CLAUSE_CHARS:
        return False
    has_subject = sentences.is_first_person(clause.text)
    if clause.sentence != last.sentence:
        return not has_subject and reading.belief >= SURE_CHANCE
    return not (has_subject and any(sentences.is_first_person(one.clause.text) for one in run))


def _answer_chance(turn: Turn) -> float:
    """That the message is a short and lasting answer to the assistant's question."""
    is_short = len(turn.text.split()) <= SHORT_ANSWER_WORDS and _could_be_kept(turn.text)
    if not is_short or not sentences.closing_question(turn.previous):
        return 0
    if turn.own_text != turn.text or any(map(explicit.is_request, turn.sentences)):
        return 0
    return lessons.of_answers().chance("lasting", _with_question(turn))


def _with_question(turn: Turn) -> str:
    """Without what led up to it, as in "Since you are a nurse, …", which the person never said."""
    question = sentences.closing_question(turn.previous)
    asking = (clause for clause in clauses.split(question) if sentences.is_question(clause.gist))
    first = next(asking, None)
    if first and sentences.is_question(first.text.rstrip("?？")):
        question = question[first.start :]
    return f"{question} {turn.text}"


def _stands_alone(reading: Reading) -> bool:
    """As "I'm a baker" does, which needs no question before it."""
    opening = " ".join(reading.clause.text.split()[:2])
    return reading.lasting >= SURE_CHANCE and sentences.is_first_person(opening)


def _candidate(statement: str, quote: str) -> Candidate:
    [vector] = embedder.current().queries([statement])
    kinds = probe.load("statements").chances(vector)
    del kinds["passing"]
    return Candidate(
        capfirst(statement),
        kind=max(kinds, key=lambda kind: kinds[kind]),
        quote=quote,
        automatic=True,
        reason="It reads as something lasting about you.",
    )


__getattr__ = aliases.retired_names(__name__)
