"""The panel's section on what a message added, replaced or removed."""

from collections.abc import Sequence

from django.db.models import Q
from django.utils import timezone

from memories.curate import review
from memories.curate.changes import Entry
from memories.models import Briefing, Change, Evidence, Memory, Outcome, Progress, Source
from memories.models.source import IN_FLIGHT
from memories.retain.processing import UNDER_WAY
from memoryhub.openwebui.panel.fitting import RESTORE, Fitting, label_of, since
from memoryhub.openwebui.panel.message import Message
from memoryhub.openwebui.panel.parts import Action, Line, Section

CHANGING = (Outcome.STORED, Outcome.REPLACED, Outcome.RETIRED)
TITLE = "From your message"
READING = "Still reading this message…"
RETRYING = "Still reading this message. The first try failed, so it may take a while."


def is_reading(turn: Source | None, kept: Sequence[Briefing]) -> bool:
    if turn:
        return turn.status in UNDER_WAY
    # The filter sends a turn once its answer is finished.
    lately = timezone.now() - IN_FLIGHT
    return any(briefing.expects_turn and briefing.created_at > lately for briefing in kept)


def section(fitting: Fitting, message: Message, *, reading: bool, is_asked: bool) -> Section:
    """`is_asked` says that a question about the message waits."""
    turn = message.turn
    lines = [_change(fitting, entry) for entry in message.entries]
    lines += [_taken_back(fitting, memory) for memory in message.taken_back]
    lines += _unlisted(fitting, message)
    if message.listed_a_topic:
        lines.append(_topic(message))
    lines += _skipped(message)
    lines += _refusals(message)
    if turn and turn.status == Progress.FAILED:
        lines.append(_failure(turn))
    if reading and turn and turn.error:
        return Section(TITLE, lines, RETRYING)
    if reading:
        return Section(TITLE, lines, READING)
    if lines:
        return Section(TITLE, lines)
    if is_asked:
        return Section(TITLE, note="Nothing changes until you answer.")
    return Section(TITLE, note=_why_nothing(message))


def _change(fitting: Fitting, entry: Entry) -> Line:
    change, memory = entry.change, entry.change.memory
    line = Line(f"change:{change.pk}", memory.content, change.get_action_display())
    line.actions = fitting.actions(memory)
    if change.undone_at:
        line.label, line.note = "Undone", _after_undo(entry)
        return line
    if change.action != Change.Action.REMOVED:
        line.before = [earlier.content for earlier in entry.before]
    if entry.can_undo:
        others = [action for action in line.actions if action.label != RESTORE]
        line.actions = [Action("Undo", {"do": "undo", "change": change.pk}), *others]
        return line
    line.note = f"Can’t be undone. {entry.obstacle}"
    if entry.after and (since_then := since(entry.after.status, memory)):
        line.label = f"{line.label}, {since_then}"
    return line


def _after_undo(entry: Entry) -> str:
    """How things stand now, since more may have happened after the undo."""
    memory = entry.change.memory
    if memory.is_live:
        return "This is remembered."
    earlier = [effect.memory for effect in entry.change.effects.all() if effect.before]
    back = [f"“{each.content}”" for each in earlier if each and each.is_live]
    if back:
        return f"This is no longer remembered. Back in its place: {' and '.join(back)}"
    return "This is no longer remembered."


def _taken_back(fitting: Fitting, memory: Memory) -> Line:
    line = Line(f"removed:{memory.pk}", memory.content, "Removed", "You took it back.")
    if memory.is_live:
        line.label = "Removed, since restored"
    line.actions = fitting.actions(memory)
    return line


def _unlisted(fitting: Fitting, message: Message) -> list[Line]:
    """What it touched that is no change of its own: a repeat, a suggestion, an answer's memory."""
    if not message.sources:
        return []
    caller = message.caller
    said = Evidence.objects.filter(source__in=message.sources, inherited=False)
    ids = [str(pk) for pk in said.values_list("memory", flat=True)]
    ids += message.ids_of(*CHANGING, Outcome.DUPLICATE, Outcome.PENDING)
    effects = [effect for entry in message.entries for effect in entry.change.effects.all()]
    listed = [effect.memory_id for effect in effects if effect.memory_id]
    listed += [memory.pk for memory in message.taken_back]
    asked_about = review.open_reviews(caller).values("memory")
    others = caller.memories().filter(pk__in=ids).exclude(Q(pk__in=asked_about) | Q(pk__in=listed))
    arrived = min(source.created_at for source in message.sources)
    lines = []
    for memory in others.order_by("created_at", "pk"):
        label = "Kept"
        if memory.created_at < arrived:
            label = "Already known"
        line = Line(f"kept:{memory.pk}", memory.content, label_of(memory) or label)
        line.actions = fitting.actions(memory)
        lines.append(line)
    return lines


def _topic(message: Message) -> Line:
    named = ", ".join(f"“{topic}”" for topic in message.caller.personal.never_remember)
    note = f"The list now holds {named or 'nothing'}. You can change it in Settings."
    return Line("topic", "A topic went on your “Never remember” list.", note=note)


def _skipped(message: Message) -> list[Line]:
    skipped = review.skipped(message.caller).filter(source__in=message.sources)
    return [
        Line(
            f"skipped:{decision.pk}",
            decision.candidate["content"],
            "Not kept",
            decision.reason,
            actions=[Action("Keep it", {"do": "keep_skipped", "decision": decision.pk})],
        )
        for decision in skipped.reverse()
    ]


def _refusals(message: Message) -> list[Line]:
    """Of the model's own notes, only the gate's decisions tell."""
    reasons = []
    if message.turn:
        results = message.turn.results
        reasons = [each["reason"] for each in results if each["outcome"] == Outcome.REJECTED]
    notes = [source for source in message.sources if source != message.turn]
    refused = message.caller.personal.decisions.filter(source__in=notes, outcome=Outcome.REJECTED)
    reasons += refused.order_by("pk").values_list("reason", flat=True)
    return [
        Line(f"refusal:{number}", reason, "Not kept")
        for number, reason in enumerate(dict.fromkeys(reasons))
    ]


def _failure(turn: Source) -> Line:
    actions = [
        Action("Try again", {"do": "retry", "source": turn.pk}),
        Action("Dismiss", {"do": "dismiss", "source": turn.pk}),
    ]
    return Line("failure", "This message could not be read.", "Failed", turn.error, actions=actions)


def _why_nothing(message: Message) -> str:
    turn = message.turn
    if not turn:
        return "MemoryHub did not read this message."
    if turn.status == Progress.FORGOTTEN:
        return "What came of this message has been forgotten."
    was_passed_over = not turn.attempts and not turn.chat_id
    if was_passed_over:
        return "It was not read, since you had turned off learning from your chats."
    if turn.error:
        return "It could not be read, and you dismissed it."
    if message.ids_of(*CHANGING):
        return "What it added or changed has since been forgotten."
    return "No memory was added or changed by reading it."
