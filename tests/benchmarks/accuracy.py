"""Scores a memory system.

`new_person()` gives an empty store with `add_all`, `top` and, for pairs, `contents`.
"""

import json
import re
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean

DATA = Path(__file__).parents[1] / "data"
ADVERSARIAL = 5  # LoCoMo's category for questions that have no answer.


def load(path):
    return json.loads((DATA / path).read_text(encoding="utf-8"))


def everyday(new_person, data):
    """The share of needed memories in the top 5, and of unrelated requests that recall nothing."""
    shares, silences = defaultdict(list), []
    for profile in data["people"]:
        person = new_person()
        ids = person.add_all([{"content": text} for text in profile["memories"].values()])
        id_of = dict(zip(profile["memories"], ids, strict=True))
        for request in profile["requests"]:
            top = person.top(request["text"])
            if needed := [id_of[name] in top for name in request["needs"]]:
                shares["recall"].append(mean(needed))
                shares[request["type"]].append(mean(needed))
            else:
                silences.append(not top)
    return {name: mean(values) for name, values in (shares | {"silent": silences}).items()}


def locomo(new_person, conversations):
    """The share of a question's evidence that the top 5 of the conversation's observations cite."""
    shares = []
    for conversation in conversations:
        person, cited = new_person(), defaultdict(set)
        items, citations = zip(*observations(conversation), strict=True)
        for memory_id, turns in zip(person.add_all(items), citations, strict=True):
            cited[memory_id] |= turns
        for question, evidence in questions(conversation):
            found = {turn for memory_id in person.top(question) for turn in cited[memory_id]}
            shares.append(len(evidence & found) / len(evidence))
    return mean(shares)


def observations(conversation):
    for session, by_speaker in conversation["observation"].items():
        when = conversation["conversation"][f"{session.removesuffix('_observation')}_date_time"]
        at = datetime.strptime(when, "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC).isoformat()
        for rows in by_speaker.values():
            yield from (({"content": text, "at": at}, _turns(cites)) for text, cites in rows)


def questions(conversation):
    for row in conversation["qa"]:
        if row["category"] != ADVERSARIAL and (evidence := _turns(row["evidence"])):
            yield row["question"], evidence


def pairs(new_person, data):
    """Of pairs added in turn: how many true ones are lost, and the share of rewordings merged."""
    lost, merged = [], []
    for pair in data:
        person = new_person()
        person.add_all([{"content": pair["old"]}, {"content": pair["new"]}])
        active = set(person.contents())
        still_true = {pair["old"], pair["new"]}
        if pair["relation"] == "replaces":
            still_true = {pair["new"]}
        if pair["relation"] == "same":
            merged.append(len(active) == 1)
        elif not still_true <= active:
            lost.append(pair)
    return {"lost": lost, "merged": mean(merged)}


def _turns(citation):
    return set(re.findall(r"D\d+:\d+", str(citation)))
