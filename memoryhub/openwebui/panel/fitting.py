"""How a memory now stands, and what can be done with it."""

from memories import limits
from memories.access import Caller
from memories.curate import about, moderation
from memories.models import ACCEPTED, Memory, Status
from memories.store import sharing
from memoryhub.openwebui.panel.parts import Action, Choice, Field, Option

FOR_GOOD = "Erase this for good, with its history? That can’t be undone."
WITH_ITS_WHOLE = (
    "Erase this for good, with the memory that it was merged into? That can’t be undone."
)
RESTORE = "Restore"
RESTORABLE = (Status.TRASHED, Status.REPLACED, Status.EXPIRED)
TOPIC = "The topic, such as “my health”. This memory is erased too."


class Fitting:
    """Chooses the buttons that fit a memory."""

    def __init__(self, caller: Caller) -> None:
        self.caller = caller
        self._profiles: dict[tuple[str, bool], list[Memory]] = {}  # By where they may be sent.

    def actions(self, memory: Memory) -> list[Action]:
        if memory.namespace.is_shared:
            return self._of_shared(memory)
        if memory.status == Status.MERGED:
            return [Action("Forget", _act("forget", memory), confirm=WITH_ITS_WHOLE)]
        forget = Action("Forget", _act("forget", memory), confirm=FOR_GOOD)
        if memory.status in RESTORABLE:
            return [Action(RESTORE, _act("restore", memory)), forget]
        if memory.status not in ACCEPTED:
            return [forget]
        return [
            _edit(memory, "Edit", "The memory"),
            forget,
            *self._standing(memory),
            _never(memory),
            *self._share(memory),
        ]

    def _of_shared(self, memory: Memory) -> list[Action]:
        if memory.status != Status.ACTIVE:
            return []
        if memory.namespace.is_team and self.caller.may_change(memory):
            return [_edit(memory, "Edit for the team", "What every member will be told")]
        reason = Field("What is wrong? Its moderators will read this.", "", moderation.NOTE_CHARS)
        return [Action("Report", _act("report", memory), field=reason)]

    def _standing(self, memory: Memory) -> list[Action]:
        """An instruction goes with every message as it is."""
        if memory.status == Status.PAUSED:
            return [Action("Resume", _act("resume", memory))]
        if memory.pinned:
            return [Action("Unpin", _act("unpin", memory))]
        if memory.is_instruction:
            return [Action("Pause", _act("pause", memory))]
        actions = [Action("Pin", _act("pin", memory))]
        if memory.in_profile is False:
            actions.append(Action("Allow in my profile", _act("allow_in_profile", memory)))
        elif self._is_in_profile(memory):
            actions.append(Action("Not in my profile", _act("not_in_profile", memory)))
        return actions

    def _is_in_profile(self, memory: Memory) -> bool:
        where = (memory.scope, memory.local_only)
        if where not in self._profiles:
            self._profiles[where] = about.profile_beside(memory)
        return memory in self._profiles[where]

    def _share(self, memory: Memory) -> list[Action]:
        if memory.is_instruction or not self.caller.teams:
            return []
        memory.namespace = self.caller.personal  # Its owner is read once, not for each line.
        teams = Choice("Team", [Option(team.key, str(team)) for team in self.caller.teams])
        words = Field(
            "Its members get this text, and nothing else of your chat",
            sharing.with_speaker(memory),
            limits.CONTENT_CHARS,
        )
        return [Action("Share with a team", _act("share", memory), field=words, choice=teams)]


def label_of(memory: Memory) -> str:
    if memory.status == Status.TRASHED:
        return "In the trash"
    if memory.status == Status.PENDING and memory.namespace.is_shared:
        return "With the moderators"
    if memory.status != Status.ACTIVE:
        return memory.get_status_display()
    if memory.namespace.is_team:
        return f"Team: {memory.namespace}"
    if memory.namespace.is_public:
        return "Public"
    if memory.pinned:
        return "Pinned"
    return ""


def since(status_then: str, memory: Memory) -> str:
    """What has become of it, such as "since replaced". Blank if it stands as it did."""
    if memory.status == status_then:
        return ""
    if memory.status == Status.TRASHED:
        return "since removed"
    if memory.status == Status.ACTIVE:
        return "since restored"
    return f"since {memory.get_status_display().lower()}"


def _act(do: str, memory: Memory) -> dict[str, object]:
    return {"do": do, "memory": memory.pk}


def _edit(memory: Memory, label: str, field_label: str) -> Action:
    words = Field(field_label, memory.content, limits.CONTENT_CHARS)
    return Action(label, _act("edit", memory) | {"version": memory.version}, field=words)


def _never(memory: Memory) -> Action:
    topic = Field(TOPIC, "", limits.TOPIC_CHARS)
    return Action("Never remember this topic", _act("never", memory), field=topic)
