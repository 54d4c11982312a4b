"""Says whether a model does better than no LLM on the same chats."""

from collections.abc import Sequence
from dataclasses import dataclass

from memories.extraction.trial import Attempt

# A wrong memory misleads every later chat, so it costs more than a right one gains.
JUNK_WEIGHT = 2
# Of the facts. A smaller lead is within what another choice of chats would change.
CLEAR_LEAD = 0.1


@dataclass(frozen=True)
class Tally:
    kept: int
    junk: int

    @classmethod
    def of(cls, attempts: Sequence[Attempt]) -> "Tally":
        kept = sum(sum(attempt.chat.kept(attempt.contents())) for attempt in attempts)
        junk = sum(bool(attempt.chat.junk(attempt.contents())) for attempt in attempts)
        return cls(kept, junk)

    @property
    def worth(self) -> int:
        return self.kept - JUNK_WEIGHT * self.junk


def in_words(model: str, attempts: Sequence[Attempt], unaided: Sequence[Attempt]) -> str:
    facts = sum(len(attempt.chat.keep) for attempt in attempts)
    ours = Tally.of(attempts)
    theirs = Tally.of(unaided)
    sentences = [
        f"{model} {_comparison(ours.worth - theirs.worth, facts)}.",
        f"It kept {ours.kept} of {facts} facts and left junk in {ours.junk} of {len(attempts)} "
        f"sample chats. With no LLM, {theirs.kept} were kept and {theirs.junk} had junk.",
    ]
    errors = [attempt.findings.error for attempt in attempts if attempt.findings.error]
    if errors:
        sentences.append(f"{len(errors)} of its calls failed. {errors[-1]}")
    return " ".join(sentences)


def _comparison(lead: int, facts: int) -> str:
    if abs(lead) <= CLEAR_LEAD * facts:
        return "does about as well as no LLM, so a larger model is worth a try"
    if lead > 0:
        return "does better than no LLM"
    return "does worse than no LLM, so choose another model or none"
