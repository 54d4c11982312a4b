"""What a model is told about a person with every message, and what it is not."""

from dataclasses import dataclass

from django.db.models import Q, QuerySet
from django.utils import timezone

from memories.access import Caller
from memories.models import ACCEPTED, Memory, Namespace, Status
from memories.recall import recollection, standing
from memories.search.finding import Reach
from policies.models import INSTRUCTION

SCOPES_READ = 100


@dataclass(frozen=True)
class About:
    sent: recollection.Recollection  # In a chat with no scope, to a model that is not trusted.
    sometimes: list[Memory]  # Only in their scope, or only to a trusted model.
    left_out: QuerySet[Memory]  # Instructions, and what was put in by hand, that find no room.
    kept_out: QuerySet[Memory]


def of(caller: Caller) -> About:
    namespace = caller.personal
    sent = recollection.recall(caller, "", standing=True)
    sometimes = _sent_sometimes(namespace)
    shown = [memory.pk for memory in (*sent.instructions, *sent.profile, *sometimes)]
    kept_out = namespace.memories.filter(status__in=ACCEPTED, in_profile=False)
    return About(
        sent,
        sometimes,
        left_out=_meant_to_be_sent(namespace).exclude(pk__in=shown).order_by("-last_said_at", "pk"),
        kept_out=kept_out.exclude(kind=INSTRUCTION).order_by("-updated_at", "pk"),
    )


def is_in_profile(memory: Memory) -> bool:
    return memory in profile_beside(memory)


def profile_beside(memory: Memory) -> list[Memory]:
    """The profile wherever this memory may be sent at all."""
    reach = Reach(memory.namespace, scopes=[memory.scope], local_only=memory.local_only)
    return standing.of(reach).profile


def _sent_sometimes(namespace: Namespace) -> list[Memory]:
    if not namespace.recall:
        return []
    active = namespace.memories.filter(status=Status.ACTIVE)
    scopes = active.order_by("scope").values_list("scope", flat=True).distinct()
    found = []
    for scope in scopes[:SCOPES_READ]:
        there = standing.of(Reach(namespace, scopes=[scope]))
        found += there.instructions + there.profile
    return [memory for memory in dict.fromkeys(found) if memory.scope or memory.local_only]


def _meant_to_be_sent(namespace: Namespace) -> QuerySet[Memory]:
    if not namespace.recall:
        return Memory.objects.none()
    wanted = Q(kind=INSTRUCTION)
    if namespace.profile:
        wanted |= Q(in_profile=True, pinned=False)
    active = namespace.memories.filter(wanted, status=Status.ACTIVE)
    return active.exclude(expires_at__lte=timezone.now())
