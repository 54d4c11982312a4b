"""The panel's sections on what an answer was given."""

from collections.abc import Sequence

from django.template.defaultfilters import pluralize
from django.utils.dateformat import format as format_date

from memories.curate import briefings
from memories.curate.briefings import Recalled
from memories.models import Briefing, Status
from memories.recall.given import Why
from memoryhub.openwebui.panel.fitting import Fitting, label_of, since
from memoryhub.openwebui.panel.parts import Line, Section

RECALLED = "Recalled for this answer"
STANDING = {Why.INSTRUCTION: "Your instructions", Why.PROFILE: "Your profile"}
EVERY_TIME = "Sent with every message in this chat."
UNRECORDED = (
    "There is no record of what this answer was given. Memory was off, away or too slow, others "
    f"can read the chat, or the answer is over {briefings.DAYS} days old or from before an upgrade."
)


def sections(fitting: Fitting, kept: Sequence[Briefing]) -> list[Section]:
    if not kept:
        return [Section(RECALLED, note=UNRECORDED)]
    record = briefings.read(fitting.caller, kept)
    relevant = Section(RECALLED)
    standing = {why: Section(title, note=EVERY_TIME) for why, title in STANDING.items()}
    for recalled in record.recalled:
        standing.get(recalled.why, relevant).lines.append(_line(fitting, recalled))
    if record.gone:
        memories = f"{record.gone} memor{pluralize(record.gone, 'y,ies')}"
        relevant.note = f"It was given {memories} that you have since forgotten, or can’t see."
    elif not record.recalled and not fitting.caller.personal.recall:
        relevant.note = "Nothing was recalled. You have turned recall off."
    elif not relevant.lines:
        relevant.note = "Nothing was recalled for this message in particular."
    return [relevant, *(section for section in standing.values() if section.lines)]


def _line(fitting: Fitting, recalled: Recalled) -> Line:
    memory = recalled.memory
    line = Line(f"given:{memory.pk}", memory.content, _label(recalled), _note(recalled))
    line.actions = fitting.actions(memory)
    if recalled.then and recalled.then.content != memory.content:
        line.before = [recalled.then.content]
    return line


def _label(recalled: Recalled) -> str:
    """What has happened to it since must not read as how the model got it."""
    memory, then = recalled.memory, recalled.then
    if then and (since_then := since(then.status, memory)):
        return since_then.capitalize()
    is_reworded = then and then.content != memory.content
    if is_reworded and label_of(memory):
        return f"{label_of(memory)}, since reworded"
    if is_reworded:
        return "Since reworded"
    if memory.status == Status.REPLACED:
        return "Past"
    if recalled.why == Why.PROFILE and memory.in_profile is False:
        return "Since taken out"
    return label_of(memory)


def _note(recalled: Recalled) -> str:
    memory = recalled.memory
    origin = memory.section or format_date(memory.last_said_on, "j M Y")
    if recalled.why in STANDING:
        return origin
    return f"{recalled.why.label} · {origin}"
