"""Keeps a query or a request from growing with the site."""

from collections.abc import Iterator

IDS_AT_ONCE = 500
TEXTS_AT_ONCE = 50


def batches(items: list[str], size: int) -> Iterator[list[str]]:
    for start in range(0, len(items), size):
        yield items[start : start + size]
