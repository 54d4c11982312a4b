"""An embeddings endpoint that stops answering."""

import threading
from contextlib import contextmanager
from functools import partial
from unittest import mock

from django.test import override_settings

from memories.language.runtime import patience
from memories.outside.lines import Line
from tests.support.llm import Raw, Trickle


def hanging(released, request):
    released.wait()
    return Raw(503)


def trickling(released, request):
    def chunks():
        yield b"HTTP/1.0 200 OK\r\n\r\n"
        while not released.wait(0.01):
            yield b" "

    return Trickle(chunks())


def refusing(released, request):
    return Raw(503)


@contextmanager
def outage(server, fault=hanging):
    """Requests give up at once, so that no test waits."""
    released = threading.Event()
    impatient = mock.patch.multiple(
        patience, SEARCHES=Line(1, 0), WRITES=Line(1, 0), WRITE_SECONDS=0, SECONDS_A_TEXT=0
    )
    with (
        impatient,
        override_settings(EMBEDDER_TIMEOUT=0),
        mock.patch.object(server, "default", partial(fault, released)),
    ):
        try:
            yield
        finally:
            released.set()
