"""Recent changes, made through the gate as a chat makes them, and read through the API."""

import uuid

from memories.models import Channel, Progress
from memories.store import gate
from memories.store.candidate import Candidate


def learn(person, content, quote="", chat_id="chat", **fields):
    """As if the LLM had found it in a turn of its own. Returns the memory that holds it."""
    source = person.namespace.sources.create(
        external_id=uuid.uuid4().hex, chat_id=chat_id, status=Progress.DONE
    )
    candidate = Candidate(content, quote=quote or content, **fields)
    [result] = gate.admit(
        person.caller, person.namespace, [candidate], channel=Channel.CHAT, source=source
    )
    return result.memory


def listed(person, **filters):
    return person.call("get", "changes", filters)["results"]


def latest(person):
    return listed(person)[0]


def summary(person):
    """Newest first, as (action, the text, the texts before)."""
    return [
        (change["action"], change["content"], [earlier["content"] for earlier in change["before"]])
        for change in listed(person)
    ]


def undo(person, change, status=200):
    return person.call("post", f"changes/{change['id']}/undo", status=status)
