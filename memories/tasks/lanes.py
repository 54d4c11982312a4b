"""Shares out the worker's threads, so that no kind of work and no person can take them all.

A broker hands out messages in the order sent. So no work waits there, or for a thread of the pool:
it waits in the line of its own lane.
"""

import threading
from collections.abc import Callable

closing = threading.Event()


class Lane:
    def __init__(self, width: int, step: Callable[[int], bool]) -> None:
        """`step` does a little of a namespace's work, and tells whether to come back to it."""
        self.width = width
        self._step = step
        self._line: dict[int, None] = {}  # A set that keeps its order.
        # Those that a thread is on, and whether a message has come for them meanwhile.
        self._called_again: dict[int, bool] = {}
        self._threads = 0
        self._changing = threading.Lock()

    def serve(self, namespace_id: int) -> None:
        """Puts it in line. Unless the lane is full, this thread then works until none is left."""
        with self._changing:
            if namespace_id in self._called_again:
                self._called_again[namespace_id] = True
                return
            self._line[namespace_id] = None
            if self._threads >= self.width:
                return
            self._threads += 1
        while (served := self._next_or_leave()) is not None:
            try:
                has_more = self._step(served)
            except BaseException:
                with self._changing:
                    del self._called_again[served]
                    self._threads -= 1  # The sweep sends another.
                raise
            with self._changing:
                if self._called_again.pop(served) or has_more:
                    self._line[served] = None

    def _next_or_leave(self) -> int | None:
        """As one act, or a newcomer could be left in line to a thread that is on its way out."""
        with self._changing:
            if closing.is_set() or not self._line:
                self._threads -= 1
                return None
            first = next(iter(self._line))
            del self._line[first]
            self._called_again[first] = False
            return first
