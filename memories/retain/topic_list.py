"""A person's list of topics never to remember."""

import textwrap
from collections.abc import Collection, Iterable

from django.db import transaction

from memories import limits
from memories.errors import RefusedError
from memories.language import words
from memories.models import Namespace
from memories.store import wording

FIELDS = ["never_remember", "new_topics"]


@transaction.atomic
def add(namespace: Namespace, topic: str) -> None:
    _lock(namespace)
    _save(namespace, [*namespace.never_remember, topic])


@transaction.atomic
def remove(namespace: Namespace, topic: str) -> None:
    _lock(namespace)
    _save(namespace, [other for other in namespace.never_remember if other != topic])


@transaction.atomic
def replace(namespace: Namespace, topics: Iterable[str]) -> None:
    _lock(namespace)
    _save(namespace, topics)


@transaction.atomic
def settle(namespace: Namespace, topics: Collection[str]) -> None:
    """Their owner has said what is to become of the memories that were already there."""
    _lock(namespace)
    namespace.new_topics = [topic for topic in namespace.new_topics if topic not in topics]
    namespace.save(update_fields=["new_topics"])


def shortened(topic: str) -> str:
    """For one that was said in a chat, where nobody would see an error."""
    return next(iter(textwrap.wrap(topic, limits.TOPIC_CHARS)), "").rstrip(".!。")


def _lock(namespace: Namespace) -> None:
    namespace.lock()
    namespace.refresh_from_db(fields=FIELDS)


def _save(namespace: Namespace, topics: Iterable[str]) -> None:
    distinct: dict[str, str] = {}
    for topic in map(_cleaned, topics):
        distinct.setdefault(words.fold(topic), topic)
    if len(distinct) > limits.TOPICS:
        raise RefusedError(
            f"“Never remember” holds up to {limits.TOPICS} topics. Remove one in Settings first."
        )
    settled = set(namespace.never_remember) - set(namespace.new_topics)
    namespace.never_remember = list(distinct.values())
    namespace.new_topics = [topic for topic in distinct.values() if topic not in settled]
    namespace.save(update_fields=FIELDS)


def _cleaned(topic: str) -> str:
    topic = " ".join(wording.clean_text(topic).split())
    if not words.stems(topic):
        raise RefusedError("A topic needs a word that says what it is about, as in “my health”.")
    if len(topic) > limits.TOPIC_CHARS:
        raise RefusedError(f"A topic holds up to {limits.TOPIC_CHARS} characters.")
    return topic
