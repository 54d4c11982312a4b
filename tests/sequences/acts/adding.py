"""Adding a memory by hand."""

from tests.sequences import browsing, statements
from tests.sequences.acts.base import a_person, act, call, memories, said
from tests.sequences.model import LIVE, Occasion


@act(on=a_person, weight=5)
def add(scene, layer):
    add_through_the_api(scene, layer, scene.sentence(layer), _extras(scene))


def add_through_the_api(scene, layer, text, extras):
    scene.tell(f"  “{text}” {extras}")
    item = {
        "content": text,
        "tags": sorted(extras.get("tags", [])),
        "local_only": extras.get("local_only", False),
        "expires_at": extras.get("ends"),
    }
    [result] = call(layer, "post", "memories", layer.named | {"items": [item]})["results"]
    return said(scene, layer, result, Occasion(None, text), **extras)


@act(on=a_person, weight=2)
def add_a_rival(scene, layer):
    unsaid = [text for text in layer.vocabulary.rivals if not layer.twin(text)]
    add_through_the_api(scene, layer, scene.pick(unsaid or layer.vocabulary.rivals), {})


@act(on=a_person, weight=2)
def add_on_the_page(scene, layer):
    _fill_in(scene, layer, scene.sentence(layer))


def _has_a_rewording(memory):
    return not memory.layer.is_shared and memory.text in memory.layer.vocabulary.rewordings


@act(on=memories(*LIVE, where=_has_a_rewording), weight=3)
def add_a_rewording_on_the_page(scene, memory):
    [other] = set(memory.layer.vocabulary.rewordings) - {memory.text}
    _fill_in(scene, memory.layer, other)


def _fill_in(scene, layer, text):
    extras = _extras(scene)
    scene.tell(f"  “{text}” {extras}")
    ends = extras.get("ends")
    reply = browsing.open_form(layer.keeper, "/memories/new").submit(
        content=text,
        tags=", ".join(extras.get("tags", [])),
        local_only=extras.get("local_only", False),
        expires_at=ends.date() if ends else "",
    )
    known = layer.twin(text)
    is_shown_a_rewording = reply.status_code == 200
    if is_shown_a_rewording:
        scene.check()  # Nothing changes before they choose.
        choice = scene.pick(["both", "both", "same", "cancel"])
        scene.tell(f"  and chooses: {choice}")
        if choice == "cancel":
            return
        if choice == "same":
            [known] = [m for m in layer.having(*LIVE) if m.id in reply.content.decode()]
        browsing.form_in(layer.keeper, reply).submit(**{choice: ""})
    if known:
        result = {"id": known.id}
    else:
        result = {"id": scene.newcomer(layer, "active")}
    said(scene, layer, result, Occasion(None, text), **extras)


def _extras(scene):
    extras = {}
    if scene.one_in(2):
        extras["tags"] = frozenset([scene.pick(statements.TAGS)])
    if scene.one_in(6):
        extras["local_only"] = True
    if scene.one_in(4):
        extras["ends"] = scene.end_date()
    return extras
