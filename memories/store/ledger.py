"""The gate's records of a batch, which wait so that each table is written once."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from uuid import UUID

from memories.models import Channel, Decision, Evidence, Link, Memory, Namespace, Source
from memories.store import arrivals, changes, history, wording
from memories.store.candidate import Result

if TYPE_CHECKING:
    from memoryhub.accounts.models import User


@dataclass
class Ledger:
    namespace: Namespace
    actor: "User | None"
    channel: Channel
    source: Source | None
    created: list[Memory] = field(default_factory=list)
    evidence: list[Evidence] = field(default_factory=list)
    # The first source of each new memory that touched no other.
    additions: list[Evidence] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)

    @property
    def job_id(self) -> UUID | None:
        """Of the import that brought the batch."""
        if not self.source:
            return None
        return self.source.imported_by_id

    def add_memory(self, memory: Memory, quote: str) -> None:
        self.created.append(memory)
        self.add_evidence(memory, memory, quote)

    def add_evidence(self, memory: Memory, draft: Memory, quote: str) -> None:
        evidence = Evidence(memory=memory, source=self.source, channel=self.channel, at=draft.at)
        self.evidence.append(evidence)
        # Others read a shared memory's sources, and a quote is more than its author chose to show.
        if not self.namespace.is_personal:
            return
        evidence.quote = wording.clean_text(quote)
        if draft.fingerprint != memory.fingerprint:
            # The model that found the two alike can be wrong, so the other words are kept.
            evidence.quote = evidence.quote or draft.content
        if draft is not memory:
            evidence.fingerprint = draft.fingerprint

    def list_latest_as_added(self) -> None:
        """In Recent changes."""
        self.additions.append(self.evidence[-1])

    def log(self, result: Result, **details: Any) -> Result:
        fields = {"outcome": result.outcome, "reason": result.reason, "memory": result.memory}
        fields.update(details)
        self.decisions.append(Decision(namespace=self.namespace, source=self.source, **fields))
        return result

    @contextmanager
    def as_one_change(self, draft: Memory, at_stake: list[UUID], quote: str) -> Iterator[None]:
        """Watching takes a dozen queries, so what touches no other memory is left to `flush`."""
        if not at_stake:
            yield
            return
        self.flush()
        cause = changes.Cause(self.channel, self.source, quote)
        with changes.recording(self.namespace, [draft.pk, *at_stake], cause):
            yield
            self.flush()

    def flush(self) -> None:
        history.record(self.created, "created", self.actor)
        if self.job_id:
            arrivals.record(self.job_id, [memory.pk for memory in self.created], made=True)
        Evidence.objects.bulk_create(self.evidence)
        Link.objects.bulk_create(self.links)
        Decision.objects.bulk_create(self.decisions)
        cause = changes.Cause(self.channel, self.source)
        changes.record_additions(self.additions, cause)
        for rows in (self.created, self.evidence, self.additions, self.links, self.decisions):
            rows.clear()
