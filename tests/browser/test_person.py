import pytest
from playwright.sync_api import expect

from memories.pages.base import PAGE_SIZE
from tests.support import curation
from tests.support.changes import learn
from tests.support.curation import keep
from tests.support.people import work

pytestmark = pytest.mark.e2e


def rows(page):
    return page.locator("[data-row] a.words")


def press(page, key, then):
    """Presses a key, and waits until the page has said what it did."""
    page.keyboard.press(key)
    expect(page.get_by_role("status")).to_contain_text(then)


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def test_a_newcomer_comes_by_link_and_curates_by_keyboard(visit, guest):
    page = visit(
        None,
        guest.call("post", "signin-links", {"name": "Åsa"})["url"].removeprefix(
            "http://testserver"
        ),
    )
    expect(page.get_by_text("Nothing is remembered yet")).to_be_visible()
    keep(guest, "I live in Ghent.")

    page.keyboard.press("a")
    expect(page.get_by_role("textbox", name="Memory")).to_be_focused()
    page.keyboard.type("My dog is called Pepper")
    press(page, "Control+Enter", "Remembered “My dog is called Pepper”.")
    expect(rows(page)).to_have_text(["My dog is called Pepper", "I live in Ghent."])

    page.keyboard.type("je")
    expect(page.get_by_role("textbox", name="Memory")).to_be_focused()
    page.keyboard.type("mint.")
    press(page, "Control+Enter", "Saved “My dog")
    press(page, "p", "Pinned “My dog is called Peppermint”.")
    press(page, "s", "Paused “My dog is called Peppermint”.")
    press(page, "d", "Moved “My dog is called Peppermint” to the trash.")
    expect(page.locator("[data-row]")).to_be_focused()
    press(page, "u", "Restored “My dog is called Peppermint”. It is still paused.")
    assert guest.contents(status="paused", pinned=True) == ["My dog is called Peppermint."]

    page.keyboard.type("/pets")
    expect(rows(page)).to_have_text(["My dog is called Peppermint."])
    page.wait_for_url("**/?q=pets")
    page.keyboard.press("Escape")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Add a memory")


def test_a_returning_person_undoes_a_change_once_however_often_they_press(visit, owner):
    oslo = learn(owner, "I live in Oslo.")
    learn(owner, "I live in Ghent.", quote="my cousin moved to Ghent", replaces=[oslo.pk])
    page = visit(owner)
    page.get_by_role("link", name="2 changes to your memories").click()
    replaced, added = page.locator("[data-row]").first, page.locator("[data-row]").last
    expect(replaced).to_contain_text("my cousin moved to Ghent")
    expect(added).to_contain_text("Can’t be undone")
    other_tab = visit(owner, "/changes")

    button(replaced, "Undo").dblclick()
    expect(replaced).to_contain_text("Undone")
    button(other_tab, "Undo").click()
    expect(other_tab.get_by_role("status")).to_contain_text("already been undone")
    assert owner.contents() == ["I live in Oslo."]

    added.focus()
    press(page, "u", "“I live in Oslo” is no longer remembered.")
    page.get_by_role("link", name="Memories", exact=True).click()
    expect(page.get_by_text("Nothing is remembered yet")).to_be_visible()
    expect(page.get_by_text("since you last looked")).to_have_count(0)


def test_a_stale_tab_is_refused_in_place_and_loses_nothing(visit, owner):
    [memory] = keep(owner, "I play the oboe.")
    page = visit(owner)
    page.get_by_role("link", name="Edit").click()
    page.get_by_role("textbox", name="Memory").fill("I play the tuba.")
    owner.call("patch", f"memories/{memory.pk}", {"content": "I play the harp."})
    button(page, "Save").click()
    expect(page.locator("[data-row]").get_by_role("alert")).to_contain_text("I play the harp.")
    expect(page.get_by_role("textbox", name="Memory")).to_have_value("I play the tuba.")
    page.get_by_label("Holds until").fill("2100-01-01")
    button(page, "Save").click()
    expect(page.get_by_text("Until 1 Jan 2100")).to_be_visible()
    assert owner.contents() == ["I play the tuba."]


def test_all_results_are_tagged_deleted_and_restored_across_pages(visit, owner):
    keep(owner, "I ski.")
    keep(owner, *(f"Locker {number} is mine." for number in range(PAGE_SIZE + 1)), kind="todo")
    page = visit(owner)

    def select_all():
        page.get_by_label("Select this page").check()
        page.get_by_label("All 31, on every page").check()
        expect(page.get_by_text("31 selected")).to_be_visible()

    page.get_by_role("searchbox").focus()
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the memories")).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Current 32")).to_be_focused()

    page.get_by_role("link", name="Todo").click()
    boxes = page.locator("[data-select]")
    merge = page.get_by_role("link", name="Merge")
    boxes.evaluate_all("boxes => boxes.slice(0, 20).forEach((box) => box.click())")
    expect(merge).to_be_visible()
    boxes.nth(20).check()
    expect(merge).to_be_hidden()
    select_all()
    page.get_by_text("Tag…").click()
    page.get_by_role("textbox", name="Tag").fill("gym")
    press(page, "Enter", "Tagged 31 memories with #gym.")
    select_all()
    button(page.locator("#bulk"), "Delete").click()
    expect(page.get_by_text("Nothing matches", exact=True).first).to_be_visible()

    page.get_by_role("link", name="Trash").click()
    page.once("dialog", lambda dialog: dialog.dismiss())
    button(page.locator("[data-row]").first, "Erase for good").click()
    select_all()
    button(page.locator("#bulk"), "Restore").click()
    expect(page.get_by_role("status")).to_contain_text("Restored 31 memories.")
    assert len(owner.contents(tag="gym")) == 31


def test_two_memories_are_merged_and_taken_apart_again(visit, owner):
    keep(owner, "My dog is called Pepper.", "Pepper is a whippet.")
    page = visit(owner)
    page.keyboard.type("jxjxm")
    page.get_by_role("textbox", name="Memory").fill("My dog Pepper is a whippet.")
    button(page, "Merge").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("My dog Pepper is a whippet.")
    button(page, "Undo").click()
    expect(rows(page)).to_have_text(["Pepper is a whippet.", "My dog is called Pepper."])


def test_a_memorys_page_restores_links_and_suggests(visit, owner, moderator):
    [memory] = keep(owner, "My locker is 214.", quote="Locker 214 is mine")
    keep(owner, "I swim on Fridays.")
    owner.call("patch", f"memories/{memory.pk}", {"content": "My locker is 241."})
    page = visit(owner, f"/memories/{memory.pk}")
    heading = page.get_by_role("heading", level=1)
    expect(page.locator("q")).to_have_text("Locker 214 is mine")
    expect(page.locator("ins")).to_have_text("241")
    button(page, "Restore this version").click()
    expect(heading).to_have_text("My locker is 214.")

    page.get_by_role("link", name="Link to another memory").click()
    page.get_by_role("searchbox").fill("swim")
    button(page, "Link").click()
    page.locator(".graph a circle").click()
    expect(heading).to_have_text("I swim on Fridays.")
    button(page, "Unlink").click()
    expect(page.locator(".graph")).to_have_count(0)

    page.get_by_role("link", name="Suggest for the public layer").click()
    page.get_by_role("textbox", name="Memory").fill("The pool is open on Fridays.")
    button(page, "Send to the moderators").click()
    expect(page.get_by_role("link", name="With the moderators")).to_be_visible()
    assert moderator.contents(layer="public", status="pending") == ["The pool is open on Fridays."]


def test_the_preview_follows_what_is_typed(visit, owner):
    keep(owner, "I play the oboe.", "My landlord is Mr Aho.")
    page = visit(owner, "/preview")
    page.get_by_label("Your message").fill("Which instrument do I play?")
    expect(page.locator("pre", has_text="I play the oboe.")).to_be_visible()
    page.get_by_text("Not close enough").click()
    expect(page.get_by_text("Needed for this message").last).to_be_visible()


def test_the_review_list_is_cleared_with_a_key_for_each(visit, owner):
    for ask in (
        curation.unsure,
        curation.conflict,
        curation.duplicate,
        curation.shareable,
        curation.failure,
    ):
        ask(owner)
    curation.skipped(owner)
    page = visit(owner, "/review")
    expect(page.locator("[data-row]").first).to_be_focused()
    for key, report in {
        "y": "Kept.",
        "n": "newer",
        "m": "Merged",
        "s": "Sent",
        "r": "Trying again",
    }.items():
        press(page, key, report)
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    page.get_by_role("link", name="Recently skipped").click()
    expect(page.locator("[data-row]")).to_be_focused()
    press(page, "y", "Kept “I drink green tea")
    work()
    kept = " ".join(owner.contents())
    assert [
        word
        for word in ("fencing", "214", "241", "hives", "Sundays", "green tea")
        if word not in kept
    ] == ["214"]


def test_settings_are_saved_a_key_is_made_and_everything_is_erased(visit, owner):
    keep(owner, "I ski.")
    page = visit(owner, "/settings")
    page.get_by_label("Ask me before keeping anything").check()
    button(page.get_by_role("group", name="Chats"), "Save").click()
    expect(page.get_by_role("status")).to_have_text("Saved your changes under “Chats”.")
    assert owner.namespace.ask_first

    button(page, "Make a key").click()
    key = page.get_by_label("Your new key").input_value()
    assert page.request.get("/api/v1/memories", headers={"Authorization": f"Bearer {key}"}).ok
    page.get_by_role("link", name="Back to the settings").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Export as JSON").click()
    assert "I ski." in download.value.path().read_text()

    page.get_by_label("to confirm").fill("erase everything")
    button(page, "Erase my memories").click()
    expect(page.get_by_text("Nothing is remembered yet")).to_be_visible()


def test_no_page_is_wider_than_a_phone(visit, owner):
    long = f"https://example.com/{'x' * 150}"
    question = curation.conflict(owner, f"I use {long}", f"I now use {long}")
    owner.call("patch", f"memories/{question.memory_id}", {"tags": ["y" * 50], "title": "z" * 200})
    page = visit(owner, viewport={"width": 320, "height": 640})
    memory = f"/memories/{question.memory_id}"
    for path in (
        "/",
        f"/?tag={'y' * 50}",
        "/review",
        "/settings",
        "/preview",
        memory,
        f"{memory}/edit",
    ):
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path
