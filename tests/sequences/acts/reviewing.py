"""Each answer to each question in Review, and to the moderators' reports."""

from tests.sequences import browsing
from tests.sequences.acts.base import ACTS, Act, accept, call
from tests.sequences.acts.chatting import suggested
from tests.sequences.acts.merging import merged
from tests.sequences.invariants import KEPT, require
from tests.sequences.model import Backer, Turn


def answer(kind, choice, weight=3):
    """Declares the act of giving that answer. The function says what it means."""

    def questions(scene):
        asked = [question for layer in scene.layers for question in scene.seen[layer].questions]
        return [question for question in asked if question.kind == kind]

    def register(meaning):
        def do(scene, question):
            keeper = question.layer.keeper
            scene.attend(*filter(None, [question.memory, question.other]))
            reply = None
            if choice != "send" and scene.on_the_page():
                page = "moderation/reports" if question.layer.is_shared else "review"
                browsing.post(keeper, f"/{page}/{question.id}", {"answer": choice})
            else:
                route = f"reviews/{question.id}/answer"
                reply = call(question.layer, "post", route, {"answer": choice})
            question.memory.touched = True
            meaning(scene, question, reply)

        do.__name__ = f"answer_{choice}_to_{kind}"
        ACTS.append(Act(do, questions, weight))
        return meaning

    return register


@answer("unsure", "keep", weight=6)
def _keep(scene, question, reply):
    accept(scene, question.memory)


@answer("retire", "keep")
@answer("stale", "keep")
@answer("report", "keep")
def _leave(scene, question, reply):
    if scene.shown(question.memory)["status"] == "active":
        accept(scene, question.memory)


@answer("unsure", "discard")
@answer("share", "discard")
@answer("retire", "discard")
@answer("stale", "discard")
@answer("report", "discard")
def _discard(scene, question, reply):
    question.layer.trash(question.memory)


@answer("conflict", "new")
def _keep_the_newer(scene, question, reply):
    _settle(scene, winner=question.memory, loser=question.other)


@answer("conflict", "old")
def _keep_the_older(scene, question, reply):
    _settle(scene, winner=question.other, loser=question.memory)


def _settle(scene, winner, loser):
    winner.pinned |= loser.pinned
    winner.touched = loser.touched = True
    winner.layer.replace(loser, winner)
    accept(scene, winner)


@answer("conflict", "both", weight=1)
@answer("duplicate", "both", weight=4)
def _keep_both(scene, question, reply):
    pair = [question.memory, question.other]
    question.layer.drop_conflict(*pair)
    for memory in pair:
        memory.touched = True
        memory.outdates = [old for old in memory.outdates if old not in pair]
    for memory in pair:
        accept(scene, memory)
    question.layer.newcomers = []  # The question that was due has just been answered.


@answer("duplicate", "merge", weight=4)
def _merge(scene, question, reply):
    parts = [question.memory, question.other]
    merged(scene, max((part.text for part in parts), key=len), parts)


@answer("share", "send", weight=4)
def _send(scene, question, reply):
    draft = question.memory
    require(reply["layer"] == "public", KEPT, f"{draft} was not sent")
    draft.layer.memories.remove(draft)
    origin = draft.occasions[0].origin
    if not isinstance(origin, Turn):
        origin = None
    suggested(scene, reply["id"], Backer(draft.layer, draft.text, origin))
