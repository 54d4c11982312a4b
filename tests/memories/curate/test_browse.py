from datetime import UTC, datetime

import pytest

from memories.curate import browse
from memories.store import gate
from memories.store.candidate import Candidate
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


@pytest.mark.parametrize("layer", ["personal", "public", "team"])
def test_a_search_by_meaning_finds_every_match_and_a_bulk_act_takes_them_all(
    admin, support, layer, monkeypatch
):
    where, page, key = {"layer": layer}, {"personal": "/"}.get(layer, "/public"), layer
    count = 150
    if layer != "personal":  # The same in small, which spares embedding them.
        monkeypatch.setattr(browse, "SEARCH_RESULTS", 30)
        count = 45
    if layer == "team":
        admin.join(support)
        where["team"], page, key = "support", f"/teams/{support.pk}", support.key
    dogs = [Candidate(f"Dog {number} is a terrier.", verbatim=True) for number in range(count)]
    gate.admit(admin.caller, admin.caller.namespace(key), [*dogs, Candidate("Tax is due in May.")])
    search = {"q": "canine breeds"}
    assert admin.browser.get(page, search).context["page"].paginator.count == count
    assert admin.call("get", "memories", where | search)["count"] == count
    body = {"action": "pause", "filter": where | search}
    refusal = admin.call("post", "memories/bulk", body | {"count": 100}, 409)
    assert f"It had 100, and now has {count}." in str(refusal)
    assert len(admin.call("post", "memories/bulk", body | {"count": count})["changed"]) == count
    assert admin.contents(**where) == ["Tax is due in May."]


def test_better_matches_outside_the_filters_hide_nothing(owner):
    keep(owner, *(f"Canine breed {number} is a dog breed." for number in range(3)))
    keep(owner, "Take Pepper to the vet for her puppy jabs.", kind="todo")
    assert len(owner.contents(q="canine breeds")) == 3
    assert len(owner.contents(q="canine breeds", kind="todo")) == 1
