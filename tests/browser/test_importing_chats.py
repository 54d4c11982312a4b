import pytest
from playwright.sync_api import expect

from tests.support import importing

pytestmark = pytest.mark.e2e

CHATS = [
    importing.chat("Remember that I keep bees.", chat_id="2024", start=1_717_243_200),
    importing.chat("Remember that I play the oboe.", chat_id="2022", start=1_643_803_200),
]


def test_the_figures_follow_the_dates_and_the_import_can_be_paused(visit, owner):
    job = importing.send(owner, CHATS, "chats.json", preview=True)
    page = visit(owner, f"/import/{job['id']}")
    figures = page.locator("#forecast")
    expect(figures).to_contain_text("2, with 2 messages of yours")

    page.get_by_label("From").fill("2024-01-01")
    page.get_by_label("From").press("Enter")
    expect(figures).to_contain_text("1 more is outside these dates")
    page.get_by_label("To", exact=True).fill("2023-01-01")
    expect(figures).to_contain_text("The first day is after the last")
    page.get_by_label("To", exact=True).fill("")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("0 of 1 message read")).to_be_visible()

    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_text("Nothing more is read until you resume it")).to_be_visible()
    page.get_by_role("button", name="Resume").click()
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    importing.work()

    expect(page.get_by_text("1 memory learnt, from 1 message of yours")).to_be_visible()
    assert owner.contents() == ["I keep bees."]
