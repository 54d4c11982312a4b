"""Keeps in the cache folder what is slow to make. Several processes may ask for it at once."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock


def digest(recipe: str) -> str:
    """A short name for something, from all that it depends on. These are stored in rows too."""
    return hashlib.sha256(recipe.encode()).hexdigest()[:16]


def made(path: Path, make: Callable[[Path], object]) -> Path:
    """A file or folder, which `make` writes under another name the first time.

    One that is there takes no lock, so a user who may only read the cache can use it.
    """
    if not path.exists():
        with FileLock(f"{path}.lock"):
            if not path.exists():
                draft = path.with_suffix(f".new{path.suffix}")
                make(draft)
                draft.rename(path)
    return path
