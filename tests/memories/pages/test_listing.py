import pytest

from memories.pages.base import PAGE_SIZE
from tests.support.curation import keep, told


def listed(person, query=""):
    return [memory.content for memory in person.browser.get(f"/?{query}").context["page"]]


@pytest.fixture
def many(owner):
    keep(owner, "I ski.")
    return keep(
        owner, *(f"Locker {number} is mine." for number in range(PAGE_SIZE + 2)), tags=["work"]
    )


def test_the_list_is_paged_and_counts_what_each_filter_would_show(owner, many):
    owner.call("patch", f"memories/{many[0].pk}", {"status": "paused", "kind": "todo"})
    context = owner.browser.get("/").context
    assert (context["current"], dict(context["kinds"]), context["tags"]) == (
        33,
        {"fact": 32, "todo": 1},
        ["work"],
    )
    assert (len(listed(owner)), len(listed(owner, "page=2")), len(listed(owner, "page=99"))) == (
        PAGE_SIZE,
        3,
        3,
    )


def test_each_filter_in_force_is_shown_and_can_be_removed_alone(owner):
    chips = owner.browser.get("/?q=tea&tag=food&since=2024-03-01&page=2").context["chips"]
    assert chips == [("#food", "/?q=tea&since=2024-03-01"), ("From 1 Mar 2024", "/?q=tea&tag=food")]


def test_a_search_while_typing_gets_only_the_results(owner):
    keep(owner, "My dog is called Pepper.")
    text = owner.browser.get("/?q=pets", headers={"HX-Request": "true"}).text
    assert ("Pepper" in text, "<html" in text) == (True, False)


@pytest.mark.parametrize(
    ("query", "advice"),
    [
        ("", "Remember that"),
        ("q=tea", "Try other words"),
        ("status=trashed", "waits here for 30 days"),
    ],
)
def test_an_empty_list_says_what_to_do(owner, query, advice):
    assert advice in owner.browser.get(f"/?{query}").text


@pytest.mark.parametrize(
    ("query", "field"),
    [
        ("since=soon", "From"),
        ("until=9999-12-31", "To"),
        ("status=x", "Status"),
        ("q=%00", "Search"),
    ],
)
def test_a_bad_filter_is_named(owner, query, field):
    reply = owner.browser.get(f"/?{query}")
    assert (reply.status_code, f"{field}: " in reply.text) == (400, True)


def test_an_action_reaches_across_pages_and_can_be_undone(owner, many):
    message = told(
        owner.browser.post("/memories/act?tag=work", {"action": "trash", "everything": len(many)})
    )
    assert (str(message), listed(owner)) == ("Moved 32 memories to the trash.", ["I ski."])
    owner.browser.post(message.extra_tags)
    assert len(owner.contents()) == 33


def test_undo_leaves_alone_what_the_action_did_not_change(owner):
    earlier, later = keep(owner, "I ski.", "I skate.")
    owner.call("delete", f"memories/{earlier.pk}")
    message = told(
        owner.browser.post("/memories/act", {"action": "trash", "ids": [earlier.pk, later.pk]})
    )
    owner.browser.post(message.extra_tags)
    assert listed(owner) == ["I skate."]


def test_all_results_are_not_taken_if_they_changed_unseen(owner, many):
    reply = owner.browser.post("/memories/act", {"action": "forget", "everything": len(many)})
    assert "The list has changed" in str(told(reply))
    assert len(owner.contents()) == 33


def test_erasing_a_memory_from_its_own_page_leaves_that_page(owner):
    [memory] = keep(owner, "I ski.")
    here = {"Referer": f"http://testserver/memories/{memory.pk}"}
    assert (
        owner.browser.post(
            "/memories/act", {"action": "forget", "ids": memory.pk}, headers=here
        ).url
        == "/"
    )
