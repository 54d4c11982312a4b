"""What the person, and the chat's model, are told of a request to share with a team."""

from typing import Any

from memories.access import Caller, Right
from memories.curate import team_answers
from memories.language.injected import TAG
from memories.models import Review, Status
from memories.retain.team_questions import Asked

# The model's answer is saved with the chat, so it is told no team's name.
ABOUT = "The user asked for something to be shared with a team. You can't do that, with any tool."
WAITS = (
    "MemoryHub will ask them to confirm it: in a dialog after your answer, or else under Review "
    "on its own page. Say so briefly, and don't say that it is shared or saved already."
)
REFUSED = "MemoryHub could not do it either, and tells them why. Say that nothing was shared."
REPEAT = "MemoryHub has taken that up with them. Don't say whether it is shared: you don't know."


def described(caller: Caller, asked: Asked) -> dict[str, Any]:
    return {
        "note": _note(asked),
        "questions": [_dialog(caller, question) for question in asked.questions],
        "refusals": asked.refusals,
    }


def _note(asked: Asked) -> str:
    if asked.questions:
        news = WAITS
    elif asked.refusals:
        news = REFUSED
    elif asked.is_repeat:
        news = REPEAT
    else:
        return ""
    return f"<{TAG}>\n{ABOUT} {news}\n</{TAG}>"


def _dialog(caller: Caller, question: Review) -> dict[str, Any]:
    team, memory = question.team, question.memory
    assert team
    hints = ["Its members get this text, and nothing else of your chat."]
    shared = f"Shared with {team}."
    if not caller.may(Right.CHANGE, team):
        hints.append("Its moderators approve it first.")
        shared = f"Sent to the moderators of {team}."
    if memory.scope:
        hints.append("You keep this folder or model apart, so it is recalled only here.")
    if memory.local_only:
        hints.append("It stays local-only.")
    if memory.status == Status.PENDING:
        hints.append("If you cancel, it is not remembered.")
    return {
        "id": question.pk,
        "title": f"Share this with {team}?",
        "text": team_answers.text_for_team(question),
        "help": " ".join(hints),
        "outcomes": {"share": shared, "discard": "Nothing was shared."},
    }
