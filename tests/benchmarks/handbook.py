"""Scores what employees' questions get from a handbook."""

import re
from pathlib import Path
from statistics import mean

from tests.benchmarks import accuracy
from tests.support.server import wait_for

DATA = accuracy.load("handbook.json")


def score(block_for, data=DATA):
    """The share of questions whose answer is in the block, and of other requests that get none."""
    answered, sizes, silences = [], [], []
    for request in data["requests"]:
        block = block_for(request["text"])
        if request["answer"]:
            answered.append(_letters(request["answer"]) in _letters(block))
            sizes.append(len(block))
        else:
            silences.append(not block)
    return {"answered": mean(answered), "characters": mean(sizes), "silent": mean(silences)}


def over_http(server, path):
    """In a team's layer, which the people of the other benchmarks don't read."""
    data = accuracy.load(path)
    team = Path(path).parent.name or "staff"
    files = [("file", (name, text.encode())) for name, text in data["files"].items()]
    with server.client(f"employee of {team}") as client:

        def call(method, route, **options):
            return client.request(method, route, **options).raise_for_status().json()

        call("PUT", "/api/v1/person", json={"teams": [{"id": team, "name": "Staff"}]})
        job = call("POST", "/api/v1/imports", files=files, data={"layer": "team", "team": team})
        wait_for(lambda: call("GET", job["status_url"])["status"] == "done", 300)
        return score(
            lambda text: call("POST", "/api/v1/recall", json={"query": text})["context"], data
        )


def _letters(text):
    return re.sub(r"\W", "", text.lower())
