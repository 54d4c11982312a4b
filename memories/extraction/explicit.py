"""What the person asks for outright: "remember that …" and "forget that …". These work with any LLM, or none."""

from dataclasses import dataclass

import regex

from memories import limits
from memories.extraction.findings import Findings, Retirement
from memories.extraction.turn import CODE_OR_REPLY, Turn, is_unreal
from memories.language import details, embedder, sentences, words
from memories.models import Status
from memories.search import finding
from memories.store.candidate import Candidate

OPENER = (
    r"^\W*(?:(?:please|pls|also|and|oh|ok|okay|hey|hi|btw|by the way|just|now|so|bitte|por favor|пожалуйста"
    r"|(?:can|could|would|will) you|i(?: want| need|['’]d like) you to)\b[,!]?\s+|请你?|帮我)*"
)
REMEMBER = regex.compile(
    rf"{OPENER}(?:(?:remember(?! (?:when|how|what|me|the time)\b)|memori[sz]e|(?:keep|bear) in mind"
    r"|(?:don['’]?t|do not|never) forget|make a note|note (?:for later|to self)|save (?:this )?to (?:your )?memory"
    r"|merke? dir|vergiss nicht|recuerda|no olvides|souviens-toi|retiens|n['’]oublie pas|lembre-se|ricorda(?:ti)?"
    r"|onthoud|запомни(?:те)?)\b|记住|覚えておいて)"
    r"(?:,? (?:please|bitte|for me|for later|that|this|dass|que|che|dat|что)\b)*[\s,:：，.—–-]*",
    regex.IGNORECASE,
)
# As in "My locker is 214, remember that."
REMEMBER_LAST = regex.compile(
    r"(?:^|[,;—–-]\s*)(?:so |and )?(?:please )?(?:remember (?:that|this|it)|don['’]?t (?:let me )?forget(?: that| it)?)"
    r"(?: please| for me)?\W*$",
    regex.IGNORECASE,
)
FORGET = regex.compile(
    rf"{OPENER}(?:(?:forget|vergiss(?! nicht)|olvida|oublie|esqueça|забудь(?:те)?)\b|忘记|忘掉)"
    r"(?:,? (?:please|that|about|what i (?:said|told you)|i (?:said|told you)|dass|que|что)\b)*[\s,:：，]*",
    regex.IGNORECASE,
)
ASKS_POLITELY = regex.compile(r"\b(?:can|could|would|will) you\b", regex.IGNORECASE)

SURE_SIMILARITY = 0.6
POSSIBLE_SIMILARITY = 0.4


@dataclass(frozen=True)
class Request:
    remember: bool
    statement: str
    quote: str


def find(turn: Turn) -> list[Request]:
    found = []
    parts = sentences.split(CODE_OR_REPLY.sub("", turn.text))
    for index, sentence in enumerate(parts):
        if request := _request_in(sentence, parts[index - 1] if index else "", parts[index + 1 :]):
            # Inside a text that is only being translated or proofread, it is not addressed to us.
            if index and is_unreal(parts[0]):
                break
            found.append(request)
    return found[: limits.BATCH_ITEMS]


def is_request(sentence: str) -> bool:
    return any(pattern.search(sentence) for pattern in (REMEMBER, REMEMBER_LAST, FORGET))


def honour(requests: list[Request], turn: Turn, findings: Findings) -> None:
    """Adds to the findings whatever the requests ask for and the extraction missed."""
    for request in requests:
        covering = [
            candidate
            for candidate in findings.candidates
            if candidate.status == Status.ACTIVE and _overlap(candidate.quote, request.statement)
        ]
        if not request.remember:
            findings.candidates = [candidate for candidate in findings.candidates if candidate not in covering]
            _retire(request, turn, findings)
            continue
        for candidate in covering:
            candidate.automatic, candidate.reason = False, "You asked for it to be remembered."
        kept = " ".join(candidate.content for candidate in covering)
        if not covering or details.missing_numbers(request.statement, kept):
            statement = request.statement[:1].upper() + request.statement[1 : limits.CONTENT_CHARS]
            kind = next(iter(turn.source.namespace.policy.in_force.allowed_kinds), "")
            reason = "You asked for it to be remembered."
            findings.candidates.append(Candidate(statement, kind=kind, quote=request.quote, reason=reason))


def _request_in(sentence: str, before: str, after: list[str]) -> Request | None:
    if sentence.endswith(("?", "？")) and not ASKS_POLITELY.search(sentence):
        return None
    if match := REMEMBER.search(sentence):
        # "Remember this:" points forwards, and "Remember that." backwards.
        elsewhere = " ".join(after) if sentence.endswith((":", "：")) or not before else before
        statement, remember = sentence[match.end() :].rstrip("?") or elsewhere, True
    elif match := REMEMBER_LAST.search(sentence):
        statement, remember = sentence[: match.start()] or before, True
    elif match := FORGET.search(sentence):
        statement, remember = sentence[match.end() :].rstrip("?"), False
    else:
        return None
    quote = sentence if statement in sentence else f"{sentence} {statement}"
    return Request(remember, statement, quote) if words.stems(statement) else None


def _overlap(first: str, second: str) -> bool:
    first, second = (words.fold(text).strip(".!") for text in (first, second))
    return first in second or second in first


def _retire(request: Request, turn: Turn, findings: Findings) -> None:
    reach = finding.Reach(turn.source.namespace, [Status.ACTIVE, Status.PAUSED, Status.PENDING], [turn.source.scope])
    [vector] = embedder.current().queries([request.statement])
    stems = set(words.stems(request.statement))
    for memory, similarity in finding.nearest(reach, vector, 1):
        # "Forget the table, give me a list" is about the answer, not about a memory.
        personal = sentences.is_first_person(request.quote)
        named = stems <= set(words.stems(memory.content))
        close = similarity >= SURE_SIMILARITY and not details.differ(request.statement, memory.content)
        if (sure := (personal and close) or named) or (personal and similarity >= POSSIBLE_SIMILARITY):
            others = [found for found in findings.retirements if found.memory_id != memory.pk]
            findings.retirements = [*others, Retirement(memory.pk, request.quote, sure, asked=sure and personal)]
