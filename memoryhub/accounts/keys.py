"""A person's own keys."""

from memories.access import Caller
from memories.errors import ForbiddenError, NotFoundError, RefusedError
from memoryhub.accounts.models import Key, KeyQuerySet, User

MOST = 100
ALREADY_MADE = (
    "That key has already been made, and can’t be shown again. "
    "If you did not copy it, revoke it and make another."
)


def of(caller: Caller) -> KeyQuerySet:
    return Key.objects.usable().filter(user=_holder(caller)).order_by("-created_at")


def issue(caller: Caller, name: str = "") -> str:
    if of(caller).count() >= MOST:
        raise RefusedError(f"You can have up to {MOST} keys. Revoke one first.")
    return Key.objects.issue(_holder(caller), name)


def revoke(caller: Caller, key_id: int) -> None:
    if not of(caller).filter(pk=key_id).revoke():
        raise NotFoundError("There is no such key.")


def _holder(caller: Caller) -> User:
    # A personal key has rights that a service lacks, and would outlive the service's own.
    if caller.service or not caller.person:
        raise ForbiddenError("A service key can't manage personal keys.")
    return caller.person
