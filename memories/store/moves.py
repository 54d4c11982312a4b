"""The table of moves: every way in which a memory's status may change."""

from collections.abc import Sequence
from dataclasses import dataclass

from memories.models import ACCEPTED, LIVE, WAITING, Status


@dataclass(frozen=True)
class Move:
    action: str  # Its name in the memory's history.
    origins: Sequence[Status]
    targets: Sequence[Status]  # The first, unless the caller names another.


PAST = (Status.REPLACED, Status.EXPIRED, Status.REJECTED)
GONE = (*PAST, Status.MERGED, Status.TRASHED)

KEEP = Move("kept", [Status.PENDING], [Status.ACTIVE])
CONFIRM = Move("confirmed", WAITING, [Status.ACTIVE])
UNCONFIRM = Move("import undone", [Status.ACTIVE], WAITING)
APPROVE = Move("approved", [Status.PENDING], [Status.ACTIVE])
REJECT = Move("rejected", [Status.PENDING], [Status.REJECTED])
REOPEN = Move("put back in the queue", [Status.ACTIVE, Status.REJECTED], [Status.PENDING])
FOLD_IN = Move("merged", [Status.PENDING], [Status.REJECTED])
PAUSE = Move("paused", [Status.ACTIVE], [Status.PAUSED])
RESUME = Move("resumed", [Status.PAUSED], [Status.ACTIVE])
EXPIRE = Move("expired", ACCEPTED, [Status.EXPIRED])
REPLACE = Move("replaced", LIVE, [Status.REPLACED])
# Its owner has kept an older one instead, so it never held.
TURN_DOWN = Move("turned down", LIVE, [Status.REPLACED])
MERGE = Move("merged", LIVE, [Status.MERGED])
TRASH = Move("trashed", [*LIVE, *PAST], [Status.TRASHED])
DROP = Move("left its document", LIVE, [Status.TRASHED])
TAKE_UP = Move("taken from its file", [*LIVE, *PAST, Status.TRASHED], [Status.ACTIVE])
UNTRASH = Move("restored", [Status.TRASHED], [*LIVE, *PAST])
REVIVE = Move("restored", PAST, LIVE)
UNMERGE = Move("unmerged", [*LIVE, *PAST], [Status.TRASHED])
RELEASE = Move("unmerged", [Status.MERGED], [*LIVE, *PAST, Status.TRASHED])
# Back to whatever it was before one of Recent changes. What that change made goes to the trash.
UNDO = Move("undone", [*LIVE, *GONE], [*LIVE, *PAST, Status.TRASHED])
