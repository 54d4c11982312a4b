"""The public layer: suggesting, withdrawing, moderating and reporting."""

from tests.sequences import browsing, statements
from tests.sequences.acts.adding import add_through_the_api
from tests.sequences.acts.base import accept, act, call, personal
from tests.sequences.acts.chatting import suggested
from tests.sequences.invariants import PUBLIC, require
from tests.sequences.model import CURRENT, Backer


def _entries(*statuses):
    return lambda scene: scene.public.having(*statuses)


@act(on=personal(*CURRENT))
def suggest_a_memory(scene, memory):
    text = scene.sentence(scene.public)
    scene.tell(f"  as “{text}”")
    result = call(memory.layer, "post", f"memories/{memory.id}/suggest", {"content": text})
    memory.touched = True
    suggested(scene, result["id"], Backer(memory.layer, text, memory))
    scene.attend(memory)


@act(on=lambda scene: scene.personal, weight=2)
def suggest_an_entry(scene, layer):
    _suggest(scene, layer, scene.sentence(scene.public))


@act(on=_entries("pending"), weight=3)
def suggest_the_same(scene, entry):
    [layer] = [layer for layer in scene.personal if layer is not entry.backers[0].layer]
    _suggest(scene, layer, _in_these_or_other_words(scene, entry))


def _suggest(scene, layer, text):
    scene.tell(f"  {layer}: “{text}”")
    request = {"layer": "public", "items": [{"content": text}]}
    [result] = call(layer, "post", "memories", request)["results"]
    suggested(scene, result["id"], Backer(layer, text))


def _in_these_or_other_words(scene, entry):
    if entry.text in statements.PUBLIC.rewordings:
        return scene.pick(statements.PUBLIC.rewordings)
    return entry.text


@act(on=lambda scene: [m for m in _entries("pending", "rejected")(scene) if m.backers], weight=3)
def withdraw(scene, entry):
    layer = entry.backers[0].layer
    scene.tell(f"  {layer}")
    if scene.on_the_page():
        browsing.post(layer.keeper, f"/public/{entry.id}/withdraw")
    else:
        call(layer, "delete", f"suggestions/{entry.id}")
    scene.public.withdraw(lambda other, backer: other is entry and backer.layer is layer)


@act(on=_entries("pending"), weight=5)
def approve(scene, entry):
    public = scene.public
    route = f"moderation/candidates/{entry.id}/approve"
    reply = entry.backers[0].layer.keeper.api.post(f"/api/v1/{route}", {})
    require(reply.status_code == 403, PUBLIC, f"approving one's own gave {reply.status_code}")
    text = entry.text
    if scene.one_in(4):
        text = scene.sentence(public)
        scene.tell(f"  as “{text}”")
    refused = public.twin(text, besides=[entry])
    if scene.on_the_page():
        browsing.open_form(scene.moderator, f"/moderation/{entry.id}").submit(content=text)
    else:
        call(public, "post", route, {"content": text}, refused=refused)
    if not refused:
        entry.reword(text)
        accept(scene, entry)


@act(on=_entries("pending"), weight=2)
def reject(scene, entry):
    request = {"ids": [entry.id], "decision": "reject", "reason": "Not so."}
    if scene.on_the_page():
        browsing.post(scene.moderator, "/moderation", request)
    else:
        call(scene.public, "post", "moderation/decisions", request)
    entry.move("rejected")


@act(on=_entries("pending"), weight=2)
def approve_and_undo(scene, entry):
    """In between, someone reports it. No answer to that may stand for a decision."""
    request = {"ids": [entry.id], "decision": "approve"}
    decided = browsing.post(scene.moderator, "/moderation", request)
    if not browsing.undo_button(decided):  # It has replaced an entry.
        accept(scene, entry)
        return
    call(scene.ben, "post", f"memories/{entry.id}/report", {"reason": "Out of date."})
    browsing.post(scene.moderator, "/moderation/undo", {"ids": [entry.id]})
    reports = call(scene.public, "get", "moderation/reports")["results"]
    is_asked_about = any(report["memory"]["id"] == entry.id for report in reports)
    require(not is_asked_about, PUBLIC, f"an answer could approve {entry}")
    scene.attend(entry)


@act(on=_entries("rejected"))
def think_again(scene, entry):
    refused = scene.public.twin(entry.text)
    call(scene.public, "post", f"memories/{entry.id}/restore", refused=refused)
    if not refused:
        entry.move("pending")


@act(on=_entries("active"))
def merge_a_suggestion_into_it(scene, entry):
    if not scene.public.having("pending"):
        _suggest(scene, scene.ben, scene.sentence(scene.public))
    if scene.public.having("pending"):  # Unless that repeated an approved entry.
        _merge(scene, scene.pick(scene.public.having("pending")), entry)


def _merge(scene, candidate, entry):
    scene.tell(f"  {candidate}")
    call(scene.public, "post", f"moderation/candidates/{candidate.id}/merge", {"into": entry.id})
    candidate.move("rejected")
    entry.tags |= candidate.tags


@act(on=lambda scene: [scene.public])
def add_as_a_moderator(scene, public):
    _add_as_a_moderator(scene, scene.sentence(public))


@act(on=_entries("pending"), weight=2)
def add_what_is_waiting(scene, entry):
    _add_as_a_moderator(scene, _in_these_or_other_words(scene, entry))


def _add_as_a_moderator(scene, text):
    add_through_the_api(scene, scene.public, text, {})


@act(on=_entries("active"), weight=2)
def report(scene, entry):
    reporter = scene.pick(scene.personal)
    if scene.on_the_page():
        browsing.post(reporter.keeper, f"/public/{entry.id}/report", {"note": "Out of date."})
    else:
        call(reporter, "post", f"memories/{entry.id}/report", {"reason": "Out of date."})
