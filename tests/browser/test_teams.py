import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.e2e

ROTA = "The support rota changes on Mondays."
PHONE = "Whoever is on the rota carries the red phone."


def test_a_memory_is_shared_and_a_colleague_merges_and_edits_it(visit, member, colleague, support):
    member.add("I swap the support rota on Mondays.")
    colleague.add(PHONE, team=support)
    own = visit(member)
    own.get_by_role("link", name="Share with…").click()
    own.get_by_label("What the team gets").fill(ROTA)
    own.get_by_role("button", name="Share").click()
    expect(own.locator(".toast")).to_contain_text("on Mondays” with Support.")

    page = visit(colleague)
    page.get_by_role("link", name="Teams").click()
    page.get_by_role("link", name="Support").click()
    page.get_by_label("Select this page").check()
    page.get_by_role("link", name="Merge").click()
    page.get_by_role("button", name="Merge").click()
    page.get_by_role("link", name="← Support").click()
    page.get_by_role("link", name="Edit").click()
    page.get_by_label("Memory", exact=True).fill("The rota and its red phone change on Mondays.")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".toast")).to_contain_text("Saved “The rota")

    assert member.contents() == ["I swap the support rota on Mondays."]
    assert member.contents(layer="team", team="support") == [
        "The rota and its red phone change on Mondays."
    ]
