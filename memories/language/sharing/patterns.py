"""Regular expressions that take seconds to compile, and so are kept on disk."""

import pickle
from collections.abc import Collection
from pathlib import Path
from typing import Any

import regex
from django.conf import settings

from memories.language import disk_cache

_by_source: dict[str, regex.Pattern[str]] = {}


def compiled(source: str) -> regex.Pattern[str]:
    if source not in _by_source:
        _by_source[source] = regex.compile(source)
    return _by_source[source]


def preload(sources: Collection[str]) -> None:
    """Makes `compiled` quick for these."""

    def save(draft: Path) -> None:
        draft.write_bytes(pickle.dumps([compiled(source) for source in sources]))

    name = disk_cache.digest(repr([regex.__version__, *sorted(sources)]))
    with disk_cache.made(settings.CACHE_DIR / "patterns" / name, save).open("rb") as file:
        _by_source.update({pattern.pattern: pattern for pattern in _Unpickler(file).load()})


class _Unpickler(pickle.Unpickler):
    """Builds patterns, and runs nothing else that a file may name."""

    def find_class(self, module: str, name: str) -> Any:
        if module.partition(".")[0] != "regex" or name != "compile":
            raise pickle.UnpicklingError("The file holds something other than patterns.")
        return super().find_class(module, name)
