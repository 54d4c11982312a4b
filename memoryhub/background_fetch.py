"""Fetches the model for recall while `serve` runs, and tries again if the hub can't be reached."""

import logging
import time
from contextlib import suppress

import psutil

from memories.language.loading import models_are_fetched
from memoryhub.supervisor import Supervisor

logger = logging.getLogger(__name__)

NAME = "fetch"
LOW_PRIORITY = 10
FIRST_PAUSE_SECONDS = 600
LONGEST_PAUSE_SECONDS = 24 * 3600


class BackgroundFetch:
    def __init__(self, supervisor: Supervisor) -> None:
        self.supervisor = supervisor
        self.due_at = time.monotonic()
        self.pause = FIRST_PAUSE_SECONDS

    def tend(self) -> None:
        if NAME in self.supervisor.children:
            if self.supervisor.collect(NAME):
                self._put_off()
        elif time.monotonic() >= self.due_at and not models_are_fetched():
            # In a process of its own, which gives PyTorch's memory back when it ends.
            self.supervisor.start(NAME, "memoryhub", "fetchmodels", may_end=True)
            with suppress(psutil.Error):
                self.supervisor.children[NAME].nice(LOW_PRIORITY)
            self.due_at = time.monotonic() + self.pause

    def _put_off(self) -> None:
        logger.warning(
            "The model for recall could not be fetched, so recall goes on with the other "
            "embedder. The next try is in %d minutes.",
            self.pause // 60,
        )
        self.due_at = time.monotonic() + self.pause
        self.pause = min(self.pause * 4, LONGEST_PAUSE_SECONDS)
