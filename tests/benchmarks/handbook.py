"""Scores what employees' questions get from a handbook."""

import re
from statistics import mean

from tests.benchmarks import accuracy
from tests.support.server import wait_for

DATA = accuracy.load("handbook.json")


def score(block_for):
    """The share of questions whose answer is in the block, and of other requests that get none."""
    answered, sizes, silences = [], [], []
    for request in DATA["requests"]:
        block = block_for(request["text"])
        if request["answer"]:
            answered.append(_letters(request["answer"]) in _letters(block))
            sizes.append(len(block))
        else:
            silences.append(not block)
    return {"answered": mean(answered), "characters": mean(sizes), "silent": mean(silences)}


def over_http(server):
    """In a team's layer, which the people of the other benchmarks don't read."""
    files = [("file", (name, text.encode())) for name, text in DATA["files"].items()]
    with server.client("employee") as client:

        def call(method, route, **options):
            return client.request(method, route, **options).raise_for_status().json()

        call("PUT", "/api/v1/person", json={"teams": [{"id": "staff", "name": "Staff"}]})
        job = call("POST", "/api/v1/imports", files=files, data={"layer": "team", "team": "staff"})
        wait_for(lambda: call("GET", job["status_url"])["status"] == "done", 300)
        return score(lambda text: call("POST", "/api/v1/recall", json={"query": text})["context"])


def _letters(text):
    return re.sub(r"\W", "", text.lower())
