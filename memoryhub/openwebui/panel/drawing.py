"""Puts the panel together, after doing what the person asked for in it."""

from memories.access import Caller
from memories.curate import briefings
from memories.errors import RefusedError
from memoryhub.openwebui.panel import given, learnt, questions
from memoryhub.openwebui.panel.acts import ACTS, Act
from memoryhub.openwebui.panel.fitting import Fitting
from memoryhub.openwebui.panel.message import Message
from memoryhub.openwebui.panel.parts import Panel

ON_TOPICS = ("never", "erase_on_topics")


def panel(caller: Caller, answer_id: str, source_id: str, act: Act | None = None) -> Panel:
    fitting = Fitting(caller)
    message = Message(caller, source_id)
    kept = briefings.of_answer(caller, answer_id)
    # Read before its changes, or a turn that ends in between would seem to have made none.
    reading = learnt.is_reading(message.turn, kept)
    waiting = questions.sections(message)
    changed = learnt.section(fitting, message, reading=reading, is_asked=bool(waiting))
    drawn = Panel([*waiting, changed, *given.sections(fitting, kept)], reading)
    # Looking for a topic reads every memory, so only the panel in which it came up does.
    is_listed_here = bool(act and act.do in ON_TOPICS)
    if is_listed_here or message.listed_a_topic:
        offer = questions.on_new_topics(caller)
        drawn.sections[:0] = offer
        if offer:
            drawn.reading = False  # Asking again would take the offer away before it is answered.
    return drawn


def after(caller: Caller, act: Act, answer_id: str, source_id: str) -> Panel:
    """A refusal comes with the panel too, since it often means that the one on show is stale."""
    done = error = ""
    try:
        done = ACTS[act.do](caller, act)
    except RefusedError as refusal:
        error = str(refusal)
    # A new caller, whose namespace has what the act changed and nothing that it rolled back.
    drawn = panel(Caller(caller.person, caller.service), answer_id, source_id, act)
    drawn.done, drawn.error = done, error
    return drawn
