"""MemoryHub on an operator's own Postgres, PgBouncer and Redis."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
import redis

from tests.operating import busy
from tests.operating.services import PgBouncer, Redis
from tests.operating.turns import Hang, assert_stored_once, echo, recalled, retain
from tests.support.server import Server, kill, wait_for

pytestmark = pytest.mark.e2e


def test_a_postgres_restart_in_mid_job_loses_nothing_and_needs_no_restart_of_ours(
    postgres, with_llm, llm
):
    with Server(**with_llm, DATABASE_URL=postgres.database()) as hub, hub.client("ann") as ann:
        with Hang() as hang:
            llm.say(hang)
            jobs = retain(ann, 1, 2)
            assert hang.asked.wait(90)
            postgres.stop()
            try:
                assert ann.get("/health").status_code == 503
                assert ann.get(jobs[1]).json()["error"]["code"] == "unavailable"
                wait_for(lambda: "broker" in hub.output)
            finally:
                postgres.start()
        assert_stored_once(ann, jobs | retain(ann, 3))
        assert not any(private in hub.output for private in ("locker", "a-real-pw"))


def test_pgbouncer_works_with_its_defaults_and_is_refused_where_it_shares_sessions(
    postgres, with_llm
):
    database = postgres.database()
    variables = with_llm | {"WEB_PROCESSES": 3}
    with PgBouncer(database) as pooler, Server(**variables, DATABASE_URL=pooler.url) as hub:
        assert "runs with MEMORYHUB_WEB_PROCESSES=1" in hub.output
        key = hub.service_key

        def talk(number):
            with hub.client(f"person {number}", key) as client:
                assert_stored_once(client, retain(client, number))
                assert recalled(client, "Which locker is mine?")

        with ThreadPoolExecutor(12) as threads:
            list(threads.map(talk, range(12)))
        hub.run("backup", "backup.zip")
        assert "ok    Database" in hub.run("doctor", check=False).stdout

        for mode, command in [("transaction", "doctor"), ("statement", "migrate")]:
            with PgBouncer(database, pool_mode=mode) as sharing:
                hub.variables["DATABASE_URL"] = sharing.url
                refused = hub.run(command, check=False)
            assert refused.returncode
            assert "Set pool_mode = session" in refused.stdout + refused.stderr


class TestScaledOut:
    """Two web servers and two workers, which all start at once on an empty database."""

    @pytest.fixture(scope="class")
    @classmethod
    def site(cls, postgres, with_llm):
        with Redis() as cls.broker, ExitStack() as stack:
            shared = with_llm | {
                "DATABASE_URL": postgres.database(),
                "BROKER_URL": cls.broker.url,
                "SECRET_KEY": "k",
            }
            cls.webs = [Server("--only", "web", **shared) for _ in range(2)]
            cls.workers = [
                Server("--only", "worker", **shared, WORKER_THREADS=3, LLM_KEY=key) for key in "ab"
            ]
            for server in cls.webs + cls.workers:
                stack.push(server).launch()
            for server in cls.webs + cls.workers:
                server.ready()
            yield

    def client(self, person, web=0):
        return self.webs[web].client(person, self.webs[0].service_key)

    def test_one_of_them_makes_the_admin(self, site):
        assert sorted("with the password" in web.output for web in self.webs) == [False, True]

    def test_turns_are_accepted_while_the_broker_is_down_and_stored_once_it_is_back(self, site):
        with self.client("ann") as ann:
            self.broker.stop()
            try:
                jobs = retain(ann, 1, 2)
                assert recalled(ann, "hello") == []
                wait_for(lambda: "The broker took no message" in self.webs[0].output)
            finally:
                self.broker.start()
            assert_stored_once(ann, jobs)
        wait_for(
            lambda: len([found for found in self.connections() if found["cmd"] == "brpop"]) == 2
        )

    def test_a_lost_message_only_delays_its_turn(self, site):
        workers = [process for worker in self.workers for process in worker.processes("celery")]
        with self.client("ben") as ben, redis.from_url(self.broker.url) as broker:
            for process in workers:
                process.suspend()
            try:
                wait_for(lambda: not broker.info()["blocked_clients"])
                jobs = retain(ben, 1)
                wait_for(
                    lambda: any(
                        b"tasks.process" in message for message in broker.lrange("celery", 0, -1)
                    )
                )
                broker.flushall()
            finally:
                for process in workers:
                    process.resume()
            assert_stored_once(ben, jobs)

    def long_jobs(self, team):
        return busy.LongJobs(self.client, self.webs[0].variables["DATABASE_URL"], team)

    def test_live_turns_go_first_and_both_workers_share_the_imports(self, site, llm):
        with self.long_jobs("support") as long_jobs:
            busy.assert_live_turns_go_first(long_jobs, llm, people=7, import_threads=2)
        long_jobs.assert_done_once()

    def test_a_worker_that_is_killed_under_load_loses_and_doubles_nothing(self, site, llm):
        people = [f"person {number}" for number in range(8)]

        def talk(person):
            with self.client(person, 0) as first, self.client(person, 1) as second:
                # The two overlap, as when a client repeats a request at another server.
                return retain(first, *range(4)) | retain(second, *range(2, 6))

        with ExitStack() as stack:
            [other] = self.workers[1].processes("celery")
            other.suspend()  # So that the long jobs go to the one that is killed.
            try:
                long_jobs = stack.enter_context(self.long_jobs("sales"))
            finally:
                other.resume()
            hang = stack.enter_context(Hang())
            threads = stack.enter_context(ThreadPoolExecutor(len(people)))
            llm.default = lambda request: (
                hang if request.headers["authorization"] == "Bearer a" else echo
            )(request)
            jobs = threads.map(talk, people)
            assert hang.asked.wait(90)
            kill(self.workers[0].processes())
        for person, theirs in zip(people, jobs, strict=True):
            with self.client(person, 1) as client:
                assert_stored_once(client, theirs)
        long_jobs.assert_done_once()

    def connections(self):
        with redis.from_url(self.broker.url) as broker:
            return broker.client_list()
