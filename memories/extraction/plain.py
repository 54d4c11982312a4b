"""Extraction with no LLM.

Keeps, word for word, the clauses in which a person says something lasting of themselves.
"""

import regex

from memories.extraction import explicit
from memories.extraction.findings import Findings
from memories.extraction.turn import Turn
from memories.language import embedder, probe, secrets, sentences, words
from memories.models import Status
from memories.store.candidate import Candidate

SURE_CHANCE = 0.65
POSSIBLE_CHANCE = 0.45
MAX_CLAUSE_CHARS = 300
SHORT_ANSWER_WORDS = 8

# Where a statement gives way to another, or to a request.
CLAUSE_BREAK = regex.compile(
    r",? (?:and|but) (?=(?:i|my|we)\b)"
    r"|[,;] (?=(?:so|what|how|which|where|can|could|would|should|is|are|do|any|please)\b)"
    r"|，(?=[帮请])|(?:, |，)(?=[^,，]*[?？]$)",
    regex.IGNORECASE,
)
FILLER = regex.compile(
    r"^(?:(?:anyway|btw|by the way|fyi|also|oh|well|ok|okay|so|honestly)\b[,:]?\s+)+", regex.I
)
STANDING_ORDER = regex.compile(
    r"^(?:please )?(?:(?P<lasts>from now on|going forward|in future)|always|never)\b",
    regex.IGNORECASE,
)
CONDITION = regex.compile(
    r"^(?:if|unless|wenn|falls|si|если)\b|^(?:如果|假如|要是|もし)", regex.IGNORECASE
)
ABOUT_YOU = regex.compile(r"\byour?\b", regex.IGNORECASE)


def extract(turn: Turn) -> Findings:
    statements = [clause for clause in _clauses(turn) if _could_be_kept(clause)]
    found = [_judge(turn, statement, statement) for statement in statements]
    if not any(found):
        found = [_short_answer(turn)]
    return Findings([candidate for candidate in found if candidate])


def belief(turn: Turn, quote: str) -> float:
    """How likely it is that these words of the message are the speaker's own lasting statement."""
    own = set(words.stems(" ".join(turn.sentences)))
    quoted = set(words.stems(quote))
    if turn.is_role_play or not quoted:
        return 0
    [vector] = embedder.current().queries([quote])
    lasting = 1 - probe.load("statements").chances(vector)["passing"]
    return lasting * len(quoted & own) / len(quoted)


def _clauses(turn: Turn) -> list[str]:
    clauses = []
    for sentence in turn.sentences:
        if not explicit.is_request(sentence):
            clauses += [FILLER.sub("", clause) for clause in CLAUSE_BREAK.split(sentence)]
    return clauses


def _could_be_kept(clause: str) -> bool:
    return (
        len(clause) <= MAX_CLAUSE_CHARS
        and bool(words.stems(clause))
        and secrets.MASK not in clause
        and not sentences.is_question(clause)
        and not CONDITION.search(clause)
    )


def _short_answer(turn: Turn) -> Candidate | None:
    """With the assistant's question about the person, if this message is a short answer to one."""
    question = sentences.closing_question(turn.previous)
    is_short = len(turn.text.split()) <= SHORT_ANSWER_WORDS
    if is_short and turn.sentences and _could_be_kept(turn.text) and ABOUT_YOU.search(question):
        return _judge(turn, f"{question} {turn.text}", turn.text)
    return None


def _judge(turn: Turn, statement: str, quote: str) -> Candidate | None:
    [vector] = embedder.current().queries([statement])
    chances = probe.load("statements").chances(vector)
    lasting = 1 - chances.pop("passing")
    order = STANDING_ORDER.search(quote)
    if order and order["lasts"]:
        lasting = 1
        chances["preference"] = 1
    is_answer = statement != quote
    about_speaker = sentences.is_first_person(quote) or bool(order) or is_answer
    if lasting < POSSIBLE_CHANCE:
        return None
    # Without an "I" it may be about anything, so it must be plainly lasting even to be worth a
    # question.
    if lasting < SURE_CHANCE and not about_speaker:
        return None

    if lasting >= SURE_CHANCE and about_speaker and not turn.is_role_play:
        status = Status.ACTIVE
        reason = "It reads as something lasting about you."
    else:
        status = Status.PENDING
        reason = "It may be something lasting about you."
    return Candidate(
        statement[0].upper() + statement[1:],
        kind=max(chances, key=lambda kind: chances[kind]),
        quote=quote,
        status=status,
        automatic=True,
        reason=reason,
    )
