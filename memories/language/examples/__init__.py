"""Example sentences, from which the embedder learns what it was not trained for."""

from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from django.conf import settings

from memories.language import disk_cache, embedder, speaker
from memories.language.runtime import patience
from memories.language.vectors import Vector
from memories.language.word_lists import lines_of


def read(name: str) -> dict[str, list[str]]:
    """The lines under each [heading]."""
    groups: dict[str, list[str]] = {}
    for line in lines_of(Path(__file__).with_name(f"{name}.txt")):
        if line.startswith("["):
            group: list[str] = []
            groups[line.strip("[]")] = group
        else:
            group.append(line)
    return groups


def marked(name: str, mark: str) -> dict[str, list[str]]:
    """Under each heading, the rest of the lines that open with the mark."""
    return {
        heading: [line.removeprefix(mark) for line in lines if line.startswith(mark)]
        for heading, lines in read(name).items()
    }


def embedded(
    groups: Sequence[Sequence[str]], embed: Callable[[Sequence[str]], Vector], embedder_id: str = ""
) -> list[Vector]:
    """Each group's vectors. They take seconds to make, so they are kept on disk."""
    lines = list(chain.from_iterable(groups))
    digest = disk_cache.digest("\n".join(map(speaker.as_i, lines)))
    path = settings.CACHE_DIR / "examples" / f"{embedder_id or embedder.current_id()}-{digest}.npy"

    def save() -> None:
        disk_cache.made(path, lambda draft: np.save(draft, embed(lines)))

    if settings.EMBEDDER_URL and not path.exists():
        patience.wait_for(save)  # With the lock, whose holder may be waiting for the endpoint.
    else:
        save()
    ends = np.cumsum([len(group) for group in groups[:-1]])
    return np.split(np.load(path), ends)
