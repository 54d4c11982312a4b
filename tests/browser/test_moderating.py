import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.e2e

HOURS = "The workshop is open on weekdays."


def row(page, text):
    return page.locator("[data-row]", has_text=text)


def test_a_moderator_works_through_the_queue(visit, owner, moderator):
    moderator.add(HOURS, "public")
    texts = ["Steel can be welded.", "Noodles are the best lunch.", "Invoices are dew in 30 days."]
    for text in [
        *texts,
        "The workshop also opens on Saturdays.",
        "Tea has caffeine.",
        "Bees swarm in May.",
    ]:
        owner.add(text, "public")
    page, late = visit(moderator, "/moderation"), visit(moderator, "/moderation")

    page.keyboard.type("ja")
    expect(row(page, "Noodles")).to_be_focused()
    page.keyboard.type("rA matter of taste.\n")
    expect(row(page, "Invoices")).to_be_focused()
    page.keyboard.press("e")
    page.get_by_label("Memory", exact=True).fill("Invoices are due in 30 days.")
    page.get_by_role("button", name="Approve").click()
    row(page, "Saturdays").get_by_role("link", name="Merge into this").first.click()
    page.get_by_label("after the merge").fill("The workshop is open from Monday to Saturday.")
    page.get_by_role("button", name="Merge").click()
    page.get_by_label("Select all on this page").check()
    page.get_by_role("button", name="Approve selected").click()
    expect(page.get_by_text("No candidate is waiting")).to_be_visible()

    row(late, "Noodles").get_by_role("button", name="Approve").click()
    expect(late.locator(".toast")).to_contain_text("already been decided")
    late.get_by_role("link", name="Audit trail").click()
    expect(late.get_by_text("moderator approved")).to_have_count(4)
    expect(row(visit(owner, "/public/suggestions"), "Noodles")).to_contain_text(
        "A matter of taste."
    )
    assert set(owner.contents(layer="public")) == {
        "Steel can be welded.",
        "Invoices are due in 30 days.",
        "The workshop is open from Monday to Saturday.",
        "Tea has caffeine.",
        "Bees swarm in May.",
    }


def test_an_entry_is_added_found_reported_edited_removed_and_restored(visit, owner, moderator):
    moderator.add("Tea has caffeine.", "public")
    desk = visit(moderator, "/public")
    desk.get_by_role("link", name="Add an entry").click()
    desk.get_by_label("Memory", exact=True).fill(HOURS)
    desk.get_by_role("button", name="Add", exact=True).click()
    expect(row(desk, HOURS)).to_be_visible()

    page = visit(owner, "/public")
    page.get_by_role("searchbox").press_sequentially("works")
    expect(page.locator("[data-row]")).to_have_count(1)
    page.get_by_role("link", name="Report").click()
    page.get_by_label("What is wrong").fill("Not on Fridays.")
    page.get_by_role("button", name="Send the report").click()
    expect(page.locator(".toast")).to_contain_text("Thank you")

    desk.goto("/moderation/reports")
    row(desk, HOURS).get_by_role("link", name="Edit it").click()
    expect(desk.get_by_text("Not on Fridays.")).to_be_visible()
    desk.get_by_label("Memory", exact=True).fill("The workshop is open from Monday to Thursday.")
    desk.get_by_role("button", name="Save").click()
    expect(desk.locator(".toast")).to_contain_text("Saved")
    expect(row(desk, "Monday to Thursday")).to_contain_text("Edited since this report")
    desk.get_by_role("button", name="Remove the entry").click()
    expect(desk.get_by_text("No report is open")).to_be_visible()
    assert owner.contents(layer="public") == ["Tea has caffeine."]
    desk.goto("/public")
    desk.get_by_label("Status").select_option("In the trash")
    desk.get_by_role("button", name="Restore").click()
    expect(desk.get_by_role("heading", name="No entry matches")).to_be_visible()
    assert len(owner.contents(layer="public")) == 2
