"""What a panel is made of. Every string in it is plain text."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Field:
    label: str
    value: str
    max_chars: int


@dataclass
class Option:
    value: str
    label: str


@dataclass
class Choice:
    label: str
    options: list[Option]


@dataclass
class Action:
    """A button."""

    label: str
    act: dict[str, Any]  # It comes back as it is, with the field's `text` and the `choice`.
    confirm: str = ""
    field: Field | None = None
    choice: Choice | None = None


@dataclass
class Line:
    key: str  # The same each time that the panel is drawn.
    text: str
    label: str = ""
    note: str = ""
    before: list[str] = field(default_factory=list)
    actions: list[Action] = field(default_factory=list)


@dataclass
class Section:
    title: str
    lines: list[Line] = field(default_factory=list)
    note: str = ""


@dataclass
class Panel:
    sections: list[Section]
    reading: bool  # The message has yet to be read, so there is more to come.
    done: str = ""
    error: str = ""
