"""What the person asks for outright: "remember that …" and "forget that …".

These work with any LLM, or none.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import regex

from memories import limits
from memories.extraction.findings import Findings, Retirement
from memories.extraction.turn import CODE_OR_REPLY, Turn, is_unreal
from memories.language import details, embedder, sentences, words
from memories.models import Source, Status
from memories.search import finding
from memories.store.candidate import Candidate

OPENER = (
    r"^\W*(?:(?:please|pls|also|and|oh|ok|okay|hey|hi|btw|by the way|just|now|so"
    r"|bitte|por favor|пожалуйста"
    r"|(?:can|could|would|will) you|i(?: want| need|['’]d like) you to)\b[,!]?\s+|请你?|帮我)*"
)
REMEMBER = regex.compile(
    rf"{OPENER}(?:(?:remember(?! (?:when|how|what|me|the time)\b)|memori[sz]e"
    r"|(?:keep|bear) in mind|(?:don['’]?t|do not|never) forget"
    r"|make a note|note (?:for later|to self)|save (?:this )?to (?:your )?memory"
    r"|merke? dir|vergiss nicht|recuerda|no olvides|souviens-toi|retiens|n['’]oublie pas"
    r"|lembre-se|ricorda(?:ti)?|onthoud|запомни(?:те)?)\b|记住|覚えておいて)"
    r"(?:,? (?:please|bitte|for me|for later|that|this|dass|que|che|dat|что)\b)*[\s,:：，.—–-]*",
    regex.IGNORECASE,
)
# As in "My locker is 214, remember that."
REMEMBER_LAST = regex.compile(
    r"(?:^|[,;—–-]\s*)(?:so |and )?(?:please )?"
    r"(?:remember (?:that|this|it)|don['’]?t (?:let me )?forget(?: that| it)?)"
    r"(?: please| for me)?\W*$",
    regex.IGNORECASE,
)
FORGET = regex.compile(
    rf"{OPENER}(?:(?:forget|vergiss(?! nicht)|olvida|oublie|esqueça|забудь(?:те)?)\b|忘记|忘掉)"
    r"(?:,? (?:please|that|about|what i (?:said|told you)|i (?:said|told you)|dass|que|что)\b)*"
    r"[\s,:：，]*",
    regex.IGNORECASE,
)
ASKS_POLITELY = regex.compile(r"\b(?:can|could|would|will) you\b", regex.IGNORECASE)

SURE_SIMILARITY = 0.6
POSSIBLE_SIMILARITY = 0.4
ASKED = "You asked for it to be remembered."


@dataclass(frozen=True)
class Request:
    remember: bool
    statement: str
    quote: str


def find(turn: Turn) -> list[Request]:
    found = []
    parts = sentences.split(CODE_OR_REPLY.sub("", turn.text))
    before = ""
    for index, sentence in enumerate(parts):
        if request := _request_in(sentence, before, after=parts[index + 1 :]):
            # Inside a text that is only being translated or proofread, it is not addressed to us.
            if index > 0 and is_unreal(parts[0]):
                break
            found.append(request)
        before = sentence
    return found[: limits.BATCH_ITEMS]


def is_request(sentence: str) -> bool:
    return any(pattern.search(sentence) for pattern in (REMEMBER, REMEMBER_LAST, FORGET))


def only_asks_to_remember(source: Source) -> bool:
    """Such a turn takes nothing away, so it need not wait for earlier ones."""
    if not source.messages:
        return True
    turn = Turn(source)
    wanted = [request for request in find(turn) if request.remember]
    return len(wanted) == len(sentences.split(turn.text))


def unsaid_by(source: Source, unread: Iterable[Source]) -> set[str]:
    """The sentences of turns still `unread` that this one clearly asks to have forgotten."""
    if not source.messages:
        return set()
    requests = [request for request in find(Turn(source)) if not request.remember]
    if not requests:
        return set()
    return {
        sentence
        for sentence in sentences_of(unread)
        if sentences.is_first_person(sentence)
        and not FORGET.search(sentence)
        and any(_means(one, sentence) for one in requests)
    }


def sentences_of(turns: Iterable[Source]) -> list[str]:
    texts = [Turn(source).text for source in turns if source.messages]
    return [sentence for text in texts for sentence in sentences.split(text)]


def _means(request: Request, sentence: str) -> bool:
    """As sure as `_retire` has to be of a memory."""
    statement = request.statement
    wanted = set(words.stems(statement))
    shared = wanted & set(words.stems(sentence))
    # Most sentences fail here, which spares embedding them.
    if len(shared) * 2 < len(wanted) or details.differ(statement, sentence):
        return False
    if shared == wanted:
        return True
    if not sentences.is_first_person(request.quote):
        return False
    [asked] = embedder.current().queries([statement])
    [said] = embedder.current().documents([sentence])
    return float(asked @ said) >= SURE_SIMILARITY


def honour(requests: list[Request], turn: Turn, findings: Findings) -> None:
    """Adds to the findings whatever the requests ask for and the extraction missed."""
    for request in requests:
        covering = [
            candidate
            for candidate in findings.candidates
            if candidate.status == Status.ACTIVE
            and words.overlap(candidate.quote, request.statement)
        ]
        if request.remember:
            _remember(request, covering, turn, findings)
        else:
            findings.candidates = [found for found in findings.candidates if found not in covering]
            _retire(request, turn, findings)


def _remember(request: Request, covering: list[Candidate], turn: Turn, findings: Findings) -> None:
    for candidate in covering:
        candidate.automatic = False
        candidate.reason = ASKED
    kept = " ".join(candidate.content for candidate in covering)
    if covering and not details.missing_numbers(request.statement, kept):
        return
    statement = request.statement[:1].upper() + request.statement[1 : limits.CONTENT_CHARS]
    kind = next(iter(turn.source.namespace.policy.in_force.allowed_kinds), "")
    findings.candidates.append(Candidate(statement, kind=kind, quote=request.quote, reason=ASKED))


def _request_in(sentence: str, before: str, after: list[str]) -> Request | None:
    if sentence.endswith(("?", "？")) and not ASKS_POLITELY.search(sentence):
        return None
    remember = True
    if match := REMEMBER.search(sentence):
        statement = sentence[match.end() :].rstrip("?") or _pointed_at(sentence, before, after)
    elif match := REMEMBER_LAST.search(sentence):
        statement = sentence[: match.start()] or before
    elif match := FORGET.search(sentence):
        statement = sentence[match.end() :].rstrip("?")
        remember = False
    else:
        return None
    if not words.stems(statement):
        return None
    if statement in sentence:
        return Request(remember, statement, quote=sentence)
    return Request(remember, statement, quote=f"{sentence} {statement}")


def _pointed_at(sentence: str, before: str, after: list[str]) -> str:
    """A "Remember this:" points forwards, and a "Remember that." backwards."""
    if sentence.endswith((":", "：")) or not before:
        return " ".join(after)
    return before


def _retire(request: Request, turn: Turn, findings: Findings) -> None:
    statuses = [Status.ACTIVE, Status.PAUSED, Status.PENDING]
    reach = finding.Reach(turn.source.namespace, statuses, [turn.source.scope])
    [vector] = embedder.current().queries([request.statement])
    nearest = finding.nearest(reach, vector, 1)
    if not nearest:
        return
    [(memory, similarity)] = nearest
    # "Forget the table, give me a list" is about the answer, not about a memory.
    personal = sentences.is_first_person(request.quote)
    named = set(words.stems(request.statement)) <= set(words.stems(memory.content))
    close = similarity >= SURE_SIMILARITY and not details.differ(request.statement, memory.content)
    sure = named or (personal and close)
    possible = personal and similarity >= POSSIBLE_SIMILARITY
    if sure or possible:
        others = [found for found in findings.retirements if found.memory_id != memory.pk]
        retirement = Retirement(memory.pk, request.quote, sure, asked=sure and personal)
        findings.retirements = [*others, retirement]
