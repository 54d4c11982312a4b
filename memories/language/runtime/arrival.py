"""Takes up a model that another process fetches, with no restart and no request kept waiting."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


class Arrival:
    def __init__(self, marker: Path, load: Callable[[], object]) -> None:
        """The file `marker` appears once all that `load` reads is on disk."""
        self.marker = marker
        self.is_here = marker.exists()
        self._load = load
        self._loader = threading.Thread(target=self._take_up, daemon=True)
        self._starting = threading.Lock()
        # A child would inherit the loader's locks, but not the thread that frees them.
        os.register_at_fork(before=self._wait_for_loader)

    def check(self) -> bool:
        if not self.is_here and self.marker.exists():
            with self._starting:
                if self._loader.ident is None:
                    self._loader.start()
        return self.is_here

    def wait(self) -> None:
        """For a model that is on disk already."""
        self.check()
        self._wait_for_loader()

    @contextmanager
    def prepared(self) -> Iterator[None]:
        """Fetches the model, for this process alone until the block has ended."""
        self._take_up()
        yield
        self.marker.touch()

    def _take_up(self) -> None:
        self._load()
        self.is_here = True

    def _wait_for_loader(self) -> None:
        if self._loader.is_alive() and self._loader is not threading.current_thread():
            self._loader.join()
