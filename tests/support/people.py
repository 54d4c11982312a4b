"""A person as the tests meet them: through the API, the pages or the domain's functions."""

import uuid
from datetime import UTC, datetime
from functools import cached_property

from django.test import Client
from rest_framework.test import APIClient

from memories.access import Caller
from memories.retain import processing
from memoryhub.accounts.models import Key, User


class Person:
    def __init__(self, user, key=None):
        """With a service's `key`, that service acts for them."""
        self.user = user
        self.key = key or Key.objects.issue(user)
        self.headers = {"Authorization": f"Bearer {self.key}"} | (
            {"X-MemoryHub-User": user.external_id} if key else {}
        )
        self.api = APIClient(headers=self.headers)

    @classmethod
    def named(cls, username, **fields):
        return cls(User.objects.create_user(username, password="correct horse", **fields))

    def join(self, team, **fields):
        team.memberships.create(person=self.user, **fields)
        return self

    @property
    def caller(self):
        return Caller(User.objects.get(pk=self.user.pk))

    @property
    def namespace(self):
        return self.caller.personal

    @cached_property
    def browser(self):
        """A signed-in client for the pages."""
        client = Client()
        client.force_login(self.user, "django.contrib.auth.backends.ModelBackend")
        return client

    def call(self, method, route, body=None, status=None):
        """The JSON reply of a route under /api/v1. Its status must be `status`, or a success."""
        reply = getattr(self.api, method)(f"/api/v1/{route}", body)
        assert reply.status_code == status if status else reply.status_code < 300, (
            reply.status_code,
            reply.content,
        )
        return reply.json() if reply.content else None

    def add(self, content, layer="personal", team=None, **fields):
        """The gate's result: {outcome, id, reason}."""
        body = {"layer": layer, "items": [{"content": content, **fields}]}
        if team:
            body |= {"layer": "team", "team": team.external_id}
        return self.call("post", "memories", body)["results"][0]

    def add_all(self, items):
        """Their ids, in order."""
        batches = (items[start : start + 100] for start in range(0, len(items), 100))
        return [
            result["id"]
            for batch in batches
            for result in self.call("post", "memories", {"items": batch})["results"]
        ]

    def memory(self, memory_id):
        return self.call("get", f"memories/{memory_id}")

    def contents(self, **filters):
        return [memory["content"] for memory in self.call("get", "memories", filters)["results"]]

    def recall(self, query, **options):
        return self.call("post", "recall", {"query": query, **options})

    def recalled(self, query, **options):
        return [memory["content"] for memory in self.recall(query, **options)["memories"]]

    def briefing(self, chat, **options):
        """Asks as the filter in Open WebUI does, but for its `brief`."""
        if isinstance(chat, str):
            chat = [{"role": "user", "content": chat}]
        question = {
            "messages": chat,
            "standing": True,
            "at": datetime.now(UTC).isoformat(),
            "layers": ["personal", "public", "team"],
            "scopes": ["model:chat"],
            "model": "chat",
            "max_chars": 2000,
        }
        return self.call("post", "recall", question | options)

    def top(self, query):
        """The ids of up to five personal memories."""
        return [memory["id"] for memory in self.recall(query, layers=["personal"], k=5)["memories"]]

    def retain(self, chat, **fields):
        """Retains a message or a conversation, and leaves it queued."""
        messages = [{"role": "user", "content": chat}] if isinstance(chat, str) else chat
        return self.call(
            "post", "retain", {"id": str(uuid.uuid4()), "messages": messages, **fields}, 202
        )

    def status(self, job):
        return self.api.get(job["status_url"]).json()

    def say(self, chat, **fields):
        """Retains, does the worker's part, and returns the status."""
        job = self.retain(chat, **fields)
        work()
        return self.status(job)


def work():
    """Processes every turn that is due, as the worker would."""
    for namespace_id in set(processing.due().values_list("namespace", flat=True)):
        processing.process_namespace(namespace_id)
