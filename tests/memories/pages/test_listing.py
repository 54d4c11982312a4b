import html
import re

import pytest

from memories.pages.base import PAGE_SIZE
from tests.support.curation import all_told, fresh, keep, told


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


def act(person, action, *memories, query="", **fields):
    body = {"action": action, "ids": [memory.pk for memory in memories], **fields}
    return person.browser.post(f"/memories/act?{query}", body, follow=True)


def undo(person, page):
    [url] = [message.extra_tags for message in page.context["messages"] if message.extra_tags]
    return person.browser.post(url, follow=True)


def test_each_count_is_what_its_link_shows_with_the_other_filters_in_force(owner):
    keep(owner, "I ski.", tags=["sport"], pinned=True)
    keep(owner, "Wax the skis.", tags=["sport"], kind="todo")
    keep(owner, "Buy milk.", kind="todo", pinned=True)
    for status in ("paused", "expired", "trashed"):
        keep(owner, f"My skates are {status}.", tags=["sport"], status=status, pinned=True)
        keep(owner, f"Mend the {status} kettle.", kind="todo", status=status)
    for query in ("", "tag=sport", "kind=todo&status=trashed", "pinned=true&tag=sport"):
        page = owner.browser.get(f"/?{query}").text
        links = re.findall(r'<a href="/\??([^"]*)">\w+ <span>(\d+)</span>', page)
        assert len(links) >= 5
        for target, count in links:
            assert len(listed(owner, html.unescape(target))) == int(count), (query, target)
    assert "Trash</a>" in owner.browser.get("/?q=skis").text


def test_all_results_are_not_taken_if_one_has_come_for_one_that_went(owner, many):
    shown = owner.browser.get("/?tag=work").text
    [seen_at] = re.findall(r'name="seen_at" value="([^"]+)"', shown)
    selection = {"query": "tag=work", "everything": len(many), "seen_at": seen_at}
    assert all_told(act(owner, "unpin", **selection)) == ["Left 32 memories unchanged: not pinned."]
    act(owner, "trash", many[0])
    keep(owner, "I start at nine.", tags=["work"])
    assert "The list has changed" in all_told(act(owner, "forget", **selection))[0]
    assert len(listed(owner, "tag=work&page=2")) == 2


def test_the_numbers_in_a_message_add_up_to_the_selection(owner):
    three = keep(owner, "I ski.", "I skate.", "I row.")
    assert all_told(act(owner, "pause", three[0])) == ["Paused “I ski”."]
    paused = act(owner, "pause", *three)
    assert all_told(paused) == [
        "Left 1 memory unchanged: paused already, or not in use.",
        "Paused 2 memories.",
    ]
    act(owner, "trash", three[1])
    assert all_told(undo(owner, paused)) == [
        "Not undone for 1 memory: changed or erased since.",
        "Resumed “I row”.",
    ]
    assert all_told(act(owner, "forget", three[1])) == ["Erased 1 memory for good."]


def test_the_tag_box_takes_several_and_its_undo_leaves_those_that_were_there(owner):
    pair = [*keep(owner, "I ski.", tags=["sport"]), *keep(owner, "I skate.")]
    tagged = act(owner, "tag", *pair, tag="Sport, winter #ice")
    assert all_told(tagged) == ["Tagged 2 memories with #sport, #winter, #ice."]
    assert [fresh(memory).tags for memory in pair] == [["sport", "winter", "ice"]] * 2
    undo(owner, tagged)
    assert [fresh(memory).tags for memory in pair] == [["sport"], []]
    untagged = act(owner, "untag", *pair, tag="sport, winter")
    assert all_told(untagged)[-1] == "Took #sport, #winter off “I ski”."
    undo(owner, untagged)
    assert [fresh(memory).tags for memory in pair] == [["sport"], []]


def test_restoring_says_what_is_still_not_in_use_and_only_offers_a_true_undo(owner):
    pair = [*keep(owner, "I ski.", status="expired"), *keep(owner, "I skate.")]
    act(owner, "trash", *pair)
    restored = act(owner, "restore", *pair)
    assert all_told(restored) == ["Restored 2 memories. Back among the expired: 1."]
    assert all_told(undo(owner, restored)) == ["Moved 2 memories to the trash."]
    [replaced] = keep(owner, "I row.", status="replaced")
    revived = act(owner, "restore", replaced)
    assert [message.extra_tags for message in revived.context["messages"]] == [""]


def test_the_filters_come_before_the_rows(owner, many):
    page = owner.browser.get("/").text
    assert page.index('id="search"') < page.index('aria-label="Filters"') < page.index("data-row")
