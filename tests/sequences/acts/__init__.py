"""Each act sends what a person would, and tells the model what they meant by it."""

from tests.sequences.acts import (
    adding,
    chatting,
    curating,
    erasing,
    importing,
    merging,
    reviewing,
    sharing,
    teams,
    undoing,
)
from tests.sequences.acts.base import ACTS

__all__ = [
    "ACTS",
    "adding",
    "chatting",
    "curating",
    "erasing",
    "importing",
    "merging",
    "reviewing",
    "sharing",
    "teams",
    "undoing",
]
