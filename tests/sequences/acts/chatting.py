"""Chats, an LLM that is not always there, and the worker."""

from datetime import timedelta

from tests.sequences import browsing, statements
from tests.sequences.acts.base import (
    a_person,
    act,
    call,
    memories,
    personal,
    said,
    settle_replacements,
)
from tests.sequences.invariants import ANSWERED, KEPT, require
from tests.sequences.model import CURRENT, LIVE, LONG_AGO, Backer, Occasion, Turn, now
from tests.support.people import work

CHATS = ("chat-1", "chat-2")
FOLDER = "folder:diary"
IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
MOODS = ["working"] * 4 + ["busy", "refusing"]


@act(on=a_person, weight=5)
def tell(scene, layer):
    sentence = scene.sentence(layer)
    send(scene, layer, "tell", sentence, sentence)
    if scene.one_in(8):
        scene.tell("  the worker has not got to it yet")
    else:
        let_the_worker_run(scene, scene.pick(MOODS))


@act(on=a_person, weight=2)
def ask_to_remember(scene, layer):
    sentence = scene.sentence(layer)
    send(scene, layer, "remember", sentence, statements.request("Remember", sentence))
    let_the_worker_run(scene, scene.pick(MOODS))


def _things_said(scene):
    kept = memories(*LIVE)(scene)
    waiting = [turn for layer in scene.personal for turn in layer.turns if turn.is_unfinished]
    found = [(memory, memory.text) for memory in kept] + [(turn, turn.sentence) for turn in waiting]
    return [
        thing
        for thing, text in found
        if not thing.layer.is_shared and text in thing.layer.vocabulary.sentences
    ]


@act(on=_things_said, weight=2)
def ask_to_forget(scene, thing):
    if isinstance(thing, Turn):
        _ask_to_forget(scene, thing.layer, thing.sentence)
    else:
        _ask_to_forget(scene, thing.layer, thing.text)


@act(on=personal("active", where=lambda memory: memory.text in memory.layer.vocabulary.rivals))
def ask_to_forget_something_like_it(scene, memory):
    others = [text for text in memory.layer.vocabulary.rivals if text != memory.text]
    _ask_to_forget(scene, memory.layer, scene.pick(others))


def _ask_to_forget(scene, layer, sentence):
    for turn in layer.turns:
        if _is_alike(turn.sentence, sentence, layer.vocabulary):
            turn.may_be_taken_back = True
    send(scene, layer, "forget", sentence, statements.request("Forget", sentence))
    let_the_worker_run(scene, scene.pick(MOODS))


@act(on=a_person, weight=2)
def tell_and_take_it_back(scene, layer):
    """While the LLM is away."""
    sentence = scene.sentence(layer)
    turn = send(scene, layer, "tell", sentence, sentence)
    let_the_worker_run(scene, scene.pick(["busy", "refusing"]))
    scene.check()
    _ask_to_forget(scene, layer, sentence)
    scene.check()
    if turn.status == "failed":
        try_a_failed_turn_again(scene, turn)
    else:
        wait_for_the_next_try(scene, turn)


@act(on=a_person, weight=2)
def tell_and_be_asked_first(scene, layer):
    was_on = layer.ask_first
    _choose(layer, "ask_first", True)
    sentence = scene.sentence(layer)
    send(scene, layer, "tell", sentence, sentence)
    let_the_worker_run(scene)
    _choose(layer, "ask_first", was_on)


@act(on=a_person, weight=2)
def explain_something_general(scene, layer):
    sentence = scene.sentence(scene.public)
    send(scene, layer, "explain", sentence, sentence, scope=scene.pick(["", "", FOLDER]))
    let_the_worker_run(scene)


def _turns(*statuses):
    def find(scene):
        turns = [turn for layer in scene.personal for turn in layer.turns]
        return [turn for turn in turns if turn.status in statuses and turn.intent != "nothing"]

    return find


@act(on=_turns("queued", "done", "failed", "forgotten"))
def replay_a_turn(scene, turn):
    request = {"id": turn.id, "messages": turn.messages, "chat_id": turn.chat}
    call(turn.layer, "post", "retain", request)
    let_the_worker_run(scene)


@act(on=_turns("done", "forgotten"))
def go_on_with_only_an_image(scene, turn):
    earlier = [*turn.messages, {"role": "assistant", "content": "Noted."}]
    send(scene, turn.layer, "nothing", turn.sentence, [IMAGE], earlier=earlier)
    let_the_worker_run(scene)


def _failed_turns(scene):
    """Erasing the same words may have settled one since the worker last ran."""
    failed = [turn for turn in _turns("failed")(scene) if not turn.forgotten]
    return [turn for turn in failed if not turn.may_be_taken_back]


@act(on=_failed_turns, weight=5)
def try_a_failed_turn_again(scene, turn):
    if scene.on_the_page():
        browsing.post(turn.layer.keeper, f"/review/failed/{turn.url}/retry")
    else:
        call(turn.layer, "post", f"sources/{turn.url}/retry")
    turn.status = "queued"
    let_the_worker_run(scene)


@act(on=_failed_turns)
def dismiss_a_failed_turn(scene, turn):
    call(turn.layer, "post", f"sources/{turn.url}/dismiss")
    turn.status = "done"
    turn.taken_back = True
    turn.layer.erased.add(turn.sentence)


@act(on=_turns("queued"), weight=4)
def wait_for_the_next_try(scene, turn):
    scene.clock.shift(timedelta(minutes=11))
    let_the_worker_run(scene, scene.pick(["working", "working", "busy"]))


@act(on=a_person, weight=2)
def switch_a_setting(scene, layer):
    name = scene.pick(["ask_first", "always_share"])
    scene.tell(f"  {name}: {not getattr(layer, name)}")
    _choose(layer, name, not getattr(layer, name))


def _choose(layer, name, value):
    call(layer, "patch", "settings", {name: value})
    setattr(layer, name, value)


@act(on=memories("active", where=lambda memory: memory.text in memory.layer.vocabulary.alike))
def say_too_little_and_perhaps_keep_it(scene, memory):
    layer = memory.layer
    [sentence] = set(layer.vocabulary.alike) - {memory.text}
    call(layer, "patch", "policies/mine", {"novelty_min": 0.5})
    turn = send(scene, layer, "tell", sentence, sentence)
    let_the_worker_run(scene)
    call(layer, "post", "policies/mine/reset")
    skipped = call(layer, "get", "skipped")["results"]
    if turn.is_in_review and skipped and scene.one_in(2):
        scene.tell("  and keeps it after all")
        result = call(layer, "post", f"skipped/{skipped[0]['id']}/keep")
        said(scene, layer, result, Occasion(turn, sentence, turn.at))


def send(scene, layer, intent, sentence, content, *, chat="", scope="", earlier=(), ahead=False):
    messages = [*earlier, {"role": "user", "content": content}]
    turn_id = f"turn-{len(layer.turns) + 1}"
    turn = Turn(turn_id, layer, chat or scene.pick(CHATS), sentence, intent, messages, scope)
    request = {"id": turn.id, "messages": messages, "chat_id": turn.chat, "scope": scope}
    scene.tell(f"  {turn} in {turn.chat} {scope}")
    # Just after a chat is forgotten, a turn from such a clock can't be told from one said before.
    is_clear = layer.forgotten_chats.get(turn.chat, LONG_AGO) + timedelta(hours=1) < now()
    if ahead or (is_clear and scene.one_in(5)):
        scene.tell("  from a clock that is two minutes ahead")
        request["at"] = now() + timedelta(minutes=2)
    turn.url = call(layer, "post", "retain", request)["status_url"].rpartition("/")[2]
    layer.turns.append(turn)
    scene.attend(turn)
    return turn


def let_the_worker_run(scene, mood="working"):
    """Turns take effect in the order said."""
    unfinished = [turn for layer in scene.personal for turn in layer.turns if turn.is_unfinished]
    if not unfinished:
        return
    scene.tell(f"  the worker runs, and the LLM is {mood}")
    scene.llm.mood = mood
    scene.llm.proposals.clear()
    work()
    for turn in unfinished:
        scene.touched.add(turn.layer)
        report = call(turn.layer, "get", f"sources/{turn.url}")
        turn.status = report["status"]
        if not (turn.in_effect or turn.taken_back):
            _take_effect(scene, turn, report["results"])
        elif turn.intent == "forget" and (named := turn.layer.twin(turn.sentence)):
            # Tried again, it may find a memory that has come back since, such as a merged part.
            scene.allow(named, "trashed")


def _take_effect(scene, turn, results):
    if turn.intent == "forget":
        _forget(scene, turn)
    elif turn.intent == "nothing":
        turn.in_effect = True
    elif results:
        [result] = results
        _learn(scene, turn, result)
    else:
        may_wait = turn.is_unfinished and turn.intent != "remember"
        detail = f"nothing came of {turn}, which is {turn.status}"
        require(may_wait or turn.may_be_taken_back, KEPT, detail)


def _forget(scene, turn):
    """It surely takes the memory with those words, and may take one that only holds them."""
    layer = turn.layer
    turn.in_effect = True
    turn.is_in_review = True
    meant = statements.meaning(turn.sentence)
    fuller = {
        text for text in layer.vocabulary.alike if statements.adds_a_detail(text, turn.sentence)
    }
    named = layer.twin(turn.sentence)
    for memory in layer.having(*LIVE):
        if memory is named:
            layer.trash(memory)
        elif (meant | fuller) & statements.meaning(memory.text):
            scene.allow(memory, "trashed")
    for memory in layer.having("replaced", "expired"):
        if (meant | fuller) & statements.meaning(memory.text):
            scene.allow(memory, "trashed")
    for earlier in layer.turns[: layer.turns.index(turn)]:
        if earlier.sentence == turn.sentence and earlier.intent != "forget":
            earlier.taken_back = True


def _is_alike(one, other, vocabulary):
    return {one, other} in ({one}, set(vocabulary.rewordings), set(vocabulary.alike))


def _learn(scene, turn, result):
    layer = turn.layer
    turn.in_effect = True
    occasion = Occasion(turn, turn.sentence, turn.at)
    if result["outcome"] == "skipped":
        require(turn.intent != "remember", KEPT, f"{turn} was skipped")
        turn.is_in_review = True
    elif turn.intent == "explain":
        _draft(scene, turn, result, occasion)
    elif turn.intent == "remember":
        said(scene, layer, result, occasion)
    else:
        status = "pending" if layer.ask_first else "active"
        outdated = scene.llm.proposals[turn.sentence].pop(0)
        rivals = [memory for memory in layer.having(*CURRENT) if memory.text in outdated]
        memory = said(scene, layer, result, occasion, status)
        memory.outdates += rivals
        settle_replacements(scene, memory)


def _draft(scene, turn, result, occasion):
    """General knowledge waits with its author, unless they share it unasked."""
    layer = turn.layer
    is_shared = layer.always_share and not turn.scope and not layer.find(result["id"])
    if is_shared:
        suggested(scene, result["id"], Backer(layer, turn.sentence, turn))
    else:
        said(scene, layer, result, occasion, "draft", scope=turn.scope)


def suggested(scene, entry_id, backer, layer=None):
    """It waits for a moderator, as a new entry or behind one that says the same."""
    layer = layer or scene.public
    require(entry_id, ANSWERED, f"the suggestion “{backer.words}” has no id")
    entry = layer.find(entry_id) or layer.add(entry_id, backer.words, status="pending")
    is_the_same = statements.meaning(backer.words) == statements.meaning(entry.text)
    require(is_the_same, KEPT, f"“{backer.words}” was taken for {entry}")
    entry.back(backer)
    scene.touched.add(layer)
    scene.attend(entry)
    return entry
