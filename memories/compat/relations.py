from datetime import datetime

from django.db.models import Q

from memories.models import Memory
from memories.store import conflicts, questions


def flag_conflict(first: Memory, second: Memory) -> None:
    conflicts.flag(first, second)


def ask_owner(memory: Memory) -> None:
    questions.ask_owner([memory])


def last_said(memory: Memory) -> datetime:
    return Memory.objects.values_list("last_said_at", flat=True).get(pk=memory.pk)


def between(first: Memory, second: Memory) -> Q:
    return Q(origin=first, target=second) | Q(origin=second, target=first)
