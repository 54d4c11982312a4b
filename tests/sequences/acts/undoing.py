"""Undoing one of Recent changes, at once or much later."""

from copy import copy

from tests.sequences import browsing, statements
from tests.sequences.acts.adding import add
from tests.sequences.acts.base import a_person, act, call, personal
from tests.sequences.acts.chatting import let_the_worker_run, send
from tests.sequences.acts.curating import DELETABLE, delete
from tests.sequences.invariants import LISTED, UNDONE, require
from tests.sequences.model import CURRENT, LIVE, now


def _is_quiet(layer):
    """No turn waits, so the next change is the only one."""
    return not any(turn.status == "queued" for turn in layer.turns)


def _is_plain(memory):
    return memory.text in memory.layer.vocabulary.sentences and _is_quiet(memory.layer)


@act(on=lambda scene: [layer for layer in a_person(scene) if _is_quiet(layer)])
def add_and_undo_the_change(scene, layer):
    _do_and_undo(scene, layer, lambda: add(scene, layer))


@act(on=personal(*LIVE, where=_is_plain), weight=3)
def tell_something_like_it_and_undo_the_change(scene, memory):
    """A rival replaces it, a rewording becomes its text, and a fuller one is merged from it."""
    words = memory.layer.vocabulary
    groups = (words.rivals, words.rewordings, words.alike)
    [group] = [group for group in groups if memory.text in group]
    sentence = scene.pick(other for other in group if other != memory.text)
    _do_and_undo(scene, memory.layer, lambda: _say(scene, memory.layer, "tell", sentence, sentence))


@act(on=personal(*DELETABLE, where=_is_plain))
def remove_and_undo_the_change(scene, memory):
    layer = memory.layer
    request = statements.request("Forget", memory.text)
    if scene.one_in(2):
        _do_and_undo(scene, layer, lambda: delete(scene, memory))
    else:
        _do_and_undo(scene, layer, lambda: _say(scene, layer, "forget", memory.text, request))


def _say(scene, layer, intent, sentence, content):
    for turn in layer.turns:
        if intent == "forget" and turn.is_unfinished:
            turn.may_be_taken_back = True
    send(scene, layer, intent, sentence, content)
    let_the_worker_run(scene)


def _do_and_undo(scene, layer, do):
    known = {change["id"] for change in layer.changes}
    fields = {memory: _copy(vars(memory)) for memory in layer.memories}
    conflicts = list(layer.conflicts)
    there = _what_is_there(scene, layer)
    asked = _questions(layer)
    in_use = _in_use(layer)
    do()
    scene.check()
    fresh = [change for change in layer.changes if change["id"] not in known]
    require(fresh or in_use == _in_use(layer), LISTED, f"{in_use} became {_in_use(layer)}")
    if not fresh:
        return
    for change in fresh:
        _undo(scene, layer, change)
    for memory in layer.memories:
        if memory in fields:
            _put_back(memory, fields[memory])
        else:
            _take_away(memory)
    layer.conflicts = conflicts
    now_there = _what_is_there(scene, layer)
    require(now_there == there, UNDONE, f"{there} is now {now_there}")
    asked_now = _questions(layer)
    require(asked <= asked_now, UNDONE, f"it no longer asks {asked - asked_now}")
    # What comes back is compared with the others, which may show a conflict that had been missed.
    for kind, *ids in asked_now - asked:
        is_real = kind == "conflict" and statements.are_rivals(*(layer.find(i).text for i in ids))
        require(is_real, UNDONE, f"it now asks {kind} about {ids}")


def _copy(fields):
    containers = {name: value for name, value in fields.items() if isinstance(value, list | set)}
    return fields | {name: copy(value) for name, value in containers.items()}


def _in_use(layer):
    return {memory.id: memory.text for memory in layer.having(*CURRENT)}


def _what_is_there(scene, layer):
    """Of the live memories all but their history, and the conflicts that the questions show."""
    memories = {}
    for memory in layer.having(*LIVE):
        shown = scene.shown(memory)
        del shown["version"], shown["updated_at"], shown["recalled_at"]
        links = call(layer, "get", f"memories/{memory.id}/links")["results"]
        shown["links"] = [
            link for link in links if link["descent"] != "unmerged" and link["kind"] != "conflicts"
        ]
        memories[memory.id] = shown
    return memories


def _questions(layer):
    questions = call(layer, "get", "reviews")["results"]
    return {(q["kind"], q["memory"]["id"], q["other"] and q["other"]["id"]) for q in questions}


def _undo(scene, layer, change):
    scene.tell(f"  and undoes: {change['action']} “{change['content']}”")
    route = f"changes/{change['id']}/undo"
    if scene.on_the_page():
        browsing.post(layer.keeper, f"/{route}")
    else:
        call(layer, "post", route)
    call(layer, "post", route, refused=True)


def _put_back(memory, fields):
    """Its history and the entry still tell what was undone."""
    undone_words = memory.words
    has_moved = memory.status != fields["status"]
    vars(memory).update(fields)
    memory.undone_words |= undone_words - memory.words
    memory.touched = True
    if has_moved:
        memory.since = now()


def _take_away(memory):
    layer = memory.layer
    layer.trash(memory)
    memory.former_parts = memory.parts
    memory.parts = []
    memory.outdates = []
    layer.conflicts = [pair for pair in layer.conflicts if memory not in pair]


def _changes_of(memory):
    return [change for change in memory.layer.changes if change["memory"]["id"] == memory.id]


@act(on=personal(*DELETABLE, "trashed", "merged", where=_changes_of), weight=2)
def undo_an_older_change(scene, memory):
    """One that can't be undone changes nothing. The model can follow the two plainest that can."""
    layer = memory.layer
    change = scene.pick(_changes_of(memory))
    if not change["can_undo"]:
        call(layer, "post", f"changes/{change['id']}/undo", refused=True)
    elif change["action"] == "added" and "pending" not in memory.earlier:
        _undo(scene, layer, change)
        _take_away(memory)
    elif change["action"] == "removed":
        _undo(scene, layer, change)
        memory.former_parts = []
        memory.move(memory.place_to_return_to())
        memory.touched = True
