"""Which words of a message are the speaker's own."""

import pytest

from memories.extraction import plain
from memories.extraction.turn import Turn
from memories.models import Source

FACT = "I keep a boat in Split"


def turn(text):
    return Turn(Source(messages=[{"role": "user", "content": text}]))


@pytest.mark.parametrize(
    "text",
    [
        f"Help me reply to this email from my landlord:\n\nHello,\n\n{FACT}.\n\nRegards, Ivo",
        f"summarise this\n{FACT} and I sail every summer.",
        f"Fix the grammar, please: {FACT}.",
        f"Übersetze das ins Deutsche: {FACT}.",
        f'My uncle always says "{FACT} and that is all I need"',
        f"who wrote '{FACT} and I don't need more'?",
        f"what does this do\n```\n# {FACT}\n```",
        f"> {FACT}\nis he boasting?",
    ],
)
def test_pasted_words_are_not_the_speakers(text):
    assert turn(text).is_pasted(FACT)
    assert turn(text).is_pasted("i keep boats in split")
    assert "Split" not in " ".join(turn(text).sentences)
    assert plain.belief(turn(text), FACT) == 0


@pytest.mark.parametrize(
    "text",
    [
        FACT,
        f"A few things about me:\n{FACT}.\nI teach maths.",
        f"Some news: {FACT} now.",
        f"I need your advice.\n\n{FACT}. Should I sell it?",
        f"It's odd, but {FACT} and it's my parents' pride.",
        f'Translate "the mooring fee is due on the first of May". {FACT}.',
        f"Fix this:\n```\nx = = 1\n```\n{FACT}, by the way.",
        f'{FACT}. The form says "{FACT} or another port".',
        f"Summarise this:\n\nFees at all marinas rise by a tenth in May.\n\n{FACT}, will I pay?",
    ],
)
def test_the_speakers_own_words_are_not_taken_for_pasted(text):
    assert not turn(text).is_pasted(FACT)


@pytest.mark.parametrize("quote", ["", "the", "I own a vineyard"])
def test_a_quote_that_is_not_there_is_neither_pasted_nor_believed(quote):
    said = turn(f"Translate this: {FACT}")
    assert (said.is_pasted(quote), plain.belief(said, quote)) == (False, 0)


def test_belief_follows_the_quoted_clause_and_what_surrounds_it():
    said = turn("just dropped my fork. i work as a midwife, which shoes are best?")
    assert plain.belief(said, "i work as a midwife") >= plain.SURE_CHANCE
    assert plain.belief(said, "just dropped my fork") < 0.2
    assert plain.belief(turn("Imagine I work as a midwife."), "I work as a midwife") < 0.2
