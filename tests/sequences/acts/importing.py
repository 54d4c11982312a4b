"""Importing and its undo, and reading an export back."""

import json

from memories.imports import running
from tests.sequences import browsing, statements
from tests.sequences.acts.base import a_person, act, call, memories, said
from tests.sequences.acts.chatting import let_the_worker_run
from tests.sequences.acts.erasing import wipe
from tests.sequences.invariants import KEPT, require
from tests.sequences.model import CURRENT, Import, Occasion
from tests.support import importing


def _imports(*statuses):
    def find(scene):
        jobs = [job for layer in scene.layers for job in layer.imports]
        return [job for job in jobs if job.status in statuses]

    return find


@act(on=lambda scene: [*a_person(scene), scene.public], weight=3)
def import_a_list(scene, layer):
    job = _preview(scene, layer, [scene.sentence(layer), scene.sentence(layer)])
    if not scene.one_in(4):
        start_an_import(scene, job)


def _was_imported(memory):
    is_plain = memory.text in memory.layer.vocabulary.sentences
    return is_plain and any(isinstance(occasion.origin, Import) for occasion in memory.occasions)


@act(on=memories(*CURRENT, where=_was_imported), weight=2)
def import_it_again(scene, memory):
    earlier = [o.origin for o in memory.occasions if isinstance(o.origin, Import)]
    start_an_import(scene, _preview(scene, memory.layer, [memory.text]))
    scene.attend(earlier[0])


def _preview(scene, layer, rows):
    rows = list(dict.fromkeys(rows))
    scene.tell(f"  {rows}")
    job_id = importing.send(layer.keeper, "\n".join(rows), layer=layer.kind, preview=True)["id"]
    job = Import(job_id, layer, rows)
    cancel = "button:-soup-contains('Cancel')"
    job.cancel_button = browsing.open_form(layer.keeper, f"/import/{job_id}", holding=cancel)
    layer.imports.append(job)
    scene.attend(job)
    return job


@act(on=_imports("preview"), weight=2)
def start_an_import(scene, job):
    layer = job.layer
    call(layer, "post", f"imports/{job.id}/start")
    _run_imports()
    job.status = "done"
    rows = call(layer, "get", f"imports/{job.id}/rows")["results"]
    for text, row in zip(job.rows, rows, strict=True):
        _imported(scene, job, text, row)
    scene.attend(job)


def _run_imports():
    """Without the turns, whose time an act chooses itself."""
    while job := running.due().first():
        running.run_slice(job.namespace_id)


def _imported(scene, job, text, row):
    layer = job.layer
    known = layer.find(row["id"])
    earlier = known and [o.words for o in known.occasions if isinstance(o.origin, Import)]
    if row["outcome"] == "rejected":
        trash = {memory.text for memory in layer.memories if memory.status == "trashed"}
        is_unwanted = text in layer.erased | trash
        require(is_unwanted, KEPT, f"the row “{text}” was refused: {row['reason']}")
    elif earlier and text in earlier:
        # What an import brought before is skipped, whatever has become of it since.
        known.occasions.append(Occasion(job, text, known.last_said))
    else:
        said(scene, layer, row, Occasion(job, text))


@act(on=_imports("preview", "done"))
def cancel_the_preview(scene, job):
    """Perhaps in a tab that has not seen the import being started."""
    if job.cancel_button:
        job.cancel_button.submit()
    if job.status == "preview":
        job.status = "dropped"
        job.layer.erased |= set(job.rows)


@act(on=_imports("done"), weight=3)
def undo_an_import(scene, job):
    layer = job.layer
    if scene.on_the_page():
        undo = "button:-soup-contains('Undo')"
        browsing.open_form(layer.keeper, f"/import/{job.id}", holding=undo).submit()
    else:
        call(layer, "post", f"imports/{job.id}/undo")
    job.status = "undone"
    doomed = []
    for memory in layer.unsay([job]):
        if memory.changed or (memory.touched and scene.shown(memory)):
            memory.occasions.append(Occasion(None, memory.text, job.sent_at))
        else:
            doomed.append(memory)
    displaced = [old for memory in doomed for old in layer.rivals_of(memory) if old not in doomed]
    layer.erase(doomed, with_parts=False)
    for old in displaced:
        if old.status == "replaced":
            scene.allow(old, old.place_to_return_to())
    scene.touched.update(scene.shared)


@act(on=lambda scene: [layer for layer in a_person(scene) if len(layer.memories) > 3])
def export_erase_and_import(scene, layer):
    """An export reads back whole, and what follows goes on as if nothing had happened."""
    let_the_worker_run(scene)
    scene.check()
    file = importing.exported(layer.keeper)
    kept = layer.memories
    conflicts = layer.conflicts
    layer.memories = []
    layer.conflicts = []
    wipe(scene, layer)
    layer.erased |= statements.sentences_in(file.decode())
    scene.check()

    job = Import(importing.send(layer.keeper, file, "export.json")["id"], layer, [], "restored")
    _run_imports()
    report = call(layer, "get", f"imports/{job.id}")
    require(not report["rejected"], KEPT, f"the export's rows were refused: {report['left_out']}")
    births = {row["id"]: row["created_at"] for row in json.loads(file)["memories"]}
    back = json.loads(importing.exported(layer.keeper))["memories"]
    new_ids = {row["created_at"]: row["id"] for row in back}
    for memory in kept:
        require(births[memory.id] in new_ids, KEPT, f"{memory} did not come back")
        memory.id = new_ids[births[memory.id]]
        memory.occasions = [Occasion(None, o.words, o.at) for o in memory.occasions]
        memory.occasions.append(Occasion(job, memory.text, memory.last_said))
    layer.memories = kept
    layer.conflicts = conflicts
