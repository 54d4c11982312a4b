"""The gate's first step: a candidate as an unsaved memory, with no more than its sender may set."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.utils import timezone

from memories.errors import RefusedError
from memories.models import Channel, Memory, Namespace, Source, Status
from memories.store import instructions, wording
from memories.store.candidate import Candidate
from policies.models import INSTRUCTION, Layer

if TYPE_CHECKING:
    from memoryhub.accounts.models import User

PLAIN_KIND = {Layer.PERSONAL.value: "fact", Layer.PUBLIC.value: "claim", Layer.TEAM.value: "fact"}


@dataclass
class Drafter:
    namespace: Namespace
    person: "User | None"
    channel: Channel
    source: Source | None
    unvetted: bool  # The person may only suggest.

    def draft(self, candidate: Candidate) -> Memory:
        layer = self.namespace.layer
        if candidate.status == Status.DRAFT:
            layer = Layer.PUBLIC
        now = timezone.now()
        at = candidate.at or now
        memory = Memory(
            namespace=self.namespace,
            content=wording.clean_content(candidate.content),
            title=wording.clean_title(candidate.title),
            section=candidate.section,
            document=candidate.document,
            kind=wording.clean_kind(candidate.kind) or PLAIN_KIND[layer],
            tags=wording.clean_tags(candidate.tags),
            status=self._first_status(candidate),
            pinned=candidate.pinned and not self.unvetted,
            scope=candidate.scope,
            local_only=candidate.local_only,
            expires_at=candidate.expires_at,
            at=at,
            last_said_at=min(candidate.last_said_at or at, now),
            utc_offset=candidate.utc_offset,
            hand_edited=self.channel == Channel.PAGE,
            suggested_from=candidate.suggested_from,
            stays_ordinary=candidate.relayed or self.channel == Channel.AGENT,
        )
        if memory.kind == INSTRUCTION:
            self._check_instruction(candidate, memory)
        if self.namespace.is_personal:
            memory.in_profile = candidate.in_profile
        else:
            memory.author = self.person
        return memory

    def _check_instruction(self, candidate: Candidate, memory: Memory) -> None:
        if not self.namespace.is_personal or memory.status == Status.DRAFT:
            raise RefusedError(instructions.NEVER_SHARED)
        is_the_owner = self.person == self.namespace.owner
        if not (is_the_owner and instructions.is_their_own(candidate, self.channel, self.source)):
            memory.kind = instructions.ordinary_kind(self.namespace)
            memory.stays_ordinary = True

    def _first_status(self, candidate: Candidate) -> Status:
        if self.unvetted:
            return Status.PENDING
        return candidate.status
