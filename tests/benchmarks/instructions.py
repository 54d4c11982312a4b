"""Scores which messages become instructions, and which instruction replaces which."""

from statistics import mean

from tests.benchmarks.capture import KNOWN_AT, SAID_AT


def chats(new_person, rows):
    """The share of instructions that are learnt, and of other messages that are taken for one."""
    made = {True: [], False: []}
    for row in rows:
        person = new_person()
        person.say(row["text"])
        made[row["instruction"]].append(bool(person.contents(kind="instruction")))
    return {"learnt": mean(made[True]), "mistaken": mean(made[False])}


def pairs(new_person, rows):
    """The share of contradicted instructions that are replaced, and of compatible ones.

    One that the newer only repeats is not lost, though its words give way.
    """
    replaced = {True: [], False: []}
    for row in rows:
        person = new_person()
        person.add(row["old"], kind="instruction", at=KNOWN_AT)
        person.add(row["new"], kind="instruction", at=SAID_AT)
        replaced[row["replaces"]].append(row["old"] in person.contents(status="replaced"))
    return {"replaced": mean(replaced[True]), "lost": mean(replaced[False])}
