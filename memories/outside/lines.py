"""A web request's calls to another service, within limits of time and of threads.

A client's own time-out starts again with each byte, and doesn't cover looking up a name. So the
call runs in a thread of its own, which the request can walk away from.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from time import monotonic
from typing import Any, TypeVar

from memories import limits
from memories.outside.middleware import IN_A_REQUEST

Result = TypeVar("Result")

# After so many time-outs in a row, requests fail at once, but for one after each pause.
TIMEOUTS = 2
PAUSE_SECONDS = 5
MOST_UNFINISHED = 32  # Calls, with those that were given up on. Each holds a thread and a socket.

# When the network fails, all services hang at once. Two threads are still left for the rest.
_seats_of_all = threading.Semaphore(limits.WEB_THREADS - 2)


class NoAnswerError(Exception):
    pass


class Line:
    """This process's way to one service.

    To wait for longer than `usual_seconds`, a request needs one of the `seats`. So a burst of
    calls to a service that is well is never turned away.
    """

    def __init__(self, seats: int, usual_seconds: float) -> None:
        self.seats = seats
        self.usual_seconds = usual_seconds
        self._seated = 0
        self._unfinished: set[Future[Any]] = set()
        self._timeouts = 0
        self._next_try = 0.0
        self._lock = threading.Lock()

    def call(self, work: Callable[[], Result], seconds: float) -> Result:
        """`work` must not use the database. Outside a web request, it is simply called."""
        if not IN_A_REQUEST.get():
            return work()
        answer: Future[Result] = Future()
        self._admit(answer, seconds)
        threading.Thread(target=self._run, args=(work, answer), daemon=True).start()
        if not _comes(answer, min(self.usual_seconds, seconds)):
            self._wait_on(answer, seconds - self.usual_seconds)
        self._timeouts = 0
        return answer.result()

    def _admit(self, answer: Future[Any], seconds: float) -> None:
        with self._lock:
            if self._seated >= self.seats or len(self._unfinished) >= MOST_UNFINISHED:
                raise NoAnswerError
            if self._timeouts >= TIMEOUTS:
                if monotonic() < self._next_try:
                    raise NoAnswerError
                self._next_try = monotonic() + seconds + PAUSE_SECONDS
            self._unfinished.add(answer)

    def _run(self, work: Callable[[], Result], answer: Future[Result]) -> None:
        try:
            answer.set_result(work())
        except Exception as error:
            answer.set_exception(error)
        finally:
            self._unfinished.discard(answer)

    def _wait_on(self, answer: Future[Any], seconds: float) -> None:
        self._sit_down()
        try:
            has_come = _comes(answer, seconds)
        finally:
            self._stand_up()
        if not has_come:
            with self._lock:
                self._timeouts += 1
                self._next_try = monotonic() + PAUSE_SECONDS
            raise NoAnswerError

    def _sit_down(self) -> None:
        with self._lock:
            if self._seated >= self.seats or not _seats_of_all.acquire(blocking=False):
                raise NoAnswerError
            self._seated += 1

    def _stand_up(self) -> None:
        with self._lock:
            self._seated -= 1
            _seats_of_all.release()


def _comes(answer: Future[Any], seconds: float) -> bool:
    return bool(wait([answer], max(seconds, 0)).done)
