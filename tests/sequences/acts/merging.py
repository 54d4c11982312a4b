"""Merging, and undoing it."""

from tests.sequences import browsing
from tests.sequences.acts.base import act, call, memories
from tests.sequences.acts.curating import restore
from tests.sequences.invariants import KEPT, require
from tests.sequences.model import CURRENT


@act(on=memories(*CURRENT, where=lambda m: len(m.layer.having(*CURRENT)) > 1), weight=4)
def merge(scene, first):
    layer = first.layer
    second = scene.pick(memory for memory in layer.having(*CURRENT) if memory is not first)
    parts = [first, second]
    joined = f"{first.text} {second.text}"
    text = scene.pick([joined, first.text, *layer.vocabulary.summaries])
    scene.tell(f"  with {second} as “{text}”")
    refused = layer.twin(text, besides=parts)
    if scene.on_the_page():
        url = f"/memories/merge?ids={first.id}&ids={second.id}"
        browsing.open_form(layer.keeper, url).submit(content=text)
    else:
        request = {"ids": [first.id, second.id], "content": text}
        call(layer, "post", "memories/merge", request, refused=refused)
    if not refused:
        merged(scene, text, parts)


def merged(scene, text, parts):
    layer = parts[0].layer
    whole_id = scene.newcomer(layer, "current")
    require(whole_id, KEPT, f"there is no merged memory “{text}”")
    scene.attend(layer.merge(whole_id, text, parts), *parts)


WHOLES = memories(*CURRENT, "expired", "replaced", "trashed", where=lambda memory: memory.parts)


@act(on=WHOLES, weight=4)
def undo_a_merge(scene, whole):
    layer = whole.layer
    if scene.on_the_page():
        browsing.post(layer.keeper, f"/memories/{whole.id}/unmerge")
    else:
        call(layer, "post", f"memories/{whole.id}/unmerge")
    layer.unmerge(whole)
    scene.attend(whole, *whole.former_parts)


@act(on=WHOLES, weight=2)
def undo_a_merge_and_keep_the_merged_one_too(scene, whole):
    undo_a_merge(scene, whole)
    scene.check()
    restore(scene, whole)
