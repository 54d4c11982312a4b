"""What the readers make of a file."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ValidationError

from memories.errors import RefusedError

DATE_ORDERS = ("day-first", "month-first")


@dataclass(frozen=True)
class Hints:
    """The person's answers to what a file may leave open."""

    date_order: str = ""
    user_id: str = ""


@dataclass(frozen=True)
class Entry:
    """One place in a file, with what it holds or why it is left out."""

    place: str
    value: BaseModel | None = None
    problem: str = ""

    @classmethod
    def of(cls, place: str, build: Callable[..., BaseModel], *arguments: Any) -> "Entry":
        try:
            return cls(place, build(*arguments))
        except RefusedError as error:
            return cls(place, problem=str(error))
        except ValidationError as error:
            # Never the error's own text, which quotes the value.
            first = error.errors()[0]
            field = ".".join(str(part) for part in first["loc"]) or "It"
            return cls(place, problem=f"{field} can't be read: {first['msg']}.")


class Owners:
    """Keeps a file that holds several people's memories from becoming one person's."""

    def __init__(self, user_ids: Iterable[Any], wanted: str) -> None:
        self.wanted = wanted
        require_one_owner(user_ids, wanted)

    def check(self, user_id: Any) -> None:
        require_owner(user_id, self.wanted)


def require_one_owner(user_ids: Iterable[Any], wanted: str) -> None:
    """Of a whole file. If it has several, one of them must be `wanted`."""
    given = [user_id for user_id in user_ids if user_id not in (None, "")]
    found = sorted({str(user_id).strip() for user_id in given})
    listed = ", ".join(repr(user_id[:60]) for user_id in found[:5]) or "none"
    if wanted and wanted not in found:
        raise RefusedError(f"Nothing in this file has that user_id. It has: {listed}.")
    if not wanted and len(found) > 1:
        raise RefusedError(
            f"This file holds the data of {len(found)} people. Say which user_id to take: {listed}."
        )


def require_owner(user_id: Any, wanted: str) -> None:
    """Of one row or chat."""
    if wanted and str(user_id).strip() != wanted:
        raise RefusedError("It has another user_id.")
