import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.e2e


def test_an_instruction_is_added_and_edited_and_the_profile_chosen(visit, owner):
    for content in ("I live in Leeds.", "I play darts on Fridays."):
        owner.add(content)
    page = visit(owner)
    page.get_by_role("link", name="About me").click()
    page.get_by_label("Add an instruction").fill("Always answer in metric.")
    page.get_by_role("button", name="Add", exact=True).click()
    instructions = page.get_by_role("list", name="Instructions")
    instructions.get_by_role("link", name="Edit").click()
    instructions.get_by_label("Memory", exact=True).fill("Always answer in SI units.")
    instructions.get_by_role("button", name="Save").click()
    expect(instructions.locator("a.words")).to_have_text("Always answer in SI units.")

    profile = page.get_by_role("list", name="Profile")
    profile.get_by_role("button", name="Keep out").click()
    expect(page.get_by_role("list", name="Kept out")).to_contain_text("Leeds")
    page.get_by_label("Put a memory in").fill("darts")
    page.get_by_role("button", name="Put in").first.click()
    expect(profile.locator("a.words")).to_have_text("I play darts on Fridays.")

    instructions.get_by_role("button", name="Remove").click()
    expect(instructions).to_have_count(0)
    page.get_by_text("The exact text").click()
    expect(page.locator("pre")).to_contain_text("darts")


def test_what_is_typed_the_moment_that_a_page_is_redrawn_is_searched_for(visit, owner):
    for content in ("I live in Leeds.", "I play darts on Fridays."):
        owner.add(content)
    page = visit(owner)
    page.get_by_role("link", name="About me").click()
    page.wait_for_load_state()
    # An observer runs before any timer, so nobody could type sooner.
    page.evaluate(
        """() => new MutationObserver((_, observer) => {
            if (!document.querySelector("#kept-out")) return;
            observer.disconnect();
            const field = document.querySelector("#put-in");
            field.value = "darts";
            field.dispatchEvent(new Event("input", {bubbles: true}));
        }).observe(document.body, {childList: true})"""
    )

    page.get_by_role("button", name="Keep out").click()

    expect(page.get_by_role("list", name="Memories to put in")).to_contain_text("darts")
