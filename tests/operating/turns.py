"""Turns that can be counted: each states one numbered fact, which the scripted LLM hands back."""

import json
import re
import threading

import httpx2

from tests.support.llm import fact, facts
from tests.support.server import wait_for


def statement(number):
    return f"My locker is number {number}"


def echo(request):
    said = request.turn["latest_message"] if request.turn else ""
    return facts(fact(said, said))


class Hang:
    """An LLM reply that doesn't come until the block ends."""

    def __init__(self):
        self.asked, self.released = threading.Event(), threading.Event()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.released.set()

    def __call__(self, request):
        self.asked.set()
        self.released.wait()
        return echo(request)


def retain(client, *numbers):
    jobs = {}
    for number in numbers:
        messages = [{"role": "user", "content": statement(number)}]
        reply = client.post("/api/v1/retain", json={"id": str(number), "messages": messages})
        assert reply.status_code == 202, reply.text
        jobs[number] = httpx2.URL(reply.json()["status_url"]).path
    return jobs


def upload(client, name, content, **options):
    """Leaves a file to the worker, and returns its import's status URL."""
    form = {"background": "true", **options}
    reply = client.post("/api/v1/imports", data=form, files={"file": (name, content)})
    assert reply.status_code == 202, reply.text
    return httpx2.URL(reply.json()["status_url"]).path


def import_chats(client, *numbers):
    """A chat for each number, in Open WebUI's export."""
    chats = []
    for number in numbers:
        said = {"role": "user", "content": statement(number), "timestamp": 1_700_000_000 + number}
        history = {"currentId": "m", "messages": {"m": said}}
        chats.append({"id": f"chat-{number}", "chat": {"title": "A chat", "history": history}})
    return upload(client, "chats.json", json.dumps(chats).encode())


def outcome(client, status_url, seconds=90):
    """A turn's or an import's status, once it is done or has failed."""

    def ended():
        status = client.get(status_url).raise_for_status().json()
        return status["status"] not in ("reading", "queued", "running") and status

    return wait_for(ended, seconds)


def assert_stored_once(client, jobs):
    """`jobs` maps each turn's number to its status URL."""
    assert {outcome(client, status_url)["status"] for status_url in jobs.values()} == {"done"}
    memories = client.get("/api/v1/memories").json()["results"]
    assert sorted(memory["content"] for memory in memories) == sorted(map(statement, jobs))
    assert {
        len(client.get(f"/api/v1/memories/{memory['id']}").json()["sources"]) for memory in memories
    } == {1}
    changes = client.get("/api/v1/changes").json()["results"]
    assert sorted(change["content"] for change in changes) == sorted(map(statement, jobs))


def recalled(client, query="Which is my locker?"):
    reply = client.post("/api/v1/recall", json={"query": query}).raise_for_status()
    return [memory["content"] for memory in reply.json()["memories"]]


def sign_in(browser, output):
    """With the password that `serve` printed."""
    browser.get("/signin").raise_for_status()
    form = {
        "username": "admin",
        "password": re.search(r"with the password (\S+)", output)[1],
        "csrfmiddlewaretoken": browser.cookies["memoryhub_csrf"],
    }
    return browser.post("/signin", data=form, headers={"Origin": str(browser.base_url).rstrip("/")})
