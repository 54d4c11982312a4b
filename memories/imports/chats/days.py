"""The days whose chats a person wants read."""

from dataclasses import dataclass
from datetime import date, datetime, time
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from django.conf import settings

from memories.errors import RefusedError
from memories.models import Import


@dataclass(frozen=True)
class Days:
    """Whole days on the person's clock, with both ends."""

    since: date | None = None
    until: date | None = None
    time_zone: str = ""  # Blank for the site's.

    def __post_init__(self) -> None:
        if self.since and self.until and self.since > self.until:
            raise RefusedError("The first day is after the last.")
        try:
            ZoneInfo(self.time_zone or settings.TIME_ZONE)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise RefusedError("The time zone is unknown. Name one such as Europe/Oslo.") from None

    @classmethod
    def of(cls, job: Import) -> "Days":
        return cls(job.since, job.until, job.time_zone)

    @property
    def clock(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone or settings.TIME_ZONE)

    @property
    def are_all(self) -> bool:
        return not (self.since or self.until)

    @property
    def start(self) -> datetime:
        return datetime.combine(self.since or date.min, time.min, self.clock)

    @property
    def end(self) -> datetime:
        return datetime.combine(self.until or date.max, time.max, self.clock)

    def hold(self, moment: datetime | None) -> bool:
        """What has no date is in no range."""
        if moment is None:
            return self.are_all
        return self.start <= moment <= self.end


ALL_DAYS = Days()
