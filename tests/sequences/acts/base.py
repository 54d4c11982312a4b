"""How an act is declared, and what the acts share."""

from collections.abc import Callable
from dataclasses import dataclass

from tests.sequences import statements
from tests.sequences.invariants import ANSWERED, KEPT, require
from tests.sequences.model import CURRENT, LIVE, Occasion

ACTS = []


@dataclass(frozen=True)
class Act:
    do: Callable  # Takes the scene and one of the things that `on` gives.
    on: Callable  # What it could be done to, in a scene.
    weight: int

    @property
    def name(self):
        return self.do.__name__


def act(on, weight=1):
    def register(do):
        ACTS.append(Act(do, on, weight))
        return do

    return register


def a_person(scene):
    """Mostly Ann, since it takes a long history in one layer to get anywhere new."""
    return [scene.ann] * 5 + [scene.ben]


def memories(*statuses, where=lambda memory: True):
    """Personal memories and approved shared ones, which the same routes change."""

    def find(scene):
        found = [memory for layer in scene.layers for memory in layer.having(*statuses)]
        curated = [memory for memory in found if memory.was_approved or not memory.layer.is_shared]
        return [memory for memory in curated if where(memory)]

    return find


def personal(*statuses, where=lambda memory: True):
    return memories(*statuses, where=lambda memory: not memory.layer.is_shared and where(memory))


def call(layer, method, route, body=None, refused=False):
    """The keeper's request, which must succeed unless the model has it refused as a conflict."""
    reply = getattr(layer.keeper.api, method)(f"/api/v1/{route}", body)
    detail = f"{method} {route} gave {reply.status_code} {reply.content[:200]}"
    if refused:
        require(reply.status_code == 409, ANSWERED, detail)
        return None
    require(reply.status_code < 300, ANSWERED, detail)
    return reply.content and reply.json()


def said(scene, layer, result, occasion, status="active", **fields):
    """The gate has answered `result` to a statement. Returns the memory that now stands for it."""
    text = occasion.words
    require(result["id"], KEPT, f"“{text}” was not stored: {result}")
    if layer.is_shared and layer.twin(text) in layer.having("pending"):
        layer.twin(text).move("rejected")  # A moderator has got there first.
    if not layer.find(result["id"]):
        memory = layer.add(result["id"], text, status=status, occasions=[occasion], **fields)
        _stand_beside_its_rewording(scene, memory)
        if memory.status == "active":
            layer.expect_question(memory)
    else:
        memory = layer.find(result["id"])
        _said_again(scene, memory, occasion, status, **fields)
    scene.attend(memory)
    return memory


def _stand_beside_its_rewording(scene, memory):
    """Words that may not become a memory's text are kept beside it, and go no further than it."""
    layer = memory.layer
    meaning = statements.meaning(memory.text)
    others = [m for m in layer.having(*LIVE) if m is not memory]
    same = [other for other in others if statements.meaning(other.text) == meaning]
    if layer.is_shared or not same or memory.occasions[0].origin is None:
        return
    if any(other.local_only for other in same):
        memory.local_only = scene.shown(memory)["local_only"]
    if any(other.in_profile is False for other in same):
        memory.in_profile = scene.shown(memory)["in_profile"]
    if any(other.status != "active" for other in same):
        scene.allow(memory, "pending")
    if memory.status == "pending":
        memory.outdates += same


def _take_later_words(memory, occasion, status):
    is_personal = not memory.layer.is_shared and "draft" not in (memory.status, status)
    if not is_personal or occasion.words == memory.text or occasion.at < memory.date:
        return
    is_waiting = status == "pending" and memory.status != "pending"
    is_protected = memory.pinned and occasion.origin is not None
    require(not (is_waiting or is_protected), KEPT, f"“{occasion.words}” was taken for {memory}")
    memory.take_words(occasion.words)
    memory.was_said_in_other_words = True


def _said_again(scene, memory, occasion: Occasion, status, **fields):
    is_the_same = statements.meaning(occasion.words) == statements.meaning(memory.text)
    require(is_the_same, KEPT, f"“{occasion.words}” was taken for {memory}")
    _take_later_words(memory, occasion, status)
    memory.occasions.append(occasion)
    memory.tags |= fields.get("tags", frozenset())
    memory.pinned |= fields.get("pinned", False)
    memory.local_only |= fields.get("local_only", False)
    if fields.get("ends"):
        memory.ends = fields["ends"]
    elif memory.ends and memory.ends <= occasion.at:
        memory.ends = None
    if memory.status == "pending" and status == "active" and not memory.layer.is_shared:
        accept(scene, memory)


def accept(scene, memory):
    """A memory that waited comes into use."""
    if memory.status == "pending":
        memory.move("active")
        memory.layer.expect_question(memory)
        settle_replacements(scene, memory)


def settle_replacements(scene, memory):
    """What the LLM proposed when it read this may now be done, or else is asked about."""
    for old in sorted(memory.outdates, key=lambda old: old.date):
        if old in memory.layer.having(*CURRENT) and memory.status in CURRENT:
            _settle_replacement(scene, memory, old)
    if memory.status != "pending":
        memory.outdates = []


def _settle_replacement(scene, new, old):
    layer = new.layer
    if statements.adds_a_detail(new.text, old.text):
        if scene.shown(old)["status"] == "merged" and not old.pinned:
            layer.absorb(new, old)
    elif statements.meaning(new.text) == statements.meaning(old.text):
        if scene.shown(old)["status"] == "replaced" and not old.pinned:
            layer.replace(old, new)
    elif statements.are_rivals(new.text, old.text):
        layer.know_conflict(new, old)
        layer.newcomers = [entry for entry in layer.newcomers if entry[0] is not new]
        earlier, later = sorted([old, new], key=lambda memory: memory.date)
        if scene.shown(earlier)["status"] == "replaced" and not earlier.pinned:
            layer.replace(earlier, later)
