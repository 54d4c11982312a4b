"""Imports and exports as a person does through the API."""

import io
import json
import zipfile

from django.core.files.uploadedfile import SimpleUploadedFile

from memories.imports import running
from memories.imports.uploads import worker
from tests.support import people


def as_bytes(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content)).encode()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    """From contents by path."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return packed.getvalue()


def send(person, content, name="memories.txt", status=202, **options):
    """Uploads text, bytes or a value as JSON, and leaves it queued."""
    file = SimpleUploadedFile(name, as_bytes(content))
    reply = person.api.post("/api/v1/imports", {"file": file, **options}, format="multipart")
    assert reply.status_code == status, reply.content
    return reply.json()


def read_files():
    while job := worker.due().first():
        worker.read_next(job.namespace_id)


def work():
    """Reads the waiting files and runs every import that is due, and then the turns."""
    read_files()
    while job := running.due().first():
        running.run_slice(job.namespace_id)
    people.work()


def bring(person, content, name="memories.txt", **options):
    """Uploads, does the worker's part, and returns the report."""
    job = send(person, content, name, **options)
    work()
    return person.status(job)


def undo(person, job):
    return person.call("post", f"imports/{job['id']}/undo")


def exported(person, **options):
    reply = person.api.get("/api/v1/export", options)
    assert reply.status_code == 200, reply.content
    return reply.getvalue()


def comparable(export):
    """An export's memories with positions for ids, which are new after an import."""
    memories = json.loads(export)["memories"]
    position = {memory["id"]: number for number, memory in enumerate(memories)}
    for memory in memories:
        memory |= {"id": position[memory["id"]], "merged_into": position.get(memory["merged_into"])}
        links = [link | {"target": position[link["target"]]} for link in memory["links"]]
        memory["links"] = sorted(links, key=lambda link: (link["target"], link["kind"]))
    return memories


def chat(*texts, chat_id="chat-1", start=1710072000, **fields):
    """One item of Open WebUI's chat export, in which the user speaks first."""
    messages = {
        f"m{number}": {
            "parentId": f"m{number - 1}" if number else None,
            "role": "assistant" if number % 2 else "user",
            "content": text,
            "timestamp": start + 60 * number,
        }
        for number, text in enumerate(texts)
    }
    history = {"currentId": f"m{len(texts) - 1}", "messages": messages}
    return {
        "id": chat_id,
        "chat": {"title": "A chat", "models": ["llama"], "history": history},
        **fields,
    }
