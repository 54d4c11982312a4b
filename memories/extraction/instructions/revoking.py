"""Reads "forget the emoji rule" and "switch back to English", which end an instruction.

Alone, such words may be about a firewall or a draft. They count only if an instruction fits them.
"""

import regex

from memories.extraction.explicit import naming, place
from memories.extraction.findings import Findings, Retirement
from memories.extraction.turn import Turn
from memories.language import clauses, words
from memories.language.clauses import Clause
from memories.language.instructions import choices, directions, time_limits
from memories.language.instructions.directions import Direction
from memories.models import Memory
from memories.store import instructions

LEAD = r"(?:(?:please|pls|now|just|actually|let['’]?s|(?:can|could) (?:you|u|we)|you can) )*+"
RULE = r"(?:rule|instruction)s?"
WITHDRAWAL = regex.compile(
    rf"{LEAD}(?:forget(?: about)?|remove|delete|drop|cancel|scrap|ditch|lift|get rid of)"
    rf" (?:the|that|my|your) (?:(?P<subject>.+) {RULE}"
    rf"|{RULE} (?:about|on|against|regarding|to|that says|saying) (?P<subject>.+?))"
    r"(?: (?:please|pls|now|thanks))*\W*",
    regex.IGNORECASE,
)
SWITCH = regex.compile(
    rf"{LEAD}(?:(?:switch|change|revert)(?: back)? to|(?:go )?back to"
    r"|(?:wechsle )?zurück (?:zu|auf)|vuelve al?|(?:reviens|repasse) (?:à|au|en)) .+",
    regex.IGNORECASE,
)
NO_SUBJECT = frozenset(words.stems("no not never always using use answering replying old"))


def withdrawals(turn: Turn) -> list[Direction]:
    short = [clause for clause in _clauses(turn) if len(clause.text) <= directions.MAX_CHARS]
    return [_as_direction(clause) for clause in short if WITHDRAWAL.fullmatch(clause.text)]


def switches(turn: Turn) -> list[Direction]:
    """Each makes another choice than an instruction in force, whose place it is to take."""
    found = [clause for clause in _clauses(turn) if _is_a_switch(clause.text)]
    if not found:
        return []
    held = instructions.in_force(turn.source.namespace, [turn.source.scope])
    points = [instructions.point_of(instruction) for instruction in held]
    return [
        _as_direction(clause)
        for clause in found
        if any(choices.contradict(point, clause.text) for point in points)
    ]


def retire(withdrawal: Direction, turn: Turn, findings: Findings) -> None:
    """Where several fit, or the chat is about rules of another sort, Review asks."""
    held = instructions.in_force(turn.source.namespace, ["", turn.source.scope])
    named = [instruction for instruction in held if _names(withdrawal, instruction)]
    has_a_task = any(
        place.is_task(clause.text)
        for clause in _clauses(turn)
        if not withdrawal.overlaps(clause.start, clause.end) and len(words.stems(clause.text)) > 1
    )
    is_about_work = has_a_task or regex.search(rf"\b{RULE}\b", turn.previous, regex.IGNORECASE)
    sure = len(named) == 1 and not is_about_work
    ids = [instruction.pk for instruction in named]
    findings.retirements = [one for one in findings.retirements if one.memory_id not in ids]
    findings.retirements += [Retirement(pk, withdrawal.text, sure, asked=sure) for pk in ids]


def _names(withdrawal: Direction, instruction: Memory) -> bool:
    """By its words, or by its matter, as "the language rule" does."""
    found = WITHDRAWAL.fullmatch(withdrawal.text)
    if not found or NO_SUBJECT.issuperset(words.stems(found["subject"])):
        return False
    known = " ".join([instruction.content, *choices.matters_of(instruction.content)])
    return NO_SUBJECT.issuperset(naming.lacking(found["subject"], known))


def _is_a_switch(clause: str) -> bool:
    return bool(SWITCH.fullmatch(clause)) and choices.is_a_bare_choice(clause)


def _clauses(turn: Turn) -> list[Clause]:
    """None where a clause such as "just this once" limits the others."""
    found = clauses.split(turn.own_text)[: directions.MAX_CLAUSES]
    if any(time_limits.is_undated(clause.text) for clause in found):
        return []
    return found


def _as_direction(clause: Clause) -> Direction:
    return Direction(
        clause.text, clause.sentence, standing=1, of_manner=1, start=clause.start, end=clause.end
    )
