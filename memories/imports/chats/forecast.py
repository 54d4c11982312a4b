"""What reading an import's waiting chats will come to. It reads none of their text."""

from collections import Counter
from dataclasses import asdict, dataclass
from datetime import date, datetime
from functools import cached_property
from typing import Any

from django.db import connection

from memories.extraction import outlook
from memories.extraction.outlook import Outlook
from memories.imports.chats import stand_in
from memories.imports.chats.days import Days
from memories.models import Import

# Each costs a few queries, and a file may name any number. The rest count as the last of these.
MOST_MODELS = 25

# `is_known` says in SQL what `mining` does with each turn.
TALLY = """
WITH turn AS (
    SELECT chat.id AS chat, said.at, coalesce(said.model, '') AS model,
        coalesce(said.at BETWEEN %(start)s AND %(end)s, %(all)s) AS is_chosen,
        source.id IS NOT NULL
            OR (tombstone.id IS NOT NULL AND coalesce(said.at <= tombstone.at, true)) AS is_known
    FROM memories_importrow chat
    CROSS JOIN unnest(chat.turn_ids, chat.turn_times, chat.turn_models) said (id, at, model)
    LEFT JOIN memories_source source
        ON source.namespace_id = %(namespace)s AND source.external_id = said.id
    LEFT JOIN memories_forgottenchat tombstone
        ON tombstone.namespace_id = %(namespace)s AND tombstone.chat_id = chat.key
    WHERE chat.job_id = %(job)s AND chat.outcome = ''
)
SELECT model,
    count(*) FILTER (WHERE is_chosen AND NOT is_known),
    count(DISTINCT chat) FILTER (WHERE is_chosen),
    count(*) FILTER (WHERE is_chosen),
    count(*) FILTER (WHERE NOT is_chosen),
    count(*) FILTER (WHERE at IS NULL),
    min(at) FILTER (WHERE is_chosen),
    max(at) FILTER (WHERE is_chosen)
FROM turn
GROUP BY ROLLUP (model)
ORDER BY model IS NOT NULL, 2 DESC, model
"""


@dataclass(frozen=True, kw_only=True)
class Share(Outlook):
    """The messages that one LLM, or none, will read."""

    messages: int


@dataclass(frozen=True)
class Forecast:
    job: Import
    unread_by_model: list[tuple[str, int]]  # The commonest first.
    to_read: int
    chats: int
    messages: int  # The person's own, within the days.
    outside: int
    undated: int
    first_at: datetime | None
    last_at: datetime | None
    days: Days

    @property
    def read_before(self) -> int:
        return self.messages - self.to_read

    @property
    def first_day(self) -> date | None:
        return self.first_at and self.first_at.astimezone(self.days.clock).date()

    @property
    def last_day(self) -> date | None:
        return self.last_at and self.last_at.astimezone(self.days.clock).date()

    @cached_property
    def memories(self) -> int:
        return self.job.rows.filter(outcome="", is_chat=False).count()

    @cached_property
    def llms(self) -> list[Share]:
        counts: Counter[Outlook] = Counter()
        for number, (model, messages) in enumerate(self.unread_by_model):
            if number < MOST_MODELS:
                reader = outlook.for_chat(self.job.namespace, model or stand_in.model_for(self.job))
            counts[reader] += messages
        return [Share(**asdict(one), messages=count) for one, count in counts.most_common()]

    @property
    def seconds(self) -> int:
        return round(sum(share.messages * share.pace for share in self.llms))


def of(job: Import, days: Days) -> Forecast:
    bounds: dict[str, Any] = {"start": days.start, "end": days.end, "all": days.are_all}
    with connection.cursor() as cursor:
        cursor.execute(TALLY, {"job": job.pk, "namespace": job.namespace_id, **bounds})
        (_, *totals), *by_model = cursor.fetchall()
    unread = [(model, count) for model, count, *_ in by_model if count]
    to_read, chats, messages, outside, undated, first, last = totals
    return Forecast(job, unread, to_read, chats, messages, outside, undated, first, last, days)
