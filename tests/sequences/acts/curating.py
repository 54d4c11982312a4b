"""Editing, pinning, pausing, deleting, restoring and linking, and the days that pass."""

from datetime import timedelta

from memories import tasks
from tests.sequences import browsing, statements
from tests.sequences.acts.adding import add_through_the_api
from tests.sequences.acts.base import a_person, act, call, memories, personal
from tests.sequences.acts.chatting import let_the_worker_run
from tests.sequences.invariants import AS_LEFT, PRIVATE, moment, require
from tests.sequences.model import CURRENT, LIVE

DELETABLE = (*LIVE, "replaced", "expired")
PLACES = {"in": True, "out": False, "automatic": None}


@act(on=memories(*CURRENT), weight=2)
def edit(scene, memory):
    layer = memory.layer
    text = scene.sentence(layer)
    scene.tell(f"  to “{text}”")
    refused = layer.twin(text, besides=[memory])
    if scene.on_the_page():
        browsing.open_form(layer.keeper, f"/memories/{memory.id}/edit").submit(content=text)
    else:
        call(layer, "patch", f"memories/{memory.id}", {"content": text}, refused=refused)
    if not refused:
        memory.reword(text)


@act(on=memories(*CURRENT), weight=2)
def change_a_setting(scene, memory):
    setting = scene.pick(["tags", "local_only", "ends"])
    if setting == "tags":
        memory.tags ^= {scene.pick(statements.TAGS)}
        change = {"tags": sorted(memory.tags)}
    elif setting == "local_only":
        memory.local_only = not memory.local_only
        change = {"local_only": memory.local_only}
    else:
        end = scene.end_date()
        memory.ends = None if end == memory.ends else end
        change = {"expires_at": memory.ends}
    scene.tell(f"  {change}")
    call(memory.layer, "patch", f"memories/{memory.id}", change)
    memory.changed = True


@act(on=memories(*CURRENT))
def save_an_edit_that_went_stale(scene, memory):
    layer = memory.layer
    text = scene.sentence(layer)
    form = browsing.open_form(layer.keeper, f"/memories/{memory.id}/edit")
    change_a_setting(scene, memory)
    scene.tell(f"  and in the older tab “{text}”")
    reply = form.submit(content=text)
    if reply.status_code == 200:
        scene.check()  # Nothing is saved until they save again.
        browsing.form_in(layer.keeper, reply).submit()
    if not layer.twin(text, besides=[memory]):
        memory.reword(text)


@act(on=memories(*CURRENT, where=lambda memory: len(memory.wordings) > 1 or memory.tags), weight=2)
def restore_a_wording(scene, memory):
    layer = memory.layer
    revision = scene.pick(scene.seen[layer].export[memory.id]["revisions"])
    text = revision["content"]
    scene.tell(f"  version {revision['version']}, “{text}”")
    refused = layer.twin(text, besides=[memory])
    if scene.on_the_page():
        browsing.post(layer.keeper, f"/memories/{memory.id}/restore/{revision['version']}")
    else:
        route = f"memories/{memory.id}/revisions/{revision['version']}/restore"
        call(layer, "post", route, refused=refused)
    if not refused:
        memory.reword(text)
        memory.touched = True


@act(on=memories(*CURRENT))
def pin_or_unpin(scene, memory):
    memory.pinned = not memory.pinned
    memory.changed = True
    call(memory.layer, "patch", f"memories/{memory.id}", {"pinned": memory.pinned})


@act(on=personal(*CURRENT))
def choose_its_place_in_the_profile(scene, memory):
    place = scene.pick(name for name, value in PLACES.items() if value is not memory.in_profile)
    scene.tell(f"  {place}")
    memory.in_profile = PLACES[place]
    memory.changed = True
    if scene.on_the_page():
        browsing.post(memory.layer.keeper, f"/memories/{memory.id}/profile", {"place": place})
    else:
        call(memory.layer, "patch", f"memories/{memory.id}", {"in_profile": memory.in_profile})


@act(on=memories(*CURRENT), weight=2)
def pause_or_resume(scene, memory):
    [status] = set(CURRENT) - {memory.status}
    call(memory.layer, "patch", f"memories/{memory.id}", {"status": status})
    memory.move(status)
    memory.changed = True


@act(on=memories(*DELETABLE))
def delete(scene, memory):
    call(memory.layer, "delete", f"memories/{memory.id}")
    memory.layer.trash(memory)


@act(on=memories(*DELETABLE), weight=2)
def delete_and_undo(scene, memory):
    keeper = memory.layer.keeper
    reply = browsing.post(keeper, "/memories/act", {"action": "trash", "ids": [memory.id]})
    memory.layer.trash(memory)
    scene.check()
    browsing.post(keeper, browsing.undo_button(reply))
    restored(scene, memory)


@act(on=memories("trashed", "replaced", "expired"), weight=5)
def restore(scene, memory):
    if scene.on_the_page():
        browsing.post(memory.layer.keeper, f"/memories/{memory.id}/restore")
    else:
        route = f"memories/{memory.id}/restore"
        call(memory.layer, "post", route, refused=_has_no_place(memory))
    restored(scene, memory)


def _has_no_place(memory):
    return memory.place_to_return_to() in LIVE and memory.layer.twin(memory.text, memory.scope)


def restored(scene, memory):
    if _has_no_place(memory):
        return
    memory.layer.restore(memory)
    memory.touched = True
    if memory.has_ended and memory.status in LIVE:
        # Its last day passed while it was away. It may come back for good, or as expired.
        scene.allow(memory, "expired")
        if not moment(scene.shown(memory)["expires_at"]):
            memory.ends = None


@act(on=memories(*CURRENT), weight=2)
def act_on_several(scene, first):
    layer = first.layer
    others = [m for m in memories(*DELETABLE, "trashed")(scene) if m.layer is layer]
    chosen = list(dict.fromkeys([first, scene.pick(others), scene.pick(others)]))
    action = scene.pick(["pin", "unpin", "pause", "resume", "tag", "untag", "trash", "restore"])
    tag = scene.pick(statements.TAGS)
    if action in ("tag", "untag", "unpin"):
        chosen = [memory for memory in chosen if memory.status in CURRENT]
    if action == "restore":  # Of two with the same words, either might come back.
        chosen = list({memory.text: memory for memory in chosen}.values())
    scene.tell(f"  {action} ({tag}): {', '.join(map(str, chosen))}")
    request = {"action": action, "tag": tag, "ids": [memory.id for memory in chosen]}
    undo = None
    if scene.on_the_page():
        undo = browsing.undo_button(browsing.post(layer.keeper, "/memories/act", request))
    else:
        call(layer, "post", "memories/bulk", request)
    changed = [memory for memory in chosen if _apply(scene, action, tag, memory)]
    if undo and scene.one_in(2):
        scene.check()
        scene.tell("  and undoes it")
        browsing.post(layer.keeper, undo)
        for memory in changed:
            _apply(scene, OPPOSITES[action], tag, memory)


OPPOSITES = {
    "pin": "unpin",
    "unpin": "pin",
    "pause": "resume",
    "resume": "pause",
    "tag": "untag",
    "untag": "tag",
    "trash": "restore",
}


def _apply(scene, action, tag, memory):
    """Tells whether that changed it."""
    before = (memory.status, memory.pinned, memory.tags)
    match action, memory.status:
        case "pin" | "unpin", "active" | "paused":
            memory.pinned = action == "pin"
        case "pause", "active":
            memory.move("paused")
        case "resume", "paused":
            memory.move("active")
        case "tag", _:
            memory.tags |= {tag}
        case "untag", _:
            memory.tags -= {tag}
        case "trash", _:
            memory.layer.trash(memory)
        case "restore", "trashed" | "replaced" | "expired":
            restored(scene, memory)
    has_changed = before != (memory.status, memory.pinned, memory.tags)
    if has_changed and action not in ("trash", "restore"):
        memory.changed = True
    return has_changed


@act(on=memories(*CURRENT, where=lambda memory: len(memory.layer.having(*CURRENT)) > 1))
def link_and_perhaps_unlink(scene, memory):
    layer = memory.layer
    other = scene.pick(other for other in layer.having(*CURRENT) if other is not memory)
    scene.tell(f"  with {other}")
    link = call(layer, "post", "links", {"origin": memory.id, "target": other.id})
    memory.touched = other.touched = True
    is_kept = scene.one_in(2)
    if not is_kept:
        call(layer, "delete", f"links/{link['id']}")
    listed = [row["id"] for row in call(layer, "get", f"memories/{other.id}/links")["results"]]
    require((link["id"] in listed) == is_kept, AS_LEFT, f"the link from {memory} to {other}")


@act(on=memories(*CURRENT, where=lambda memory: len(memory.layer.having(*CURRENT)) > 1))
def mark_a_conflict(scene, memory):
    layer = memory.layer
    other = scene.pick(other for other in layer.having(*CURRENT) if other is not memory)
    scene.tell(f"  with {other}")
    request = {"origin": memory.id, "target": other.id, "kind": "conflicts"}
    link = call(layer, "post", "links", request)
    layer.know_conflict(memory, other)
    memory.touched = other.touched = True
    if scene.one_in(3):
        scene.check()
        scene.tell("  and removes the link")
        browsing.post(layer.keeper, f"/links/{link['id']}/remove")
        layer.drop_conflict(memory, other)


@act(on=lambda scene: [scene.ann])
def let_days_pass(scene, _):
    pass_days(scene, scene.pick([1, 3, 31]))


@act(on=personal("active", where=lambda memory: not (memory.pinned or memory.ends)))
def leave_it_for_over_a_year(scene, memory):
    """Upkeep then asks whether it is still true."""
    pass_days(scene, 400)


@act(on=a_person)
def add_two_that_are_alike(scene, layer):
    """Upkeep then asks whether to merge them."""
    for text in layer.vocabulary.alike:
        add_through_the_api(scene, layer, text, {})
    pass_days(scene, 1)


@act(on=memories(*CURRENT, "trashed", where=lambda m: m.ends or m.status == "trashed"), weight=2)
def wait_for_its_end(scene, memory):
    """The end of its last day, or of its time in the trash."""
    if memory.status == "trashed":
        pass_days(scene, 31)
    else:
        pass_days(scene, 3)


def pass_days(scene, days):
    scene.tell(f"  {days} days")
    scene.clock.shift(timedelta(days=days))
    scene.touched.update(scene.layers)
    tasks.keep_up()
    for layer in scene.layers:
        layer.keep_up()
    scene.check()
    let_the_worker_run(scene)


@act(on=personal(*LIVE, "trashed", "merged"))
def meddle_with_anothers(scene, memory):
    """Not even a moderator learns that it exists."""
    others = [
        layer.keeper for layer in [*scene.personal, scene.public] if layer is not memory.layer
    ]
    stranger = scene.pick(others)
    route = f"/api/v1/memories/{memory.id}"
    replies = [
        stranger.api.get(route),
        stranger.api.get(f"{route}/revisions"),
        stranger.api.patch(route, {"pinned": True}),
        stranger.api.delete(route),
        stranger.api.post(f"{route}/restore"),
        stranger.api.post(f"{route}/unmerge"),
        stranger.api.post(f"{route}/suggest", {}),
        stranger.api.post("/api/v1/memories/bulk", {"action": "trash", "ids": [memory.id]}),
        stranger.browser.get(f"/memories/{memory.id}"),
    ]
    statuses = [reply.status_code for reply in replies]
    require(set(statuses) == {404}, PRIVATE, f"{memory} gave {statuses}")
    stranger.call("post", "forget", {"memory_ids": [memory.id]})
