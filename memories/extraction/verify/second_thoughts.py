"""Small words that say whether a statement takes another back or adds to it."""

from memories.extraction import quotes
from memories.extraction.turn import Turn
from memories.extraction.verify import grounding
from memories.language import clauses, entailment, words
from memories.store.candidate import Candidate
from policies.rules import LIKELY

# As `quotes.letters` spells them.
TAKING_BACK = ("actually", "imean", "nowait", "scratchthat", "correction")
ADDING = (
    " also ", " as well ", " in addition ", " on top ", " auch ", " ausserdem ", " zusatzlich ",
    " tambien ", " ademas ", " aussi ", " egalement ", " tambem ", " anche ", " ook ", " тоже ",
    " также ", "也", "还有",
)  # fmt: skip


def drop_taken_back(candidates: list[Candidate], turn: Turn) -> list[Candidate]:
    """Of "I love it … actually I hate it", an LLM may record both halves."""
    return [one for one in candidates if not _is_taken_back(one, candidates, turn)]


def only_adds(quote: str, content: str) -> bool:
    """As "I am also allergic to latex" does. An "also" about something else doesn't count."""
    stems = set(words.stems(content))
    parts = [clause.text for clause in clauses.split(quote)]
    telling = [part for part in parts if stems.intersection(words.stems(part))]
    return any(map(_has_an_adding_word, telling or parts))


def _has_an_adding_word(clause: str) -> bool:
    spaced = quotes.spaced(clause)
    return spaced.endswith(" too ") or any(word in spaced for word in ADDING)


def _is_taken_back(earlier: Candidate, candidates: list[Candidate], turn: Turn) -> bool:
    afterwards = turn.text.partition(earlier.quote)[2]
    if not any(word in quotes.letters(afterwards) for word in TAKING_BACK):
        return False
    subject = set(words.stems(earlier.content)) - grounding.USER
    return any(
        later is not earlier
        and later.quote in afterwards
        and not subject.isdisjoint(words.stems(later.content))
        and entailment.judge(later.content, earlier.content).contradiction >= LIKELY
        for later in candidates
    )
