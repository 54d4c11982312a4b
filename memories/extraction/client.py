"""One call to an OpenAI-compatible endpoint."""

from threading import BoundedSemaphore
from typing import Any

from django.conf import settings

from memories import aliases
from memories.extraction import reply
from memories.extraction.calling import remembered
from memories.extraction.calling.answers import Answer
from memories.extraction.calling.negotiation import Negotiation
from memories.extraction.calling.options import MAX_TOKENS, ROOMY_TOKENS, Options, Schema
from memories.extraction.calling.transport import Transport
from memories.extraction.endpoints import Connection
from memories.extraction.findings import ExtractionError

# Someone waits for a page meanwhile.
CHECK_SECONDS = 20
# Each holds one of the web process's threads, which recall needs.
CHECKS_AT_ONCE = 2
PIPE_ADVICE = "This model is a pipe, so it is asked only once. Settings can name another."

_checks = BoundedSemaphore(CHECKS_AT_ONCE)

__getattr__ = aliases.retired_names(__name__)


def complete(
    connection: Connection,
    messages: list[Any],
    schema: Schema | None = None,
    *,
    timeout: float | None = None,
) -> str:
    """The model's answer, perhaps cut off but never blank. `timeout` covers every request."""
    transport = Transport(connection, timeout or settings.LLM_TIMEOUT)
    try:
        answer = _ask(connection, Negotiation(transport, messages, schema))
        if answer.is_blank:
            raise answer.why_blank()
        if schema and not transport.may_repeat and not answer.is_whole:
            # Or the caller would find the flaw, and ask again.
            return reply.whole_part(answer.text)
    except ExtractionError as error:
        if transport.may_repeat:
            raise
        raise ExtractionError(f"{error} {PIPE_ADVICE}", retry=False) from None
    return answer.text


def check(connection: Connection, *, timeout: float | None = None) -> None:
    """Raises ExtractionError unless the endpoint answers. What it once refused is tried again."""
    if not _checks.acquire(blocking=False):
        raise ExtractionError("Other connections are being tested. Try again in a moment.")
    question = {"role": "user", "content": "Reply with the word OK."}
    seconds = timeout or min(CHECK_SECONDS, settings.LLM_TIMEOUT)
    try:
        remembered.forget(connection)
        complete(connection, [question], timeout=seconds)
    finally:
        _checks.release()


def _ask(connection: Connection, negotiation: Negotiation) -> Answer:
    known = remembered.options_for(connection)
    answer, options = negotiation.ask(known)
    if options != known:
        remembered.keep(connection, options)
    can_have_more = options.cap_name and not options.is_roomy and negotiation.transport.may_repeat
    if answer.ran_out and not answer.is_whole and can_have_more:
        return _ask_with_more_room(connection, negotiation, options, answer)
    return answer


def _ask_with_more_room(
    connection: Connection, negotiation: Negotiation, options: Options, cut_off: Answer
) -> Answer:
    roomy = options.but(cap=ROOMY_TOKENS)
    # With fewer characters than tokens, the rest went on thinking, which some servers don't show.
    # Such a model needs room each time. Any other keeps the low cap, which ends a loop early.
    is_thinker = len(cut_off.without_thinking) < MAX_TOKENS
    if is_thinker:
        remembered.keep(connection, roomy)
    try:
        answer, accepted = negotiation.ask(roomy)
    except ExtractionError:
        if cut_off.is_blank:
            raise
        return cut_off
    if is_thinker and accepted != roomy:
        remembered.keep(connection, accepted)
    if answer.is_blank and not cut_off.is_blank:
        return cut_off
    return answer
