"""How far an import has got, and what it left out."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import Count, QuerySet

from memories.extraction import outlook
from memories.imports.chats import forecast
from memories.imports.chats.days import Days
from memories.imports.chats.forecast import Forecast
from memories.models import WAITING, Evidence, Import, ImportFile, ImportRow, Outcome, Progress
from memories.store import gate
from policies.models import INSTRUCTION

LEFT_OUT = (Outcome.DUPLICATE, Outcome.REJECTED)


@dataclass
class Report:
    job: Import
    days: Days | None = None  # For a preview, in place of those chosen when the file was sent.

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(self.job.rows.order_by().values_list("outcome").annotate(Count("pk")))

    @cached_property
    def _turns(self) -> dict[str, int]:
        if not self.is_chats:
            return {}
        turns = self.job.sources.exclude(chat_id="")  # Which is the source of the file's memories.
        return dict(turns.values_list("status").annotate(Count("pk")))

    @cached_property
    def _to_come(self) -> Forecast:
        if self.days and self.has_forecast:
            return forecast.of(self.job, self.days)
        return forecast.of(self.job, Days.of(self.job))

    @property
    def has_forecast(self) -> bool:
        return self.is_chats and self.job.status == Import.Stage.PREVIEW

    @property
    def forecast(self) -> Forecast | None:
        if self.has_forecast:
            return self._to_come
        return None

    @property
    def is_chats(self) -> bool:
        return self.job.format == Import.Format.CHATS

    @property
    def is_documents(self) -> bool:
        return self.job.format == Import.Format.DOCUMENTS

    @cached_property
    def _files(self) -> list[ImportFile]:
        if not self.is_documents:
            return []
        return list(self.job.files.defer("before"))

    @property
    def documents(self) -> list[ImportFile]:
        return [file for file in self._files if not file.skipped]

    @property
    def skipped(self) -> list[ImportFile]:
        return [file for file in self._files if file.skipped]

    @property
    def passages(self) -> Counter[str]:
        """By what became of them or, until then, by what was foreseen."""
        return sum((Counter(file.counts) for file in self.documents), Counter())

    @property
    def kept(self) -> list[dict[str, Any]]:
        return [{"path": file.path, **kept} for file in self.documents for kept in file.kept]

    @property
    def status(self) -> str:
        """Chats are done once their turns are."""
        if self.job.status == Import.Stage.DONE and self.done < self.total:
            return Import.Stage.RUNNING
        return self.job.status

    @property
    def is_active(self) -> bool:
        return self.status in (Import.Stage.QUEUED, Import.Stage.RUNNING)

    @property
    def waiting(self) -> int:
        return self._rows.get("", 0)

    @property
    def total(self) -> int:
        """Rows or, for chats, turns."""
        if self.is_chats:
            return sum(self._turns.values()) + self.waiting
        return sum(self._rows.values())

    @property
    def done(self) -> int:
        return self.total - self.waiting - self._unread_turns

    @property
    def _unread_turns(self) -> int:
        return self._turns.get(Progress.QUEUED, 0) + self._turns.get(Progress.RUNNING, 0)

    @property
    def messages(self) -> int:
        """The person's own that it reads, with those of the chats that are not yet queued."""
        queued = sum(self._turns.values())
        if self.is_chats and self.waiting:
            return queued + self._to_come.to_read
        return queued

    @property
    def messages_read(self) -> int:
        return sum(self._turns.values()) - self._unread_turns

    @cached_property
    def seconds_left(self) -> int | None:
        """At its own pace or, for chats until it has one, at that of their LLM."""
        if not (self.is_active or self.status == Import.Stage.PAUSED):
            return None
        if self.is_chats:
            return round((self.messages - self.messages_read) * self._pace_of_messages())
        if self.job.pace:
            return round(self.waiting * self.job.pace)
        return None

    def _pace_of_messages(self) -> float:
        if self.job.pace:
            return self.job.pace
        model = self.job.sources.exclude(chat_id="").values_list("model", flat=True).first()
        if model is None and self._to_come.llms:
            return self._to_come.llms[0].pace
        return outlook.for_chat(self.job.namespace, model or "").pace

    @cached_property
    def stored(self) -> int:
        """The memories that it added or, for chats, added or confirmed."""
        if self.is_chats:
            evidence = Evidence.objects.filter(source__imported_by=self.job)
            return evidence.values("memory").distinct().count()
        return self._rows.get(Outcome.STORED, 0) + self._rows.get(Outcome.PENDING, 0)

    @property
    def has_memories_too(self) -> bool:
        """Whether a file of chats brought some of its own."""
        return self.job.rows.filter(is_chat=False, outcome=Outcome.STORED).exists()

    @property
    def pending(self) -> int:
        return self._rows.get(Outcome.PENDING, 0)

    @cached_property
    def still_pending(self) -> int:
        """Of `pending`, those that nobody has decided on yet."""
        return self.job.rows.filter(outcome=Outcome.PENDING, memory__status__in=WAITING).count()

    @property
    def duplicates(self) -> int:
        return self._rows.get(Outcome.DUPLICATE, 0)

    @property
    def rejected(self) -> int:
        return self._rows.get(Outcome.REJECTED, 0)

    @cached_property
    def unpinned(self) -> int:
        """The rows that asked for a pin, and found no room for it."""
        return self.job.rows.filter(reason__endswith=gate.NOT_PINNED).count()

    @property
    def failed_turns(self) -> int:
        return self._turns.get(Progress.FAILED, 0)

    @property
    def left_out(self) -> QuerySet[ImportRow]:
        """What could not be read comes before what was already known."""
        rows = self.job.rows.filter(outcome__in=LEFT_OUT).prefetch_related("file")
        return rows.order_by("-outcome", "pk")

    @property
    def instructions(self) -> QuerySet[ImportRow]:
        """The rows still to come that a model will be told to follow."""
        return self.upcoming.filter(is_chat=False, data__kind=INSTRUCTION)

    @property
    def upcoming(self) -> QuerySet[ImportRow]:
        return self.job.rows.filter(outcome="")
