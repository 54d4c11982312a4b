"""How long a web request waits for the embeddings endpoint: a search briefly, a write longer."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from django.conf import settings

from memories.errors import OutageError
from memories.outside.lines import Line, NoAnswerError

Result = TypeVar("Result")

WRITE_SECONDS = 5
SECONDS_A_TEXT = 0.1

# Apart, since an endpoint that is too slow for a chat may still be quick enough for a write.
SEARCHES = Line(seats=4, usual_seconds=0.3)
WRITES = Line(seats=4, usual_seconds=1)

_is_brief = ContextVar("is_brief", default=False)


@contextmanager
def briefly() -> Iterator[None]:
    """For what can do without vectors, as a search can."""
    token = _is_brief.set(True)
    try:
        yield
    finally:
        _is_brief.reset(token)


def wait_for(work: Callable[[], Result], texts: int = 1) -> Result:
    """`work` embeds so many texts. If the request gives up, it goes on by itself."""
    line = SEARCHES
    seconds = settings.EMBEDDER_TIMEOUT
    if not _is_brief.get():
        line = WRITES
        seconds = max(seconds, WRITE_SECONDS + texts * SECONDS_A_TEXT)
    try:
        return line.call(work, seconds)
    except NoAnswerError:
        raise OutageError(
            "The embeddings endpoint does not answer in time. Try again shortly."
        ) from None
