import pytest

from memories.extraction import quotes

SAID = "Long day. ive been alergic to Sesame since 2019!! Ich wohne jetzt in Köln."


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ("alergic to Sesame", "alergic to Sesame"),
        ("I've been alergic to sesame", "ive been alergic to Sesame"),
        ("wohne jetzt in Koln", "wohne jetzt in Köln"),
        ("I have been allergic to sesame", "ive been alergic to Sesame since 2019!!"),
        ("allergic to sesame ... 2019", "ive been alergic to Sesame since 2019!!"),
        ("I now live in Cologne", "Ich wohne jetzt in Köln."),
    ],
)
def test_a_quote_is_found_as_it_was_typed(quote, found):
    assert quotes.locate(quote, SAID) == found


@pytest.mark.parametrize(
    "quote", ["", "…", "I am allergic to peanuts", "sesame since 2021", "I work as a plumber"]
)
def test_words_that_were_not_said_are_not_found(quote):
    assert quotes.locate(quote, SAID) == ""
