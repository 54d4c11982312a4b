"""What the preview of an import shows of its documents."""

from dataclasses import dataclass
from typing import Any

from memories.access import Caller
from memories.imports.documents import planning
from memories.imports.documents.planning import Fate, Plan, Step
from memories.imports.report import Report
from memories.pages import differences

SHOWN = 50  # Of one document's changes.
SHOWN_IN_ALL = 1000
OPENED = 5  # With more documents than this, each starts folded.


@dataclass(frozen=True)
class Line:
    plan: Plan
    step: Step

    @property
    def pieces(self) -> differences.Pieces:
        """From the passage as it is to the passage as the file has it."""
        old = getattr(self.step.memory, "content", "")
        new = getattr(self.step.passage, "content", "")
        if self.step.fate == Fate.NEW:
            return [("span", new)]
        return list(differences.pieces(old, new))


def describe(caller: Caller, report: Report) -> dict[str, Any]:
    """As things stand now. The report's counts are brought up to date, but not saved."""
    plans = [planning.plan(caller, report.job, file) for file in report.documents]
    changing, by_hand = [], []
    room = SHOWN_IN_ALL
    for plan in plans:
        plan.note()
        lines = [Line(plan, step) for step in plan.steps if step.fate != Fate.UNCHANGED]
        by_hand += [line for line in lines if line.step.by_hand]
        others = [line for line in lines if not line.step.by_hand]
        if others:
            shown = others[: min(SHOWN, room)]
            room -= len(shown)
            changing.append({"plan": plan, "lines": shown, "more": len(others) - len(shown)})
    return {
        "changing": changing,
        "unfolded": len(changing) <= OPENED,
        "by_hand": by_hand,
        "stale": [plan.file for plan in plans if plan.is_stale],
    }
