"""Times recall for a person in many teams, in turns with one who has the same memories in none.

The teams hold other people's everyday memories, with their real vectors, and skip the gate.
"""

from statistics import median

from django.db import connection

from memories.curate import groups
from memories.search import vector_index
from tests.benchmarks import accuracy, scale
from tests.benchmarks.clients import HttpPerson
from tests.benchmarks.speed import ROUNDS, as_the_filter, seconds

TEAMS = 20
# The sizes of the teams of each person who is timed.
CASES = {
    "20 teams of 100": [100] * TEAMS,
    "19 of 100, one of 5,000": [100] * (TEAMS - 1) + [5000],
    "20 teams of 1,000": [1000] * TEAMS,
}
SETS = ("realistic/everyday.json", "realistic/more_everyday.json")


def filler():
    people = [person for name in SETS for person in accuracy.load(name)["people"]]
    texts = [text for person in people for text in person["memories"].values()]
    return scale.Filler(texts, noise=0)


def join(name, sizes, filler):
    person = scale.person(name)
    names = {f"{name} {number}": f"Team {number}" for number in range(len(sizes))}
    groups.follow(person.service, person, names)
    for group, size in zip(names, sizes, strict=True):
        filler.fill(groups.named(person.service, group, ""), size)
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE memories_memory")
        # Waits for the worker, if that has begun to build an index.
        cursor.execute("SELECT pg_advisory_lock(hashtextextended('vector index', 0))")
        vector_index.maintain()
        cursor.execute("SELECT pg_advisory_unlock_all()")


def latencies(server, items, queries):
    """For each case, the median seconds with the teams and without."""
    texts = filler()
    loner = HttpPerson(server, "in no team")
    loner.add_all(items)
    for name, sizes in CASES.items():
        member = HttpPerson(server, name)
        member.add_all(items)
        join(name, sizes, texts)
        times = {member: [], loner: []}
        turns = [member, loner]
        for query in queries * ROUNDS:
            turns.reverse()
            for person in turns:
                times[person].append(seconds(as_the_filter, person, query))
        yield name, median(times[member]), median(times[loner])
