"""Reads lists of words, from a string or a file."""

from pathlib import Path


def set_of(spaced: str) -> frozenset[str]:
    return frozenset(spaced.split())


def lines_of(path: Path) -> list[str]:
    """Without the blank ones and the comments."""
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]
