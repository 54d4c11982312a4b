"""A running MemoryHub, and what it holds about Open WebUI's users."""

import uuid
from functools import cached_property

import psycopg

from memoryhub.postgres.cluster import Cluster
from tests.support.server import Server, wait_for

SOURCES = """
    SELECT status FROM memories_source
    JOIN memories_namespace namespace ON namespace.id = namespace_id
    JOIN accounts_user person ON person.id = owner_id WHERE person.external_id = %s
"""


class Hub(Server):
    def __init__(self, webui):
        super().__init__(WEB_PROCESSES=1, LLM_RETRY_DELAYS="0")
        self.webui = webui

    def command(self, name, *arguments, typed=None, check=True):
        """Runs `connect` or the like, and types the admin's token unless told what else."""
        return self.run(
            name,
            self.webui.url,
            *arguments,
            input=typed or f"\n{self.webui.admin.token}\n",
            check=check,
        )

    def connect(self, *arguments, **options):
        output = self.command("connect", *arguments, **options).stdout
        route = "/api/v1/functions/id/memoryhub/valves"
        valves = self.webui.admin.get(route)
        # On a busy machine the usual limit would now and then leave a test without its memories.
        self.webui.admin.post(f"{route}/update", valves | {"timeout": 60})
        self.service_key = valves["key"]
        return output

    def call(self, account, method, route, body=None):
        with self.client(account.id) as client:
            reply = client.request(method, f"/api/v1/{route}", json=body)
        assert reply.is_success, reply.text
        return reply.json() if reply.content else None

    def add(self, account, content, in_profile=None, **fields):
        reply = self.call(account, "POST", "memories", {"items": [{"content": content, **fields}]})
        memory_id = reply["results"][0]["id"]
        if in_profile is not None:
            self.call(account, "PATCH", f"memories/{memory_id}", {"in_profile": in_profile})
        return memory_id

    def memories(self, account):
        return self.call(account, "GET", "memories")["results"]

    def contents(self, account):
        return sorted(memory["content"] for memory in self.memories(account))

    def sql(self, query, *parameters):
        with psycopg.connect(Cluster(self.data_dir).url) as connection:
            cursor = connection.execute(query, parameters)
            return [value for [value] in cursor] if cursor.description else None

    def sources(self, account):
        """The status of each turn that was retained."""
        return self.sql(SOURCES, account.id)

    def wait_for_turns(self, account, count=1):
        wait_for(
            lambda: (
                sum(status not in ("queued", "running") for status in self.sources(account))
                >= count
            )
        )

    @cached_property
    def latecomer(self):
        account = self.webui.add_user("Latecomer")
        account.switch_memory(True)
        self.choose(account, capture=False)
        return account

    def settle(self):
        """Returns once a later turn has arrived, so that whatever was on its way has too."""
        before = len(self.sources(self.latecomer))
        self.latecomer.complete(f"Message {uuid.uuid4()}")
        self.wait_for_turns(self.latecomer, before + 1)

    def choose(self, account, **choices):
        self.call(account, "PATCH", "settings", choices)

    def drain(self):
        self.settle()
        wait_for(
            lambda: (
                not self.sql("SELECT id FROM memories_source WHERE status IN ('queued', 'running')")
            )
        )
