from datetime import UTC, datetime

import pytest

from tests.support.curation import keep


@pytest.fixture
def stocked(owner):
    keep(owner, "My dog is called Pepper.", tags=["family"], at=datetime(2024, 1, 5, tzinfo=UTC))
    keep(
        owner,
        "I prefer trains to planes.",
        kind="preference",
        pinned=True,
        at=datetime(2024, 3, 10, tzinfo=UTC),
    )
    keep(
        owner,
        "My partner studies art.",
        title="Joris",
        tags=["family"],
        at=datetime(2024, 6, 1, tzinfo=UTC),
    )
    keep(owner, "I live in Tartu.", status="paused", at=datetime(2024, 7, 1, tzinfo=UTC))
    return owner


@pytest.mark.parametrize(
    ("filters", "last_words"),
    [
        ({}, ["art.", "planes.", "Pepper."]),
        ({"status": "current"}, ["Tartu.", "art.", "planes.", "Pepper."]),
        ({"status": "paused"}, ["Tartu."]),
        ({"kind": "preference"}, ["planes."]),
        ({"tag": "Family"}, ["art.", "Pepper."]),
        ({"pinned": True}, ["planes."]),
        ({"since": "2024-03-10", "until": "2024-03-10"}, ["planes."]),
        ({"q": "quantum physics"}, []),
    ],
)
def test_filters_narrow_the_list_and_the_newest_come_first(stocked, filters, last_words):
    assert [content.split()[-1] for content in stocked.contents(**filters)] == last_words


@pytest.mark.parametrize(
    ("query", "last_word"),
    [("pets", "Pepper."), ("Hund", "Pepper."), ("pepp", "Pepper."), ("joris", "art.")],
)
def test_a_search_finds_by_meaning_title_or_an_unfinished_word(stocked, query, last_word):
    assert stocked.contents(q=query)[0].endswith(last_word)


def test_a_search_finds_by_tag(stocked):
    assert set(stocked.contents(q="#family")) == {
        "My dog is called Pepper.",
        "My partner studies art.",
    }


def test_the_start_of_a_word_ranks_above_its_middle(stocked):
    found = stocked.contents(q="art", status="current")
    assert found.index("My partner studies art.") < found.index("I live in Tartu.")


@pytest.mark.parametrize("query", ["(", "100%", "a\\", "[x", "c++", "团子", "_", "***="])
def test_a_search_takes_any_sign_literally(owner, query):
    keep(owner, f"My note says {query} at the end")
    assert owner.contents(q=query) == [f"My note says {query} at the end"]
