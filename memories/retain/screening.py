"""Keeps a person's "Never remember" topics out of all that a turn leaves behind.

It comes after extraction, so it holds whatever an LLM answers.
"""

from dataclasses import replace

from memories.errors import RefusedError
from memories.extraction import explicit
from memories.extraction.findings import Findings, Retirement
from memories.extraction.turn import Turn
from memories.language import sentences, words
from memories.language.messages import Message
from memories.language.topics import Topics, clauses
from memories.models import Namespace, Source
from memories.retain import topic_list
from memories.store.candidate import Candidate

ON_A_TOPIC = "It is on a topic that you asked never to have remembered."
# A clause that opens with one of these goes on about what came before it.
POINTING_BACK = frozenset(
    {"he", "she", "they", "it", "his", "her", "their", "its", "that", "this", "which", "who"}
    | {"hes", "shes", "er", "sie", "él", "ella", "il", "elle", "он", "она", "他", "她"}
)
OPENING_WORDS = 2
# A quote that has lost a part must show it, or its message would seem to have been edited.
JOINT = " … "


def screen(source: Source, findings: Findings) -> None:
    """Lists the topics that the turn names, and takes all topics out of its findings."""
    namespace = source.namespace
    for topic in findings.never_remember:
        try:
            topic_list.add(namespace, topic_list.shortened(topic))
        except RefusedError as error:
            findings.refusals.append(str(error))
        else:
            source.listed_a_topic = True
    listed = [*namespace.never_remember, *findings.never_remember]
    if not listed or not (findings.candidates or findings.retirements):
        return
    sieve = Sieve(Topics(listed), Turn(source))
    screened = [sieve.candidate(candidate) for candidate in findings.candidates]
    for candidate, kept in zip(findings.candidates, screened, strict=True):
        if not kept:  # What it outdates has ended all the same.
            findings.retirements += [Retirement(pk, "", sure=True) for pk in candidate.replaces]
    findings.candidates = [candidate for candidate in screened if candidate]
    findings.refusals += [ON_A_TOPIC] * screened.count(None)
    findings.retirements = [
        replace(retirement, quote=JOINT.join(sieve.clear_parts(retirement.quote)))
        for retirement in findings.retirements
    ]


def forbids(namespace: Namespace, *texts: str) -> bool:
    """For what a chat's model saves by itself, with no turn behind it."""
    if not namespace.never_remember:
        return False
    return Topics(namespace.never_remember).touch("\n".join(texts))


def messages_to_keep(source: Source) -> list[Message]:
    """Of a turn that has to be read again. Empty if it holds nothing else."""
    if not (source.namespace.never_remember and source.messages):
        return source.messages
    topics = Topics(source.namespace.never_remember)
    turn = Turn(source)
    sieve = Sieve(topics, turn)
    *earlier, latest = source.messages
    # An answer takes up its question in other words, so the context goes as a whole.
    if any(topics.touch(message["content"]) for message in earlier):
        earlier = []
    if not sieve.on_topic:
        return [*earlier, latest]
    # Half of a request, or a pasted text without its introduction, would read as a statement.
    told = [one for one in turn.sentences if not _is_cut_request(one, sieve)]
    rest = "\n".join(sieve.clear_parts("\n".join(told)))
    if not words.stems(rest):
        return []
    return [*earlier, Message(role=latest["role"], content=rest)]


def _is_cut_request(sentence: str, sieve: "Sieve") -> bool:
    return explicit.is_request(sentence) and sieve.clear_parts(sentence) != [sentence]


class Sieve:
    """Knows which clauses of a turn's message are on a topic."""

    def __init__(self, topics: Topics, turn: Turn) -> None:
        self.topics = topics
        for message in turn.said_by("user"):
            topics.learn_names(message)
        self.on_topic = _on_topic(topics, turn.text, sentences.closing_question(turn.previous))
        clear = [clause for clause in clauses(turn.text) if clause not in self.on_topic]
        # The words that were said only on a topic.
        self.telling = _stems(*self.on_topic) - _stems(*clear)

    def candidate(self, candidate: Candidate) -> Candidate | None:
        """An LLM may word a fact so that only its quote shows the topic, or the other way round."""
        if self._tells(candidate.content):
            return None
        quote = candidate.quote
        parts = self.clear_parts(quote)
        if quote and parts != [quote]:
            quote = JOINT.join(part for part in parts if _stems(part) & _stems(candidate.content))
            if not quote:
                return None
        title = candidate.title
        if self._tells(title):
            title = ""
        tags = [tag for tag in candidate.tags if not self._tells(tag)]
        return replace(candidate, quote=quote, title=title, tags=tags)

    def clear_parts(self, text: str) -> list[str]:
        """The text itself, if none of it is on a topic."""
        parts = clauses(text)
        on_topic = _on_topic(self.topics, text)
        clear = [part for part in parts if not (part in on_topic or self.telling & _stems(part))]
        if clear == parts:
            return [text]
        return clear

    def _tells(self, text: str) -> bool:
        return bool(self.telling & _stems(text)) or self.topics.touch(text)


def _on_topic(topics: Topics, text: str, question: str = "") -> set[str]:
    """Its clauses that are, with those that carry on from them or answer a question on one."""
    found = set()
    carries_on = topics.touch(question)
    is_answer = carries_on
    for sentence in sentences.split(text):
        parts = clauses(sentence)
        covered = [part for part in parts if topics.cover(part)]
        if not covered and len(parts) > 1 and topics.cover(sentence):
            covered = parts
        for part in parts:
            leans_back = _points_back(part) or (is_answer and not sentences.is_first_person(part))
            carries_on = part in covered or (carries_on and leans_back)
            if carries_on:
                found.add(part)
        is_answer = False
    return found


def _points_back(clause: str) -> bool:
    opening = clause.casefold().replace("’", "'").split()[:OPENING_WORDS]
    bare = {word.partition("'")[0] for word in opening}
    return bool(POINTING_BACK & {*bare, clause[0]})


def _stems(*texts: str) -> set[str]:
    return set(words.stems(" ".join(texts)))
