"""Erasing for good: a memory, a turn, a chat, or everything."""

from tests.sequences import browsing
from tests.sequences.acts.base import a_person, act, call, memories
from tests.sequences.acts.chatting import let_the_worker_run, send
from tests.sequences.model import LIVE, now


@act(on=memories(*LIVE, "merged", "replaced", "expired", "trashed"), weight=2)
def erase(scene, memory):
    layer = memory.layer
    if scene.on_the_page():
        browsing.post(layer.keeper, "/memories/act", {"action": "forget", "ids": [memory.id]})
    else:
        call(layer, "post", "forget", {"memory_ids": [memory.id]})
    layer.erase([memory])
    scene.touched.update(scene.shared)


def _was_ever_a_part(memory):
    return "merged" in [*memory.earlier, memory.status]


@act(on=memories(*LIVE, "merged", "trashed", where=_was_ever_a_part), weight=2)
def erase_a_part(scene, memory):
    erase(scene, memory)


def _turns(scene):
    return [turn for layer in scene.personal for turn in layer.turns if not turn.is_wiped]


@act(on=_turns)
def forget_a_turn(scene, turn):
    call(turn.layer, "post", "forget", {"source_ids": [turn.id]})
    turn.layer.forget_turns([turn])
    scene.touched.update(scene.shared)


@act(on=_turns)
def forget_its_chat(scene, turn):
    layer = turn.layer
    call(layer, "post", "forget", {"chat_id": turn.chat})
    layer.forgotten_chats[turn.chat] = now()
    is_one_on_its_way = scene.one_in(2)
    if is_one_on_its_way:
        sentence = scene.sentence(layer)
        send(scene, layer, "tell", sentence, sentence, chat=turn.chat, ahead=True)
    layer.forget_turns([other for other in layer.turns if other.chat == turn.chat])
    scene.touched.update(scene.shared)
    if is_one_on_its_way:
        let_the_worker_run(scene)


@act(on=lambda scene: [layer for layer in a_person(scene) if len(layer.memories) > 4])
def erase_everything(scene, layer):
    wipe(scene, layer)


def wipe(scene, layer):
    if scene.on_the_page():
        browsing.post(layer.keeper, "/settings/wipe", {"confirm": "erase everything"})
    else:
        call(layer, "post", "wipe", {"layer": "personal", "confirm": True})
    layer.wipe()
    for shared in scene.shared:
        shared.withdraw(lambda entry, backer: backer.layer is layer)
    scene.touched.update(scene.shared)
