"""Takes what is to be forgotten out of the turns that are still unread."""

from collections.abc import Iterable

from django.db.models import Q, QuerySet
from django.db.models.fields.json import KT

from memories.extraction.explicit import backlog
from memories.language import speaker, words
from memories.language.needles import Needles
from memories.models import (
    UNFINISHED,
    Channel,
    Namespace,
    Progress,
    Source,
)
from memories.retain import order
from memories.retain.clues import Clues
from memories.search import indexing

NAMED_SHARE = 0.5  # Of its words, which a request shares with whatever it names.
LATEST_MESSAGE = KT("messages__-1__content")


def unsay_words(namespace: Namespace, texts: Iterable[str]) -> None:
    """For an erasure: a turn that still waits may say the same again."""
    texts = set(filter(None, texts))
    unfinished = namespace.sources.filter(status__in=UNFINISHED)
    if not (texts and unfinished.exists()):
        return
    erased = set(map(gist, texts))
    suspects = _narrowed(unfinished, Clues(texts))
    said = backlog.sentences_of(suspects.iterator())
    unsaid = {sentence for sentence in said if gist(sentence) in erased}
    unsay(with_context(unfinished, suspects), unsaid)


def gist(text: str) -> str:
    """The same for "I ski" and "User skis"."""
    return indexing.fingerprint(speaker.as_i(text))


def unread_to_forget(turn: Source) -> QuerySet[Source]:
    """The earlier turns, still unread, of which this one may ask to have something forgotten."""
    earlier = order.unfinished_before(turn)
    statements = backlog.to_be_forgotten(turn)
    if not statements:
        return earlier.none()
    named = [statement for statement in statements if words.stems(statement)]
    return _narrowed(earlier, Clues(named, NAMED_SHARE)) | earlier.filter(chat_id=turn.chat_id)


def _narrowed(turns: QuerySet[Source], clues: Clues) -> QuerySet[Source]:
    """Live turns are few, so all of them are taken."""
    fitting = []
    if clues.of_each:
        imported = turns.filter(channel=Channel.IMPORT).values_list("pk", LATEST_MESSAGE)
        fitting = [pk for pk, text in imported.iterator() if clues.fit(text or "")]
    return turns.filter(~Q(channel=Channel.IMPORT) | Q(pk__in=fitting))


def with_context(turns: QuerySet[Source], suspects: QuerySet[Source]) -> QuerySet[Source]:
    """Those that may hold the suspects' words: the next turns of a chat carry them along."""
    return turns.filter(chat_id__in=suspects.values("chat_id"))


def unsay(turns: QuerySet[Source], unsaid: set[str]) -> None:
    """Takes sentences out of turns that have yet to be read, or may be tried again."""
    if not unsaid:
        return
    needles = Needles(unsaid)
    for earlier in turns.iterator():
        messages = [dict(message) for message in earlier.messages]
        for message in messages:
            for sentence in needles.found_in(message["content"]):
                message["content"] = message["content"].replace(sentence, "").strip()
        if messages == earlier.messages:
            continue
        unchanged = turns.filter(pk=earlier.pk)
        if messages[-1]["content"]:
            unchanged.update(messages=messages)
        else:
            unchanged.update(status=Progress.DONE, messages=[], error="")
