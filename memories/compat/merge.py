from typing import TYPE_CHECKING

from memories.models import Memory
from memories.store import returning

if TYPE_CHECKING:
    from memoryhub.accounts.models import User


def release(part: Memory, actor: "User | None") -> Memory:
    returning.release([part], actor)
    return part
