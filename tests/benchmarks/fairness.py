"""How long a live turn waits while more people import chats than the worker has threads."""

import time
from contextlib import ExitStack

from tests.operating.turns import echo, import_chats, outcome, retain
from tests.support.llm import ScriptedLLM
from tests.support.server import Server, wait_for

PEOPLE = 16
TURNS = 15
CALL_SECONDS = 3
THREADS = 8
SAMPLES = 3


def slow_echo(request):
    time.sleep(CALL_SECONDS)
    return echo(request)


def waits(hub, llm, people=PEOPLE):
    """By who speaks: the longest time from a turn's 202 until it was done, in calls of the LLM."""
    with ExitStack() as stack:
        clients = [stack.enter_context(hub.client(f"fair {n}")) for n in range(people + 1)]
        bystander, *importers = clients
        llm.default = echo
        outcome(bystander, retain(bystander, 0)[0])  # The worker loads its models.
        llm.reset()
        llm.default = slow_echo
        imports = {client: import_chats(client, *range(100, 100 + TURNS)) for client in importers}
        wait_for(lambda: all(_is_queued(*started) for started in imports.items()), 600)
        wait_for(lambda: len(llm.requests) >= 2 * people, 600)  # Until a backlog has built up.
        found = {"someone else": 0, "an importer": 0}
        for number in range(1, SAMPLES + 1):
            for who, client in zip(found, (bystander, importers[-number]), strict=True):
                status_url = retain(client, number)[number]
                started = time.monotonic()
                assert outcome(client, status_url, 600)["status"] == "done"
                found[who] = max(found[who], (time.monotonic() - started) / CALL_SECONDS)
        return found


def _is_queued(client, status_url):
    return client.get(status_url).json()["messages"] == TURNS


def table():
    with ScriptedLLM() as llm:
        variables = {"LLM_URL": llm.url, "LLM_MODEL": "scripted", "WORKER_THREADS": THREADS}
        # A database of its own, or the other server's worker would take from the same queue.
        with Server(DATABASE_URL="", **variables) as hub:
            found = waits(hub, llm)
    lines = [f"| A live turn of, while {PEOPLE} people import | LLM calls |", "| --- | --- |"]
    return "\n".join(lines + [f"| {who} | {calls:.1f} |" for who, calls in found.items()])
