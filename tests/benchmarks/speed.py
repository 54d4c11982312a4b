"""Times MemoryHub beside Mem0 and a bare embedder, in turns, so that a busy moment hits all."""

import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from statistics import median, quantiles

from django.conf import settings
from sentence_transformers import SentenceTransformer

from tests.benchmarks.clients import HttpPerson, Mem0Person

CLIENTS = 8
ROUNDS = 4


def seconds(action, *arguments):
    start = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - start


def p95(times):
    return quantiles(times, n=20)[-1]


def as_the_filter(person, query):
    return person.briefing(query, brief=True)


class Race:
    def __init__(self, server, mem0, items, queries):
        self.server, self.mem0, self.items, self.queries = server, mem0, items, queries
        self.ours, self.theirs = HttpPerson(server, "racer"), Mem0Person(mem0)
        for person in (self.ours, self.theirs):
            person.add_all(items)
            person.top(queries[0])

    def latency(self):
        """The median seconds of our recall, of Mem0's, and of SentenceTransformer.encode."""
        model = SentenceTransformer(settings.EMBEDDER, device="cpu")
        ours, theirs, bare = [], [], []
        for start in range(ROUNDS):
            queries = self.queries[start::ROUNDS]
            ours += [seconds(as_the_filter, self.ours, query) for query in queries]
            theirs += self.mem0.ask("seconds_each", self.theirs.name, queries, 1)
            bare += [seconds(model.encode, query) for query in queries]
        return median(ours), median(theirs), median(bare)

    def recalls_a_second(self):
        def client(number):
            person = HttpPerson(self.server, "racer")
            for query in self.queries[number::CLIENTS]:
                as_the_filter(person, query)

        ours = theirs = 0
        with ThreadPoolExecutor(CLIENTS) as threads:
            for _ in range(ROUNDS):
                ours += seconds(lambda: list(threads.map(client, range(CLIENTS))))
                theirs += seconds(
                    self.mem0.ask, "seconds_each", self.theirs.name, self.queries, CLIENTS
                )
        return [ROUNDS * len(self.queries) / total for total in (ours, theirs)]

    def adds_a_second(self):
        ours = theirs = 0
        for _ in range(ROUNDS):
            ours += seconds(HttpPerson(self.server).add_all, self.items)
            theirs += seconds(Mem0Person(self.mem0).add_all, self.items)
        return [ROUNDS * len(self.items) / total for total in (ours, theirs)]

    def p95_while_importing_and_idle(self):
        idle = [seconds(as_the_filter, self.ours, query) for query in self.queries]
        busy, queries = [], cycle(self.queries)
        with ThreadPoolExecutor(1) as thread:
            importing = thread.submit(self._import)
            while not importing.done():
                busy.append(seconds(as_the_filter, self.ours, next(queries)))
            importing.result()
        return p95(busy), p95(idle)

    def _import(self):
        for _ in range(ROUNDS):
            with self.server.client(f"importer {time.monotonic()}") as client:
                file = "\n".join(item["content"] for item in self.items)
                job = (
                    client.post("/api/v1/imports", files={"file": ("notes.txt", file)})
                    .raise_for_status()
                    .json()
                )
                while (status := client.get(job["status_url"]).json()["status"]) in (
                    "queued",
                    "running",
                ):
                    time.sleep(0.2)
                assert status == "done", status


def memory_in_use(server):
    """Bytes, with pages that several processes share counted once."""
    return sum(process.memory_full_info().pss for process in server.processes())
