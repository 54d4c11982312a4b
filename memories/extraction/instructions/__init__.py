"""Takes from a turn how the person wants to be answered from now on, with any LLM or none.

An instruction is always in the words that they typed. An LLM can point at one, but never word it.
"""

from dataclasses import replace
from datetime import datetime, time

import regex
from django.utils.text import capfirst

from memories.extraction import pasted, quotes
from memories.extraction.explicit import place
from memories.extraction.explicit.asks import Ask, Kind
from memories.extraction.findings import Findings
from memories.extraction.instructions import discussed, revoking
from memories.extraction.turn import Turn
from memories.language import clauses, lessons, secrets, sentences, words
from memories.language.instructions import directions, time_limits
from memories.language.instructions.directions import SURE_CHANCE, Direction
from memories.models import Status
from memories.store.candidate import Candidate
from policies.models import INSTRUCTION

ALONE_CHANCE = 0.45
IN_COMPANY_CHANCE = 0.52
AFTER_A_TASK_CHANCE = 0.87
ALONE_SHARE = 0.7
# Where an LLM takes it for an instruction too, less will do.
SECONDED_CHANCE = 0.2
BORROWED_CHANCE = 0.6
# Text that is pasted with no introduction can't be told from typing, except by its bulk.
TYPED_CHARS = 600
FEWEST_WORDS_LEFT = 2
JOINING = r"(?:and|but|so|also|because|though|btw|und|aber|y|pero|et|mais|mas|e|и|но)"
LOOSE_ENDS = regex.compile(
    rf"^(?:[\s,;:.–—-]|{JOINING}\s)+|(?:[\s,;:–—-]|\b{JOINING}\b)++(*SKIP)$", regex.IGNORECASE
)
LEARNT = "You said how you want to be answered."
NOT_STANDING = "The LLM took for a standing instruction what doesn't read as one of yours."


def learn(requests: list[Ask], turn: Turn, findings: Findings) -> None:
    """Adds each instruction to the findings, in place of whatever else restates it."""
    if INSTRUCTION not in turn.source.namespace.policy.in_force.allowed_kinds:
        return
    found = _typed(directions.find(turn.own_text), turn)
    withdrawals = _typed(revoking.withdrawals(turn), turn)
    switches = _typed(revoking.switches(turn), turn)
    shown = discussed.among([*found, *withdrawals, *switches], turn.own_text)
    _drop_shown(shown, findings)

    withdrawals = [one for one in withdrawals if one not in shown]
    given = [one for one in found if not _is_among(one, [*shown, *withdrawals])]
    meant = [one for one in given if _is_meant(one, requests, turn, findings)]
    meant += [one for one in switches if not _is_among(one, [*shown, *meant])]
    if (meant or withdrawals) and _is_their_own([*meant, *withdrawals], turn):
        for withdrawal in withdrawals:
            revoking.retire(withdrawal, turn, findings)
        _keep(meant, requests, turn, findings)
    _drop_one_offs(turn, findings)


def _is_among(direction: Direction, others: list[Direction]) -> bool:
    return any(direction.overlaps(other.start, other.end) for other in others)


def _keep(meant: list[Direction], requests: list[Ask], turn: Turn, findings: Findings) -> None:
    """One that is given for a while lasts to the end of its last day, if it names one."""
    said_at = turn.source.local_time
    learnt = []
    for direction in meant:
        candidate = _take(direction.text, requests, findings)
        if limit := time_limits.dated(direction.text, said_at.date()):
            candidate.expires_at = datetime.combine(limit.last_day, time.max, said_at.tzinfo)
        elif time_limits.is_undated(direction.text):
            continue
        if candidate.expires_at:  # What it sets aside must hold again afterwards.
            candidate.replaces = []
        if _was_left_out_of_a_preview(turn):
            candidate.status = Status.PENDING
        learnt.append(candidate)
    findings.candidates += learnt


def _was_left_out_of_a_preview(turn: Turn) -> bool:
    """Chats are read only after they are imported, so no preview can list their instructions."""
    job = turn.source.imported_by
    return bool(job and job.previewed)


def _drop_shown(shown: list[Direction], findings: Findings) -> None:
    """What is only shown is no preference of theirs either."""
    texts = [direction.text for direction in shown if direction.standing >= SURE_CHANCE]
    findings.candidates = [
        candidate
        for candidate in findings.candidates
        if not (candidate.automatic and any(_restates(candidate, text) for text in texts))
    ]


def _typed(found: list[Direction], turn: Turn) -> list[Direction]:
    if len(turn.own_text) > TYPED_CHARS:
        found = [direction for direction in found if direction.sentence == 0]
    return [one for one in found if pasted.GAP not in one.text and secrets.MASK not in one.text]


def _is_meant(direction: Direction, requests: list[Ask], turn: Turn, findings: Findings) -> bool:
    asks = [ask for ask in requests if quotes.overlap(ask.quote, direction.text)]
    if any(ask.kind not in (Kind.REMEMBER, Kind.ASIDE) for ask in asks):
        return False
    if any(ask.remember for ask in asks):
        told = [ask.statement for ask in asks if ask.statement]
        is_its_point = any(quotes.overlap(statement, direction.text) for statement in told)
        return is_its_point and direction.of_manner >= SURE_CHANCE
    if asks:  # It has been read as "remember to" for this answer.
        return direction.standing >= AFTER_A_TASK_CHANCE
    is_seconded = any(
        candidate.kind == INSTRUCTION and quotes.overlap(candidate.quote, direction.text)
        for candidate in findings.candidates
    )
    if is_seconded:
        return direction.standing >= SECONDED_CHANCE
    return direction.standing >= _chance_needed(direction, turn)


def _chance_needed(direction: Direction, turn: Turn) -> float:
    """Beside a request, a direction is most often about that request, above all after a task."""
    if len(direction.text) >= ALONE_SHARE * len(turn.text):
        return ALONE_CHANCE
    before = sentences.split(turn.own_text)[: direction.sentence]
    if any(_sets_a_task(sentence) for sentence in before):
        return AFTER_A_TASK_CHANCE
    return IN_COMPANY_CHANCE


def _sets_a_task(sentence: str) -> bool:
    if sentences.is_question(sentence) or directions.find(sentence):
        return False
    return place.chance("task", sentence) >= place.PLAINLY


def _is_their_own(said: list[Direction], turn: Turn) -> bool:
    """As against a game's rules, or a text that is handed over."""
    if turn.was_introduced or turn.is_role_play:
        return False
    [chances] = lessons.of_messages().read([turn.own_text])
    return chances["borrowed"] < BORROWED_CHANCE or _only_adds_facts(said, turn)


def _only_adds_facts(said: list[Direction], turn: Turn) -> bool:
    """A command before "I am a nurse" looks like "translate" before it, but hands nothing over."""
    rest = [
        clause.gist
        for clause in clauses.split(turn.text)
        if not any(direction.overlaps(clause.start, clause.end) for direction in said)
    ]
    if not rest or turn.own_text != turn.text or not all(map(sentences.is_first_person, rest)):
        return False
    return all(chances["lasting"] >= SURE_CHANCE for chances in lessons.of_clauses().read(rest))


def _take(said: str, requests: list[Ask], findings: Findings) -> Candidate:
    asks = [ask for ask in requests if ask.remember and quotes.overlap(ask.quote, said)]
    text = next((ask.statement for ask in asks if ask.statement and ask.statement in said), said)
    instruction = Candidate(
        capfirst(text),
        kind=INSTRUCTION,
        quote=said,
        automatic=not asks,
        vouched=True,
        reason=LEARNT,
    )
    others = []
    for candidate in findings.candidates:
        if candidate.status == Status.DRAFT or not _restates(candidate, text):
            others.append(candidate)
            continue
        instruction.replaces += candidate.replaces
        instruction.expires_at = instruction.expires_at or candidate.expires_at
        instruction.local_only |= candidate.local_only
        others += _remainder(candidate, said)
    findings.candidates = others
    return instruction


def _restates(candidate: Candidate, said: str) -> bool:
    """Its quote may be a whole message, of which it gives another part."""
    if not quotes.overlap(candidate.quote, said):
        return False
    if quotes.letters(said) in quotes.letters(candidate.content):
        return True
    instructed = set(words.stems(said))
    rest = set(words.stems(candidate.quote)) - instructed
    content = set(words.stems(candidate.content))
    return len(content & instructed) >= len(content & rest)


def _remainder(candidate: Candidate, said: str) -> list[Candidate]:
    """The fact in "I'm colour-blind, so never use red and green", if it was kept word for word."""
    start = candidate.content.lower().find(said.lower())
    if start < 0:
        return []
    sides = (candidate.content[:start], candidate.content[start + len(said) :])
    rest = max((LOOSE_ENDS.sub("", side) for side in sides), key=len)
    if len(rest.split()) < FEWEST_WORDS_LEFT or not sentences.is_first_person(rest):
        return []
    return [replace(candidate, content=capfirst(rest), quote=rest, replaces=[])]


def _drop_one_offs(turn: Turn, findings: Findings) -> None:
    """What else the LLM calls an instruction is left to the gate, which keeps it as ordinary."""
    for candidate in list(findings.candidates):
        if candidate.kind != INSTRUCTION or candidate.vouched or not candidate.automatic:
            continue
        is_typed = bool(quotes.locate(candidate.quote, turn.own_text))
        if not is_typed or directions.is_passing(candidate.quote):
            findings.candidates.remove(candidate)
            findings.refusals.append(NOT_STANDING)
