"""Scores a memory system.

`new_person()` gives an empty store with `add_all`, `top` or `briefing` and, for pairs, `contents`.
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
    return _means(**shares, silent=silences)


def delivered(new_person, data):
    """The share of needed memories in what a chat is given, that block's size, and silence."""
    shares, sizes, silences = [], [], []
    for profile in data["people"]:
        person, memories = new_person(), profile["memories"]
        person.add_all([{"content": text} for text in memories.values()])
        for request in profile["requests"]:
            reply = person.briefing(request["text"])
            sizes.append(len(reply["context"]))
            if request["needs"]:
                shares.append(_share_in(reply["context"], memories, request["needs"]))
            else:
                silences.append(not reply["relevant_context"])
    return _means(delivered=shares, characters=sizes, silent=silences)


def chats(new_person, data, rows):
    """For long messages and follow-ups, by type: the share delivered or, if none is due, silent."""
    people = [new_person() for _ in data["people"]]
    for person, profile in zip(people, data["people"], strict=True):
        person.add_all([{"content": text} for text in profile["memories"].values()])
    scores = defaultdict(list)
    for row in rows:
        reply = people[row["person"]].briefing(row["messages"])
        memories = data["people"][row["person"]]["memories"]
        if row["needs"]:
            scores[row["type"]].append(_share_in(reply["context"], memories, row["needs"]))
        else:
            scores[f"{row['type']} silent"].append(not reply["relevant_context"])
    return _means(**scores)


def _share_in(block, memories, needs):
    return mean(" ".join(memories[name].split()) in block for name in needs)


def _means(**scores):
    return {name: mean(values) for name, values in scores.items() if values}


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
