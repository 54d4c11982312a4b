"""The systems under test, each as a source of new people."""

import http.client
import json
import os
import subprocess
import time
import uuid
from functools import cache
from pathlib import Path
from urllib.parse import urlencode

from sentence_transformers import SentenceTransformer

from tests.support.people import Person
from tests.support.server import ROOT, wait_for


class HttpPerson(Person):
    """Calls a running MemoryHub, on a kept-alive connection."""

    def __init__(self, server, name=None):
        self.connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=600)
        self.headers = {
            "Authorization": f"Bearer {server.service_key}",
            "Content-Type": "application/json",
            "X-MemoryHub-User": name or uuid.uuid4().hex,
        }
        self.used = time.monotonic()

    def call(self, method, route, body=None, status=200):
        if time.monotonic() - self.used > 30:
            self.connection.close()  # The server may have.
        if method == "get" and body:
            route, body = f"{route}?{urlencode(body)}", None
        self.connection.request(
            method.upper(), f"/api/v1/{route}", json.dumps(body).encode(), self.headers
        )
        reply = self.connection.getresponse()
        content, self.used = json.load(reply), time.monotonic()
        assert reply.status == status, content
        return content

    def status(self, job):
        return self.call("get", job["status_url"].partition("/api/v1/")[2])

    def say(self, chat, **fields):
        job = self.retain(chat, **fields)
        wait_for(lambda: self.status(job)["status"] == "done")


class Mem0:
    """Mem0, as a library in its own venv. `mem0_peer.py` is the other end."""

    def __init__(self, database_url, folder):
        self.process = subprocess.Popen(
            [
                ROOT / ".cache/mem0/bin/python",
                "-P",
                Path(__file__).with_name("mem0_peer.py"),
                database_url,
            ],
            env=os.environ
            | {"MEM0_TELEMETRY": "false", "MEM0_DIR": str(folder), "HF_HUB_DISABLE_TELEMETRY": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.communicate()

    def ask(self, action, *arguments):
        print(json.dumps([action, *arguments]), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())


class Mem0Person:
    def __init__(self, mem0):
        self.mem0, self.name = mem0, uuid.uuid4().hex

    def add_all(self, items):
        return self.mem0.ask("add_all", self.name, [item["content"] for item in items])

    def top(self, query):
        return self.mem0.ask("top", self.name, query)


class OpenWebUIPerson:
    """The rule of Open WebUI's own memory: the nearest eight, however far, in its block."""

    NEAREST = 8

    @staticmethod
    @cache
    def model():
        return SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")

    def add_all(self, items):
        self.texts = [item["content"] for item in items]
        self.vectors = self.model().encode(self.texts)

    def briefing(self, message):
        nearest = (self.vectors @ self.model().encode(message)).argsort()[-self.NEAREST :]
        lines = "\n".join(f"- {self.texts[index]}" for index in nearest)
        block = f"<memory_context>\n[Relevant Context]\n{lines}\n</memory_context>"
        return {"context": block, "relevant_context": block}
