"""Long jobs that are caught half done, for a fault or a live turn to meet."""

import threading
from collections import defaultdict
from contextlib import ExitStack, contextmanager

import psycopg

from tests.operating.turns import assert_stored_once, echo, import_chats, outcome, retain, upload
from tests.support import documents
from tests.support.llm import facts
from tests.support.server import wait_for

LINES = 600  # More than a batch.
TURNS = 3
FIRST_IMPORTED = 1000
HANDBOOK = {"Jury duty": "summons", "Sickness": "before ten", "Holidays": "28 days"}
# They hold up a file's second batch of rows, and the last statement of a document's update.
BRAKES = f"""
    CREATE OR REPLACE FUNCTION brake() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NEW; END';
    CREATE OR REPLACE TRIGGER brake BEFORE INSERT ON memories_importrow
        FOR EACH ROW WHEN (NEW.place = 'Line {LINES}') EXECUTE FUNCTION brake();
    CREATE OR REPLACE TRIGGER brake BEFORE UPDATE ON memories_document
        FOR EACH ROW EXECUTE FUNCTION brake();
    SELECT pg_advisory_lock(1);
"""
HELD_UP = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND objid = 1 AND NOT granted"
UNQUEUED = "SELECT count(*) FROM memories_import WHERE name = 'chats.json' AND status <> 'done'"
NO_ROOM = """
    CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END'
"""


def join(client, team):
    client.put("/api/v1/person", json={"teams": [{"id": team, "name": team}]}).raise_for_status()


def send_handbook(client, team, text, **options):
    return upload(client, "leave.md", text.encode(), layer="team", team=team, **options)


def assert_handbook_was_updated_once(client, team, status_url):
    report = outcome(client, status_url)
    assert report["status"] == "done", report["error"]
    assert documents.counts(report) == {"new": 1, "changed": 1, "gone": 1, "unchanged": 1}
    [document] = client.get("/api/v1/documents", params={"layer": "team", "team": team}).json()[
        "results"
    ]
    passages = client.get(f"/api/v1/documents/{document['id']}/passages").json()["results"]
    for passage, (heading, words) in zip(passages, HANDBOOK.items(), strict=True):
        assert (heading in passage["section"], words in passage["content"]) == (True, True)
    assert [passage["version"] for passage in passages] == [1, 1, 2]


class LongJobs:
    """In its block an upload is half read, and a team's handbook half updated."""

    def __init__(self, client_of, database, team):
        self.client_of, self.database, self.team = client_of, database, team

    def __enter__(self):
        with self._as("editor") as editor, self._as("uploader") as uploader, ExitStack() as stack:
            join(editor, self.team)
            first = send_handbook(editor, self.team, documents.FIRST)
            assert outcome(editor, first)["status"] == "done"
            self.connection = psycopg.connect(self.database, autocommit=True)
            stack.callback(self.connection.close)
            self.connection.execute(BRAKES)
            self.update = send_handbook(editor, self.team, documents.SECOND)
            self.wait_until(HELD_UP, 1)
            lines = "\n".join(f"I own stamp number {number}" for number in range(LINES))
            self.upload = upload(uploader, "stamps.txt", lines.encode(), preview="true")
            self.wait_until(HELD_UP, 2)
            stack.pop_all()
        return self

    def __exit__(self, *exception):
        self.connection.close()

    def wait_until(self, query, count):
        wait_for(lambda: self.connection.execute(query).fetchone() == (count,))

    def assert_done_once(self):
        with self._as("editor") as editor, self._as("uploader") as uploader:
            report = outcome(uploader, self.upload)
            assert (report["status"], report["total"]) == ("preview", LINES)
            assert_handbook_was_updated_once(editor, self.team, self.update)

    def _as(self, role):
        return self.client_of(f"{role} of {self.team}")


class HeldImports:
    """An LLM that answers a live turn at once, and an imported one only when it is let through."""

    def __init__(self, people):
        self.asked, self.answered = [], []
        self.gates = [threading.Semaphore(0) for _ in range(people)]

    def __call__(self, request):
        number = int(request.turn["latest_message"].split()[-1])
        if number < FIRST_IMPORTED:
            return echo(request)
        person, turn = divmod(number - FIRST_IMPORTED, TURNS)
        self.asked.append((person, turn))
        self.gates[person].acquire()
        self.answered.append((person, turn))
        return facts()

    def numbers_of(self, person):
        return [FIRST_IMPORTED + person * TURNS + turn for turn in range(TURNS)]

    def let_all_through(self):
        for gate in self.gates:
            gate.release(TURNS)


def assert_live_turns_go_first(long_jobs, llm, *, people, import_threads):
    """Counts the LLM's calls while `people` import chats. Returns their order: (person, turn)."""
    llm.default = held = HeldImports(people)
    with ExitStack() as stack:
        stack.callback(held.let_all_through)
        bystander, *importers = (
            stack.enter_context(long_jobs.client_of(f"chatter {number}"))
            for number in range(people + 1)
        )
        imports = [import_chats(one, *held.numbers_of(n)) for n, one in enumerate(importers)]
        long_jobs.wait_until(UNQUEUED, 0)
        wait_for(lambda: len(held.asked) == import_threads)
        being_read = [person for person, _ in held.asked]
        in_line = min(set(range(people)) - set(being_read))

        for client in (bystander, importers[in_line]):
            assert_stored_once(client, retain(client, 1))
        assert (len(held.asked), held.answered) == (import_threads, [])

        live = retain(importers[being_read[0]], 1)
        held.gates[being_read[0]].release()
        assert_stored_once(importers[being_read[0]], live)
        assert len(held.answered) == 1

        held.let_all_through()
        for client, status_url in zip(importers, imports, strict=True):
            assert outcome(client, status_url)["messages_read"] == TURNS
    read = defaultdict(list)
    for person, turn in held.asked:
        read[person].append(turn)
    assert list(read.values()) == [list(range(TURNS))] * people
    return held.asked


@contextmanager
def full_disk(database, *tables):
    """Postgres refuses new rows in these tables with the error that it gives for a full disk."""
    with psycopg.connect(database, autocommit=True) as connection:
        connection.execute(NO_ROOM)
        try:
            for table in tables:
                connection.execute(
                    f"CREATE TRIGGER no_room BEFORE INSERT ON {table} EXECUTE FUNCTION no_room()"
                )
            yield
        finally:
            connection.execute("DROP FUNCTION no_room CASCADE")
