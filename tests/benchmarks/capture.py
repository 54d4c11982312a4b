"""Scores what is learnt from chats, with no LLM or with a model's recorded replies."""

import json
from difflib import get_close_matches
from statistics import mean

from memories.extraction import quotes

KNOWN_AT = "2026-01-10T12:00:00Z"
SAID_AT = "2026-05-12T12:00:00Z"


def playing_back(replies):
    """A script for the LLM. Masking may have changed a message since it was recorded."""

    def reply_to(request):
        if not request.turn:
            return "OK"
        [said] = get_close_matches(request.turn["latest_message"], replies, 1, 0.8)
        reply = replies[said]
        return reply if isinstance(reply, str) else json.dumps(reply)

    return reply_to


def chats(new_person, cases):
    """The share of lasting facts kept, and of chats that leave junk."""
    kept, junk = [], []
    for chat in cases:
        person = new_person()
        person.say(chat.messages, at=chat.at.isoformat())
        stored = _learnt(person)
        kept += chat.kept(stored)
        junk.append(bool(chat.junk(stored)))
    return {"kept": mean(kept), "junk": mean(junk)}


def updates(new_person, cases):
    """Whether the news is learnt, an outdated memory retired, and a compatible one spared."""
    learnt, retired, lost = [], [], 0
    for case in cases:
        person = new_person()
        person.add(case["known"], at=KNOWN_AT)
        person.say(case["says"], at=SAID_AT)
        news = [text for text in _learnt(person) if text != case["known"]]
        learnt.append(any(case["word"] in text.lower() for text in news))
        active = person.contents()
        if case["replaces"]:
            retired.append(case["known"] not in active)
        else:
            # A merge may have reworded it.
            gist = quotes.letters(case["known"].split()[-1])
            lost += not any(gist in quotes.letters(text) for text in active)
    return {"learnt": mean(learnt), "retired": mean(retired), "lost": lost}


def ordinary(new_person, requests):
    """What 100 messages that tell nothing about their writer leave behind."""
    memories = questions = 0
    for request in requests:
        person = new_person()
        person.say(request["text"])
        memories += len(person.contents())
        questions += len(person.contents(status="pending"))
        questions += len(person.call("get", "reviews")["results"])
    return {
        "memories": 100 * memories / len(requests),
        "questions": 100 * questions / len(requests),
    }


def _learnt(person):
    # A chat's date is fixed, so a fact that was rightly kept may have ended since.
    return person.contents() + person.contents(status="expired")
