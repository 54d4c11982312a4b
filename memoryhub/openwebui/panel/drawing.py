"""Puts the panel together, after doing what the person asked for in it."""

from memories.access import Caller
from memories.curate import briefings
from memories.errors import RefusedError
from memoryhub.openwebui.panel import given, learnt, questions
from memoryhub.openwebui.panel.acts import ACTS, Act
from memoryhub.openwebui.panel.fitting import Fitting
from memoryhub.openwebui.panel.parts import Panel


def panel(caller: Caller, answer_id: str, source_id: str) -> Panel:
    fitting = Fitting(caller)
    kept = briefings.of_answer(caller, answer_id)
    # Read before its changes, or a turn that ends in between would seem to have made none.
    turn = caller.personal.sources.filter(external_id=source_id).defer("messages").first()
    reading = learnt.is_reading(turn, kept)
    sections = questions.on_new_topics(caller)
    sections += questions.sections(caller, source_id)
    sections.append(learnt.section(fitting, source_id, turn, reading=reading))
    sections += given.sections(fitting, kept)
    return Panel(sections, reading)


def after(caller: Caller, act: Act, answer_id: str, source_id: str) -> Panel:
    """A refusal comes with the panel too, since it often means that the one on show is stale."""
    done = error = ""
    try:
        done = ACTS[act.do](caller, act)
    except RefusedError as refusal:
        error = str(refusal)
    # A new caller, whose namespace has what the act changed and nothing that it rolled back.
    drawn = panel(Caller(caller.person, caller.service), answer_id, source_id)
    drawn.done, drawn.error = done, error
    return drawn
