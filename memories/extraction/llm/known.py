"""Chooses the memories that the LLM is shown: those that a message may outdate."""

from memories.extraction.llm import fitting
from memories.language import clauses, embedder, sentences, words
from memories.models import Memory, SiteSettings, Source
from memories.search import finding

MAX_EXCERPTS = 60


def near(source: Source, text: str, room: int, *, local_only: bool) -> list[Memory]:
    """Nearest first. Each clause's best match comes before any clause's second best."""
    if not source.namespace.memories.exists():
        return []
    site = SiteSettings.objects.get()
    reach = finding.Reach(source.namespace, scopes=[source.scope], local_only=local_only)
    ranked = [
        (place, -score, memory)
        for matches in _matches(reach, _excerpts(text), site)
        for place, (score, memory) in enumerate(matches)
    ]
    chosen: set[Memory] = set()
    for *_, memory in sorted(ranked, key=lambda match: match[:2]):
        # Never a part of one: the LLM might merge it, and lose the rest.
        cost = fitting.tokens(memory.content) + fitting.ENTRY_TOKENS
        if memory not in chosen and cost <= room and len(chosen) < site.shown_memories:
            chosen.add(memory)
            room -= cost
    by_score = (memory for *_, memory in sorted(ranked, key=lambda match: match[1]))
    return [memory for memory in dict.fromkeys(by_score) if memory in chosen]


def _excerpts(text: str) -> list[str]:
    parts = [clause.text for clause in clauses.split(text) if words.stems(clause.text)]
    return list(dict.fromkeys([text, *sentences.split(text), *parts]))[:MAX_EXCERPTS]


def _matches(
    reach: finding.Reach, excerpts: list[str], site: SiteSettings
) -> list[list[tuple[float, Memory]]]:
    """For each excerpt, best first. News may share only a name with what it outdates."""
    found = []
    for excerpt, vector in zip(excerpts, embedder.current().queries(excerpts), strict=True):
        scored = []
        for hit in finding.hybrid(reach, vector, words.stems(excerpt), site.shown_memories):
            score = hit.keywords
            if hit.vector is not None:
                score += float(hit.vector @ vector)
            if 1 - score <= site.shown_distance:
                scored.append((score, hit.memory))
        found.append(sorted(scored, key=lambda match: match[0], reverse=True))
    return found
