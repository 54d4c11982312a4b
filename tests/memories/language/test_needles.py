import math
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from memories.language import needles, words
from memories.retain.clues import Clues
from tests.benchmarks.histories import sentences

TEXTS = st.lists(st.text("aAb é.", max_size=14), max_size=8)
STATEMENTS = st.lists(st.sampled_from(["I", "ski", "fly", "flies", "tea", "teal", "7", "17"])).map(
    " ".join
)


@given(TEXTS, TEXTS)
def test_it_finds_what_trying_each_pair_would(texts, others):
    wanted = {text for text in texts if any(words.overlap(text, other) for other in others)}
    assert needles.overlapping(texts, others) == wanted
    with patch.object(needles, "FEW", 0):
        assert needles.overlapping(texts, others) == wanted


@given(st.lists(STATEMENTS, max_size=4), STATEMENTS, st.sampled_from([0.5, 1]))
def test_a_message_fits_if_it_has_the_share_of_any_texts_clues(texts, message, share):
    clues = Clues(texts, share)
    assert clues.fit(message) == any(
        sum(clue in message.lower() for clue in own) >= math.ceil(share * len(own))
        for own in clues.of_each
    )


def test_a_text_is_searched_for_few_of_thousands_that_are_alike():
    searches = []

    class Watched(str):
        def __contains__(self, needle):
            searches.append(needle)
            return super().__contains__(needle)

    texts = sentences(5000)
    assert needles.Needles(texts).found_in(Watched(f"So {texts[-1]}")) == {texts[-1]}
    assert len(searches) < 100
