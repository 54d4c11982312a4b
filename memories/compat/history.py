from typing import TYPE_CHECKING, Any

from memories.models import Memory, Status
from memories.store import history, lifecycle, moves

if TYPE_CHECKING:
    from memoryhub.accounts.models import User


def save(memory: Memory, action: str, actor: "User | None", **changes: Any) -> Memory:
    """Takes a status too, and allows any move."""
    status = changes.pop("status", memory.status)
    if status == memory.status:
        return history.save(memory, action, actor, **changes)
    indexed = {name: changes.pop(name) for name in changes.keys() & {*history.INDEXED, "scope"}}
    history.save(memory, action, actor, **indexed)
    any_move = moves.Move(action, list(Status), list(Status))
    lifecycle.move([memory], any_move, actor, to=status, **changes)
    return memory
