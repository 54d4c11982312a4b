import pytest
from playwright.sync_api import expect

from memories.models import Link
from tests.support.llm import ScriptedLLM

pytestmark = pytest.mark.e2e


def test_a_person_previews_saves_and_resets_their_policy(visit, owner):
    owner.add("I like tea.", kind="preference")
    page = visit(owner, "/policies")
    preview = page.get_by_role("complementary", name="Preview")
    page.get_by_label("Least novelty").fill("3")
    expect(preview).to_contain_text("less than or equal to 1")
    page.get_by_label("Least novelty").fill("0.3")
    page.get_by_label("preference").uncheck()
    expect(preview).to_contain_text("1 of 1 recent")
    expect(preview).to_contain_text("I like tea.")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("your own copy")).to_be_visible()
    assert owner.namespace.policy.novelty_min == 0.3
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Reset").click()
    expect(page.get_by_label("preference")).to_be_checked()


def test_an_admin_makes_tunes_and_assigns_a_profile(visit, admin, owner):
    owner.add("I like tea.")
    page = visit(admin, "/policies")
    page.get_by_role("link", name="New profile").click()
    page.get_by_label("Name").fill("Strict")
    page.get_by_role("button", name="Create").click()
    page.get_by_label("may tune their own copy").uncheck()
    page.get_by_label("fact").uncheck()
    expect(page.get_by_text("no examples that you may read")).to_be_visible()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Edited by admin")).to_be_visible()
    page.get_by_role("searchbox").fill("own")
    page.get_by_role("button", name="Find").click()
    page.get_by_role("button", name="Assign to owner").click()
    expect(page.get_by_role("row", name="owner")).to_contain_text("Strict")
    expect(visit(owner, "/policies").get_by_text("The admin has fixed it")).to_be_visible()
    page.get_by_role("button", name="Undo this change").click()
    expect(page.get_by_label("fact")).to_be_checked()


def test_an_admin_sets_the_llm_links_entries_and_wipes_a_layer(visit, admin, owner):
    owner.add("I breed zebrafish.")
    for text in ("Steel can be welded.", "Tea has caffeine."):
        admin.add(text, "public")
    page = visit(admin, "/admin/")
    with ScriptedLLM() as llm:
        page.get_by_role("link", name="Change the LLM settings").click()
        page.get_by_label("URL").fill(llm.url)
        page.get_by_label("Model:", exact=True).fill("scripted")
        page.get_by_role("button", name="Save", exact=True).click()
        page.get_by_role("button", name="Test connection").click()
        expect(page.get_by_text("The connection works")).to_be_visible()

    page.goto("/admin/memories/link/add/")
    for end, text in (("origin", "Steel can be welded."), ("target", "Tea has caffeine.")):
        page.locator(f".field-{end} .select2-selection").click()
        expect(page.locator(".select2-results__option")).to_have_count(2)
        page.locator(".select2-results__option", has_text=text).click()
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("added successfully")).to_be_visible()
    assert Link.objects.get().origin.content == "Steel can be welded."

    page.goto("/admin/memories/namespace/")
    page.get_by_role("row", name="owner").get_by_role("checkbox").check()
    page.get_by_label("Action:").select_option("wipe")
    page.get_by_role("button", name="Go").click()
    expect(page.get_by_text("owner: 1 memory")).to_be_visible()
    page.get_by_label("to confirm").fill("wipe")
    page.get_by_role("button", name="Confirm").click()
    expect(page.get_by_text("Wiped the memories of “owner”.")).to_be_visible()
    assert owner.contents() == []
    assert len(owner.contents(layer="public")) == 2
