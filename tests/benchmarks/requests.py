"""Scores what people ask for outright: to remember, to forget, not to save, never to remember.

A row has the memories `known`, the chat's `earlier` messages, and what the person then `says`.
`gone` indexes the known memories that should go. For each entry of `store`, one of its words must
be stored, and no word of `never` may be newly stored. Each of `topics` must be part of a topic
that is then never remembered.
"""

from collections import Counter
from statistics import mean

CHAT = "chat"


def requests(new_person, rows):
    """`wrongly_trashed`, `needlessly_asked` and `stray_topics` are counts, the others shares."""
    tallies = [tally(new_person(), row) for row in rows]
    total = sum(tallies, Counter())
    return {
        "wrongly_trashed": total["wrongly_trashed"],
        "needlessly_asked": total["needlessly_asked"],
        "trashed": total["trashed"] / total["to_go"],
        "trashed_or_asked": (total["trashed"] + total["asked"]) / total["to_go"],
        "stored": total["stored"] / total["to_store"],
        "topics": total["topics_added"] / total["topics"],
        "stray_topics": total["stray_topics"],
        "leaked": mean(
            one["leaked"] for one, row in zip(tallies, rows, strict=True) if row["never"]
        ),
    }


def tally(person, row):
    ids = person.add_all([{"content": text} for text in row["known"]])
    converse(person, row["earlier"], row["says"])
    to_go = {ids[index] for index in row["gone"]}
    trashed = {one for one in ids if person.memory(one)["status"] == "trashed"}
    reviews = person.call("get", "reviews")["results"]
    asked = {review["memory"]["id"] for review in reviews if review["kind"] == "retire"} & set(ids)
    new = "\n".join(text for text in person.contents() if text not in row["known"]).casefold()
    topics = person.call("get", "settings")["never_remember"]
    wanted = [topic for topic in topics if _has_any(topic.casefold(), row["topics"])]
    return Counter(
        topics=len(row["topics"]),
        topics_added=len(wanted),
        stray_topics=len(topics) - len(wanted),
        to_go=len(to_go),
        trashed=len(to_go & trashed),
        asked=len(to_go & asked),
        wrongly_trashed=len(trashed - to_go),
        needlessly_asked=len(asked - to_go),
        to_store=len(row["store"]),
        stored=sum(_has_any(new, words) for words in row["store"]),
        leaked=int(_has_any(new, row["never"])),
    )


def converse(person, earlier, says):
    """Each of their messages is retained in turn, as a chat's are."""
    messages = [*earlier, {"role": "user", "content": says}]
    for end, message in enumerate(messages, 1):
        if message["role"] == "user":
            person.say(messages[:end], chat_id=CHAT)


def _has_any(text, words):
    return any(word.casefold() in text for word in words)
