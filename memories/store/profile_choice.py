"""A person's choice to put a memory in their profile or keep it out, and what inherits it."""

from typing import TYPE_CHECKING

from memories.models import Memory
from memories.store import history

if TYPE_CHECKING:
    from memoryhub.accounts.models import User

ACTIONS = {True: "put in the profile", False: "kept out of the profile", None: "made automatic"}


def stricter(first: Memory, second: Memory) -> bool | None:
    """For a memory that holds the words of both."""
    choices = {first.in_profile, second.in_profile} - {None}
    if not choices:
        return None
    return all(choices)


def pass_on(old: Memory, new: Memory, actor: "User | None") -> None:
    """Whoever kept their town out, or put it in, means the same for the town they move to."""
    if new.in_profile is None:
        history.save(new, ACTIONS[old.in_profile], actor, in_profile=old.in_profile)
