"""Large uploads to a running MemoryHub: how long they take, and what they cost everyone else."""

import json
import random
import time
import uuid
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import cycle

import psutil

from memories import limits

CHAT_BYTES = 100 * limits.MIB
EXPORT_BYTES = 10**9
EXPORT_CHAT_BYTES = 50 * 10**6
PICTURE_BYTES = 10**6
IDLE_RECALLS = 300
# Between recalls. With none, the client alone would keep a core busy.
PAUSE_SECONDS = 0.05
SAMPLES_A_SEARCH = 20  # For new processes, which takes far longer than a sample.
ROLES = {"gunicorn": "web", "celery": "worker"}


def messages(sentences, chance):
    """Of one chat: short questions, and answers of some 1,500 characters."""
    at = 1_700_000_000 + chance.randrange(10**7)
    for number in range(2 * chance.randint(1, 10)):
        role, length = (("user", 3), ("assistant", 25))[number % 2]
        text = " ".join(chance.choices(sentences, k=length))
        yield str(uuid.UUID(int=chance.getrandbits(128))), role, text, at + 60 * number


def open_webui_chat(said):
    """Its export holds each message twice."""
    tree, parent = {}, None
    for key, role, text, at in said:
        tree[key] = {"id": key, "parentId": parent, "role": role, "content": text, "timestamp": at}
        parent = key
    history = {"currentId": parent, "messages": tree}
    return {
        "id": parent,
        "chat": {"title": "A chat", "history": history, "messages": [*tree.values()]},
    }


def chatgpt_chat(said):
    tree, parent = {}, None
    for key, role, text, at in said:
        content = {"content_type": "text", "parts": [text]}
        message = {"id": key, "author": {"role": role}, "create_time": at, "content": content}
        tree[key] = {"id": key, "parent": parent, "message": message}
        parent = key
    return {"conversation_id": parent, "title": "A chat", "mapping": tree, "current_node": parent}


def write_chats(file, shape, sentences, size):
    """As many as fit into `size` bytes."""
    chance = random.Random(0)
    written = file.write(b"[")
    comma = b""
    while True:
        chat = comma + json.dumps(shape(messages(sentences, chance))).encode()
        if written + len(chat) >= size:
            break
        written += file.write(chat)
        comma = b","
    file.write(b"]")


def make_chats(path, sentences):
    with path.open("wb") as file:
        write_chats(file, open_webui_chat, sentences, CHAT_BYTES)


def make_export(path, sentences):
    chance = random.Random(0)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as export:
        with export.open("conversations.json", "w") as file:
            write_chats(file, chatgpt_chat, sentences, EXPORT_CHAT_BYTES)
        for number in range(EXPORT_BYTES // PICTURE_BYTES):
            picture = chance.randbytes(PICTURE_BYTES)
            export.writestr(f"file-{number}.png", picture, zipfile.ZIP_STORED)


def upload(client, path, background):
    """Returns the preview, and the seconds until the answer and until the preview."""
    start = time.perf_counter()
    options = {"preview": True, "background": background}
    with path.open("rb") as file:
        reply = client.post("/api/v1/imports", data=options, files={"file": file}, timeout=3600)
    answered = time.perf_counter() - start
    job = reply.raise_for_status().json()
    while job["status"] == "reading":
        time.sleep(1)
        job = client.get(job["status_url"]).json()
    assert job["status"] == "preview", job["error"]
    return job, answered, time.perf_counter() - start


class Growth:
    """Watches the resident memory of `serve`'s processes. Postgres's shared buffers don't count."""

    def __init__(self, server):
        self.server = server
        self.samples = 0
        self.roles = self.find()
        self.before = self.sizes()
        self.peaks = dict(self.before)

    def find(self):
        return {process: role for process in self.server.processes() if (role := role_of(process))}

    def sizes(self):
        sizes = {}
        for process, role in self.roles.items():
            with suppress(psutil.NoSuchProcess):
                memory = process.memory_info()
                sizes[process] = memory.rss
                if role == "Postgres":
                    sizes[process] -= memory.shared
        return sizes

    def sample(self):
        self.samples += 1
        if self.samples % SAMPLES_A_SEARCH == 0:
            self.roles |= self.find()
        for process, size in self.sizes().items():
            self.peaks[process] = max(self.peaks.get(process, 0), size)

    def by_role(self):
        """The most that one process of each grew, in MB. A new one grew from nothing."""
        most = dict.fromkeys(self.roles.values(), 0)
        for process, peak in self.peaks.items():
            role = self.roles[process]
            most[role] = max(most[role], round((peak - self.before.get(process, 0)) / 1e6))
        return most


def role_of(process):
    with suppress(psutil.NoSuchProcess):
        if process.name().startswith("postgres"):
            return "Postgres"
        return next((ROLES[word] for word in process.cmdline() if word in ROLES), None)
    return None


def measure(server, timed_recall, queries, path, *, background):
    """`timed_recall(query)` returns seconds. Idle is timed before the upload and after it."""
    queries = cycle(queries)

    def recall():
        time.sleep(PAUSE_SECONDS)
        return timed_recall(next(queries))

    with server.client(uuid.uuid4().hex) as client, ThreadPoolExecutor(1) as sender:
        idle = [recall() for _ in range(IDLE_RECALLS // 2)]
        growth = Growth(server)
        sending = sender.submit(upload, client, path, background)
        busy = []
        while not sending.done():
            busy.append(recall())
            growth.sample()
        job, answered, previewed = sending.result()
        idle += [recall() for _ in range(IDLE_RECALLS // 2)]
        client.post(f"{job['status_url']}/undo").raise_for_status()
    return {
        "answered": answered,
        "previewed": previewed,
        "growth": growth.by_role(),
        "busy": busy,
        "idle": idle,
    }
