import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.e2e


def test_a_topic_is_added_what_is_there_erased_and_the_topic_removed(visit, owner):
    for content in ("I take sertraline.", "I am allergic to penicillin.", "I live in Leeds."):
        owner.add(content)
    page = visit(owner, "/settings")
    page.get_by_label("Add a topic").fill("my health")
    page.keyboard.press("Enter")
    page.get_by_label("I am allergic to penicillin.").uncheck()
    page.get_by_role("button", name="Erase what is ticked").click()
    expect(page.locator("#toasts")).to_contain_text("Erased 1 memory")
    assert sorted(owner.contents()) == ["I am allergic to penicillin.", "I live in Leeds."]
    page.get_by_role("button", name="Remove my health").click()
    expect(page.get_by_role("button", name="Remove my health")).to_have_count(0)
    assert owner.namespace.never_remember == []
