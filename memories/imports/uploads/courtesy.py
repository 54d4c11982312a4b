"""Lets a process go on answering while one of its threads reads a file."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

# A recall gives up the interpreter at each query and each call of a model. Beside a thread that
# computes, it would wait Python's usual 5 ms every time to get it back.
SWITCH_SECONDS = 0.00005
USUAL_SECONDS = sys.getswitchinterval()

_readers: set[int] = set()
_changing = threading.Lock()


@contextmanager
def giving_way() -> Iterator[None]:
    with _changing:
        _readers.add(threading.get_ident())
        sys.setswitchinterval(SWITCH_SECONDS)
    try:
        yield
    finally:
        with _changing:
            _readers.discard(threading.get_ident())
            if not _readers:
                sys.setswitchinterval(USUAL_SECONDS)
