"""The stretches of time that a message asks about."""

from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class Period:
    first: date
    last: date


def asked_about(text: str, today: date) -> list[Period]:
    if "today" in text.lower():
        return [Period(today, today)]
    return []
