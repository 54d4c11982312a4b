"""The panel's section on what a message added, replaced or removed."""

from collections.abc import Sequence

from django.utils import timezone

from memories.curate import review
from memories.curate.changes import Entry
from memories.models import Briefing, Change, Outcome, Progress, Source
from memories.models.source import IN_FLIGHT
from memories.retain.processing import UNDER_WAY
from memoryhub.openwebui.panel import message
from memoryhub.openwebui.panel.fitting import Fitting, label_of
from memoryhub.openwebui.panel.parts import Action, Line, Section

NOT_KEPT = (Outcome.SKIPPED, Outcome.REJECTED)
TITLE = "From your message"
READING = "Still reading this message…"
RETRYING = "Still reading this message. The first try failed, so it may take a while."


def is_reading(turn: Source | None, kept: Sequence[Briefing]) -> bool:
    if turn:
        return turn.status in UNDER_WAY
    # The filter sends a turn once its answer is finished.
    lately = timezone.now() - IN_FLIGHT
    return any(briefing.expects_turn and briefing.created_at > lately for briefing in kept)


def section(fitting: Fitting, source_id: str, turn: Source | None, *, reading: bool) -> Section:
    entries = message.changes_by(fitting.caller, source_id)
    lines = [_change(fitting, entry) for entry in entries]
    lines += _skipped(fitting, source_id)
    if turn:
        lines += _unlisted(fitting, turn, entries)
        lines += _refusals(turn)
    if turn and turn.status == Progress.FAILED:
        lines.append(_failure(turn))
    if reading and turn and turn.error:
        return Section(TITLE, lines, RETRYING)
    if reading:
        return Section(TITLE, lines, READING)
    if lines:
        return Section(TITLE, lines)
    return Section(TITLE, note=_why_nothing(fitting, turn))


def _change(fitting: Fitting, entry: Entry) -> Line:
    change, memory = entry.change, entry.change.memory
    line = Line(f"change:{change.pk}", memory.content, change.get_action_display())
    if change.undone_at:
        line.label = "Undone"
        line.note = _after_undo(entry)
    elif change.action != Change.Action.REMOVED:
        line.before = [earlier.content for earlier in entry.before]
    if entry.can_undo:
        line.actions.append(Action("Undo", {"do": "undo", "change": change.pk}))
    elif not change.undone_at:
        line.note = f"Can’t be undone. {entry.obstacle}"
    line.actions += fitting.actions(memory)
    return line


def _after_undo(entry: Entry) -> str:
    if not entry.change.memory.is_live:
        return "This is no longer remembered. What held before holds again."
    return "This is remembered as it was before."


def _unlisted(fitting: Fitting, turn: Source, entries: Sequence[Entry]) -> list[Line]:
    """What it touched that is no change of its own: a repeat, or what a question was about."""
    outcomes = {result["id"]: result["outcome"] for result in turn.results if result["id"]}
    ids = [pk for pk, outcome in outcomes.items() if outcome not in NOT_KEPT]
    effects = [effect for entry in entries for effect in entry.change.effects.all()]
    listed = [effect.memory_id for effect in effects if effect.memory_id]
    asked_about = review.open_reviews(fitting.caller).values("memory")
    others = fitting.caller.memories().filter(pk__in=ids).exclude(pk__in=asked_about)
    lines = []
    for memory in others.exclude(pk__in=listed).order_by("created_at", "pk"):
        label = "Kept"
        if outcomes[str(memory.pk)] == Outcome.DUPLICATE:
            label = "Already known"
        line = Line(f"kept:{memory.pk}", memory.content, label_of(memory) or label)
        line.actions = fitting.actions(memory)
        lines.append(line)
    return lines


def _skipped(fitting: Fitting, source_id: str) -> list[Line]:
    sources = message.sources(fitting.caller, source_id)
    return [
        Line(
            f"skipped:{decision.pk}",
            decision.candidate["content"],
            "Not kept",
            decision.reason,
            actions=[Action("Keep it", {"do": "keep_skipped", "decision": decision.pk})],
        )
        for decision in review.skipped(fitting.caller).filter(source__in=sources).reverse()
    ]


def _refusals(turn: Source) -> list[Line]:
    reasons = [result["reason"] for result in turn.results if result["outcome"] == Outcome.REJECTED]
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


def _why_nothing(fitting: Fitting, turn: Source | None) -> str:
    if not turn:
        return "MemoryHub did not read this message."
    if turn.status == Progress.FORGOTTEN:
        return "What came of this message has been forgotten."
    if not turn.attempts and not fitting.caller.personal.capture:
        return "You have turned off learning from your chats."
    outcomes = {result["outcome"] for result in turn.results}
    if outcomes & {Outcome.STORED, Outcome.REPLACED, Outcome.RETIRED}:
        return "What it added or changed has since been forgotten."
    return "It added and changed nothing."
