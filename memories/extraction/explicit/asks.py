"""The sorts of request that a message can make outright."""

from dataclasses import dataclass
from enum import Enum, auto


class Kind(Enum):
    REMEMBER = auto()
    FORGET = auto()
    TAKE_BACK = auto()  # Forget what their previous message left.
    WITHHOLD = auto()  # Keep nothing of this message.
    NEVER = auto()
    ASIDE = auto()  # It only sounds like a request, and is about the answer.


class Form(Enum):
    """How a request names what it is about."""

    STATEMENT = auto()  # "that I am vegan"
    THING = auto()  # "my walnut allergy"
    SUBJECT = auto()  # "everything about tennis"


@dataclass(frozen=True)
class Ask:
    """One thing that a message asks of us."""

    kind: Kind
    statement: str  # Blank if it only points, as "remember this" does.
    quote: str
    form: Form = Form.STATEMENT
    sure: bool = True  # Otherwise it leads to a question at most.
    vague: bool = False  # It may not be about a memory, so a mere likeness counts for nothing.
    task: str = ""  # What they want next, for which they may only be setting a memory aside.
    is_partial: bool = False  # It withholds what it names, not whatever else they ask us to keep.

    @property
    def remember(self) -> bool:
        return self.kind == Kind.REMEMBER
