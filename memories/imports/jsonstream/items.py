"""Gives a JSON file's items one at a time: those of a list, of a wrapped list, or of JSON Lines."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from sys import getsizeof
from typing import Any

from memories import limits
from memories.errors import RefusedError, TooLargeError
from memories.imports.jsonstream import events
from memories.imports.jsonstream.events import Event, Opener

LISTS = ("results", "memories", "items", "data", "chats", "conversations")
SAMPLE_ITEMS = 20
SAMPLE_BYTES = 4 * limits.MIB
VALUE_BYTES = 100  # About what a value takes in memory, with its key but without its text.
ENDS = ("end_map", "end_array")

# By a key's name: what to keep of each member of the list or object under it. A flat tuple or dict.
Slimmers = Mapping[str, Callable[[Any], Any]]


class ItemTooLargeError(TooLargeError):
    def __init__(self) -> None:
        most = limits.IMPORT_ITEM_BYTES // limits.MIB
        super().__init__(f"It is too large: one chat or memory is read up to {most} MiB.")


def read(
    open_file: Opener, lists: Collection[str] = LISTS, around: dict[str, Any] | None = None
) -> Iterator[Any]:
    """An object that has none of the `lists` is an item itself.

    Of one that has, the other fields go into `around`, which is complete after the last item.
    """
    for item in slimmed(open_file, {}, lists, around):
        if isinstance(item, ItemTooLargeError):
            raise item
        yield item


def slimmed(
    open_file: Opener,
    slimmers: Slimmers,
    lists: Collection[str] = LISTS,
    around: dict[str, Any] | None = None,
) -> Iterator[Any]:
    """As `read`, but an item that is too large even so comes as an `ItemTooLargeError`."""
    return Builder(events.of(open_file), slimmers).items(lists, around)


def of_first_list(open_file: Opener, slimmers: Slimmers) -> Iterator[Any]:
    """As `slimmed`, for a list that something other than JSON follows."""
    return Builder(islice(events.of(open_file), 1, None), slimmers).members()


def sample(open_file: Opener) -> tuple[list[Any], dict[str, Any]]:
    """The first items and the fields around them, to tell a shape by. The last may be cut short."""
    found: list[Any] = []
    around: dict[str, Any] = {}
    builder = Builder(_first(events.of(open_file)), {})
    with suppress(RefusedError):  # Whoever reads the file will say what is wrong with it.
        for item in islice(builder.items(LISTS, around), SAMPLE_ITEMS):
            found.append(item)
    return found, around


def _first(stream: Iterator[Event]) -> Iterator[Event]:
    size = 0
    for kind, value in stream:
        yield kind, value
        size += getsizeof(value) + VALUE_BYTES
        if size > SAMPLE_BYTES:
            return


class Builder:
    def __init__(self, stream: Iterator[Event], slimmers: Slimmers) -> None:
        self.events = stream
        self.slimmers = slimmers
        self.size = 0  # Of the item so far.

    def items(self, lists: Collection[str], around: dict[str, Any] | None) -> Iterator[Any]:
        if around is None:
            around = {}
        for kind, value in self.events:
            if kind == "start_array":
                yield from self.members()
            elif kind == "start_map":
                yield from self._unwrapped(lists, around)
            else:
                yield self._item(kind, value)

    def members(self) -> Iterator[Any]:
        for kind, value in self.events:
            if kind == "end_array":
                return
            yield self._item(kind, value)

    def _item(self, kind: str, value: Any) -> Any:
        self.size = 0
        return self._unless_too_large(self._value(kind, value, depth=1))

    def _unwrapped(self, lists: Collection[str], around: dict[str, Any]) -> Iterator[Any]:
        fields: dict[str, Any] = {}
        wraps = False
        key = ""
        self.size = 0
        for kind, value in self.events:
            if kind == "end_map":
                break
            if kind == "map_key":
                key = value
            elif kind == "start_array" and key in lists and not wraps:
                wraps = True
                around.update(fields)
                fields = around
                yield from self.members()
                self.size = 0
            elif self.size <= limits.IMPORT_ITEM_BYTES:
                fields[key] = self._value(kind, value, depth=1, name=key)
            else:
                self._value(kind, value, depth=1)
        if not wraps:
            yield self._unless_too_large(fields)

    def _unless_too_large(self, item: Any) -> Any:
        if self.size > limits.IMPORT_ITEM_BYTES:
            return ItemTooLargeError()
        return item

    def _value(self, kind: str, value: Any, depth: int, name: str = "") -> Any:
        if kind == "string":
            self.size += VALUE_BYTES + getsizeof(value)
            return value
        self.size += VALUE_BYTES
        if kind in ("start_map", "start_array"):
            return self._container(kind == "start_map", depth + 1, self.slimmers.get(name))
        if isinstance(value, Decimal):
            return float(value)
        return value

    def _container(self, is_map: bool, depth: int, slim: Callable[[Any], Any] | None) -> Any:
        if depth > limits.JSON_DEPTH:
            raise RefusedError(f"This JSON is nested too deeply: over {limits.JSON_DEPTH} levels.")
        fields = {}
        members = []
        key = ""
        for kind, value in self.events:
            if kind == "map_key":
                key = value
                self.size += len(key)
                continue
            if kind in ENDS:
                break
            before = self.size
            member = self._value(kind, value, depth, key)
            if self.size > limits.IMPORT_ITEM_BYTES:
                continue
            if slim:
                member = slim(member)
                self.size = before + _flat_size(member)
            if is_map:
                fields[key] = member
            else:
                members.append(member)
        if is_map:
            return fields
        return members


def _flat_size(value: Any) -> int:
    parts = value
    if isinstance(value, dict):
        parts = value.values()
    elif not isinstance(value, tuple):
        parts = ()
    return VALUE_BYTES + getsizeof(value) + sum(_part_size(part) for part in parts if part)


def _part_size(part: Any) -> int:
    if isinstance(part, tuple):
        return _flat_size(part)
    return getsizeof(part)
