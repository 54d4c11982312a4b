"""How far an import has got, and what it left out."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import Count, QuerySet

from memories.models import Evidence, Import, ImportFile, ImportRow, Outcome, Progress
from policies.models import INSTRUCTION

LEFT_OUT = (Outcome.DUPLICATE, Outcome.REJECTED)


@dataclass
class Report:
    job: Import

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(self.job.rows.order_by().values_list("outcome").annotate(Count("pk")))

    @cached_property
    def _turns(self) -> dict[str, int]:
        if not self.is_chats:
            return {}
        return dict(self.job.sources.values_list("status").annotate(Count("pk")))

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
        unread = self._turns.get(Progress.QUEUED, 0) + self._turns.get(Progress.RUNNING, 0)
        return self.total - self.waiting - unread

    @cached_property
    def stored(self) -> int:
        """The memories that it added or, for chats, added or confirmed."""
        if self.is_chats:
            evidence = Evidence.objects.filter(source__imported_by=self.job)
            return evidence.values("memory").distinct().count()
        return self._rows.get(Outcome.STORED, 0) + self._rows.get(Outcome.PENDING, 0)

    @property
    def pending(self) -> int:
        return self._rows.get(Outcome.PENDING, 0)

    @property
    def duplicates(self) -> int:
        return self._rows.get(Outcome.DUPLICATE, 0)

    @property
    def rejected(self) -> int:
        return self._rows.get(Outcome.REJECTED, 0)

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
        return self.upcoming.filter(data__kind=INSTRUCTION)

    @property
    def upcoming(self) -> QuerySet[ImportRow]:
        return self.job.rows.filter(outcome="")
