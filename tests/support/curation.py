"""What a person's review list and pages hold, set up through the gate."""

import uuid
from urllib.parse import urlencode

from django.contrib.messages import get_messages

from memories.models import Memory, Progress, Review, Status
from memories.store import conflicts, gate
from memories.store.candidate import Candidate
from memories.templatetags.pages import undo_form


def keep(person, *contents, **fields):
    """Stores each as it stands, however alike they are, and returns the memories."""
    candidates = [Candidate(content, verbatim=True, **fields) for content in contents]
    return [result.memory for result in gate.admit(person.caller, person.namespace, candidates)]


def fresh(memory):
    return Memory.objects.get(pk=memory.pk)


def unsure(person, content="I might take up fencing."):
    return keep(person, content, status=Status.PENDING, quote=f"Hm. {content}")[0].reviews.get()


def shareable(person, content="A fathom is six feet."):
    return keep(person, content, status=Status.DRAFT, kind="definition")[0].reviews.get()


def conflict(person, older="My locker is 214.", newer="My locker is 241."):
    old, new = keep(person, older, newer)
    conflicts.flag(new, old)
    return new.reviews.get()


def duplicate(person, older="I keep bees.", newer="I keep two hives of bees."):
    old, new = keep(person, older, newer)
    return person.namespace.reviews.create(kind=Review.Kind.DUPLICATE, memory=new, other=old)


def failure(person, said="Remember that I row on Sundays."):
    messages = [{"role": "user", "content": said}]
    return person.namespace.sources.create(
        external_id=uuid.uuid4().hex,
        messages=messages,
        status=Progress.FAILED,
        error="The LLM could not be reached.",
    )


def skipped(person, content="I drink green tea every day."):
    """Under a policy that finds nothing new enough."""
    namespace = person.namespace
    namespace.policy.novelty_min = 1
    keep(person, "I like cycling.")
    gate.admit(person.caller, namespace, [Candidate(content, automatic=True, quote=content)])
    return namespace.decisions.get(outcome="skipped", candidate__content=content)


def told(response):
    """The last message that a page's action left."""
    return list(get_messages(response.wsgi_request))[-1]


def questions(person, route="reviews"):
    """The open ones, as (kind, the memory's text, the other's text)."""
    return [
        (row["kind"], row["memory"]["content"], row["other"] and row["other"]["content"])
        for row in person.call("get", route)["results"]
    ]


def answer(person, choice, about):
    """Answers the one open question that is about memories with just these texts."""
    [question] = [
        row
        for row in person.call("get", "reviews")["results"]
        if {end["content"] for end in (row["memory"], row["other"]) if end} == set(about)
    ]
    return person.call("post", f"reviews/{question['id']}/answer", {"answer": choice})


def merged(person, *ids, **fields):
    return person.call("post", "memories/merge", {"ids": ids, **fields})["id"]


def erase(person, *ids):
    person.call("post", "forget", {"memory_ids": ids})


def all_told(response):
    """Every message that a page's action left, and that the next page then shows."""
    return [str(message) for message in response.context["messages"]]


def undo(person, response):
    """Presses the Undo of the last message."""
    form = undo_form(told(response).extra_tags)
    body = urlencode(form["fields"])
    return person.browser.post(form["action"], body, "application/x-www-form-urlencoded")
