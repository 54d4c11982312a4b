"""The panel's sections on what an answer was given."""

from collections.abc import Sequence

from django.template.defaultfilters import pluralize
from django.utils.dateformat import format as format_date

from memories.curate import briefings, editing
from memories.curate.briefings import Recalled
from memories.models import Briefing
from memories.recall.given import Why
from memoryhub.openwebui.panel.fitting import Fitting, label_of
from memoryhub.openwebui.panel.parts import Line, Section

RECALLED = "Recalled for this answer"
STANDING = {Why.INSTRUCTION: "Your instructions", Why.PROFILE: "Your profile"}
UNRECORDED = (
    "There is no record of what this answer was given. Memory was off or away, others can read "
    f"the chat, or the answer is over {briefings.DAYS} days old."
)


def sections(fitting: Fitting, kept: Sequence[Briefing]) -> list[Section]:
    if not kept:
        return [Section(RECALLED, note=UNRECORDED)]
    record = briefings.read(fitting.caller, kept)
    relevant = Section(RECALLED)
    standing = {
        why: Section(title, note="Sent with every message.") for why, title in STANDING.items()
    }
    for recalled in record.recalled:
        standing.get(recalled.why, relevant).lines.append(_line(fitting, recalled))
    if record.gone:
        memories = f"{record.gone} memor{pluralize(record.gone, 'y,ies')}"
        relevant.note = f"It was given {memories} that you have since forgotten, or can’t see."
    elif not relevant.lines:
        relevant.note = "No memory was called for."
    return [relevant, *(section for section in standing.values() if section.lines)]


def _line(fitting: Fitting, recalled: Recalled) -> Line:
    memory = recalled.memory
    line = Line(f"given:{memory.pk}", memory.content, label_of(memory), _note(recalled))
    line.actions = fitting.actions(memory)
    if memory.version != recalled.version:
        then = editing.revisions_of(fitting.caller, memory).filter(version=recalled.version)
        line.before = list(then.exclude(content=memory.content).values_list("content", flat=True))
    return line


def _note(recalled: Recalled) -> str:
    memory = recalled.memory
    origin = memory.section or format_date(memory.last_said_on, "j M Y")
    if recalled.why in STANDING:
        return origin
    return f"{recalled.why.label} · {origin}"
