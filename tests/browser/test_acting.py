"""What only a browser shows: double clicks, what was typed, slow requests and failures."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from memories.models import Memory
from policies.models import default_profile
from tests.support.curation import erase, keep

pytestmark = pytest.mark.e2e


def row(page, text):
    return page.locator("[data-row]", has_text=text)


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def said(page, text):
    expect(page.get_by_role("status")).to_contain_text(text)


def stop_the_clock(page):
    """However slow the machine is, the next click then comes soon after the last."""
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.reload()


def centre(element):
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_a_slow_double_click_decides_one_candidate_and_keeps_a_reason(visit, owner, moderator):
    for text in ("Steel can be welded.", "Tea has caffeine.", "Bees swarm in May."):
        owner.add(text, "public")
    page = visit(moderator, "/moderation", viewport={"width": 1280, "height": 1400})
    stop_the_clock(page)
    reason = row(page, "Bees").get_by_label("Reason for the author")
    reason.fill("Not in the south.")
    spot = centre(button(row(page, "Steel"), "Approve"))
    page.mouse.click(*spot)
    said(page, "Approved “Steel can be welded”.")
    assert centre(button(row(page, "Tea"), "Approve")) == spot
    page.mouse.click(*spot)
    expect(page.get_by_role("alert")).to_contain_text("Taken for a double click")
    expect(reason).to_have_value("Not in the south.")

    page.keyboard.press("u")
    said(page, "Put “Steel can be welded” back in the queue.")
    assert not Memory.objects.filter(status="active").exists()
    page.clock.resume()
    button(row(page, "Steel"), "Approve").click()
    said(page, "Approved “Steel")
    expect(reason).to_have_value("Not in the south.")


def test_open_editors_outlive_an_act_and_a_search_and_leaving_asks_first(visit, owner):
    keep(owner, "I play the oboe.", "I live in Leeds.")
    page = visit(owner)
    row(page, "oboe").get_by_role("link", name="Edit").click()
    typed = page.get_by_role("textbox", name="Memory")
    typed.fill("I play the tuba.")
    button(row(page, "Leeds"), "Pin").click()
    said(page, "Pinned")
    expect(row(page, "oboe").get_by_role("textbox", name="Memory")).to_have_value(
        "I play the tuba."
    )
    page.get_by_role("searchbox").fill("Leeds")
    expect(row(page, "oboe")).to_have_count(0)

    with page.expect_event("dialog") as asked:
        page.evaluate("setTimeout(() => location.reload())")
    assert asked.value.type == "beforeunload"
    asked.value.dismiss()
    button(page, "Save").click()
    said(page, "Saved “I play the tuba”.")
    expect(typed).to_have_count(0)

    row(page, "Leeds").get_by_role("link", name="Edit").click()
    typed.fill("I live in York.")
    erase(owner, Memory.objects.get(pinned=True).pk)
    button(page, "Save").click()
    said(page, "It may have been removed since")
    expect(typed).to_have_value("I live in York.")

    Session.objects.all().delete()
    page.once("dialog", lambda dialog: dialog.dismiss())
    button(page, "Save").click(no_wait_after=True)
    said(page, "You are signed out")
    expect(typed).to_have_value("I live in York.")


def test_unsaved_policy_values_outlive_finding_and_assigning(visit, admin, owner):
    owner.add("I like tea.")
    strict = admin.call("post", "policies", {"name": "Strict", "layer": "personal"})["id"]
    page = visit(admin, f"/policies/{strict}")
    page.get_by_label("Least novelty").fill("0.42")
    page.get_by_role("searchbox").fill("own")
    button(page, "Find").click()
    page.wait_for_url("**?q=own*")
    button(page, "Assign to owner").click()
    expect(page.get_by_role("row", name="owner")).to_contain_text("Strict")
    expect(page.get_by_label("Least novelty")).to_have_value("0.42")
    button(page, "Save").click()
    expect(page.locator(".toast")).to_contain_text("Saved the profile “Strict”")
    assert owner.namespace.policy.novelty_min == 0.42 != default_profile("personal").novelty_min


def test_a_slow_form_shows_that_it_runs_is_sent_once_and_a_failure_names_its_cause(visit, owner):
    page = visit(owner, "/settings", may_fail=True)
    held = []
    page.route("**/settings", lambda route: held.append(route))
    page.get_by_label("Ask me before keeping anything").check()
    form = page.get_by_role("form", name="Settings")

    def fail(how, cause):
        page.get_by_label("Messages to consider").press("Enter")
        expect(form).to_have_attribute("aria-busy", "true")
        page.get_by_label("Messages to consider").press("Enter")
        expect(page.locator("html")).to_have_attribute("data-running", "Working…")
        while not held:
            page.evaluate("0")
        how(held.pop())
        expect(page.locator(".toast.error")).to_contain_text(cause)
        expect(page.locator("[aria-busy], html[data-running]")).to_have_count(0)

    fail(lambda route: route.abort(), "can’t be reached. It may have been done")
    fail(lambda route: route.fulfill(status=413), "too large")
    fail(lambda route: route.fulfill(status=429), "too many requests")
    fail(lambda route: route.fulfill(status=500), "server error 500")
    fail(lambda route: route.fulfill(status=504), "took too long")
    assert not held
    page.unroute("**/settings")

    page.get_by_label("API key").fill("secret")
    page.keyboard.press("Enter")
    said(page, "Nothing was saved. See what is marked under “My own LLM”.")
    button(page, "Erase my memories").evaluate("button => button.form.noValidate = true")
    button(page, "Erase my memories").click()
    said(page, "Nothing was erased.")
    expect(page.get_by_label("API key")).to_have_value("secret")
    expect(page.get_by_label("Ask me before keeping anything")).to_be_checked()


def test_the_admins_new_key_outlives_a_double_click_and_a_reload(visit, admin, service):
    page = visit(admin, "/admin/accounts/key/add/")
    page.get_by_label("Service:").select_option("chat")
    button(page, "Save").dblclick()
    expect(page.locator(".secret")).to_contain_text("mh_")
    page.reload()
    expect(page.get_by_text("has already been made")).to_be_visible()
    assert service.keys.count() == 1


def test_acts_that_outrun_the_server_are_all_done_in_turn_and_a_refusal_stays(visit, owner):
    keep(owner, "I play the oboe.", "I live in Leeds.", "I keep bees.", "I row on Sundays.")
    page = visit(owner)
    stop_the_clock(page)
    erase(owner, Memory.objects.get(content="I live in Leeds.").pk)
    held = []
    page.route("**/memories/act", lambda route: held.append(route), times=1)
    for text, key in [("Sundays", "p"), ("Leeds", "p"), ("bees", "d"), ("bees", "d")]:
        row(page, text).focus()
        page.keyboard.press(key)
    expect(page.get_by_role("alert")).to_contain_text("Still working on the last one")
    button(row(page, "oboe"), "Pause").click()
    edit = row(page, "Sundays").get_by_role("link", name="Edit")
    edit.evaluate("link => { link.click(); link.click(); }")
    typed = page.get_by_role("textbox", name="Memory")
    expect(typed).to_be_focused()
    assert not Memory.objects.exclude(status="active", pinned=False).exists()

    held.pop().continue_()
    expect(page.locator(".toast.success")).to_contain_text("Paused “I play the oboe”.")
    expect(page.locator(".toast.error")).to_have_count(1)
    expect(typed).to_be_focused()
    assert set(Memory.objects.values_list("content", "status", "pinned")) == {
        ("I row on Sundays.", "active", True),
        ("I keep bees.", "trashed", False),
        ("I play the oboe.", "paused", False),
    }


def test_keys_reach_the_tag_box_and_save_settings_and_back_shows_the_preview_again(visit, owner):
    keep(owner, "I play the oboe.")
    page = visit(owner)
    page.keyboard.press("*")
    page.get_by_text("Tag…").press("Enter")
    expect(page.get_by_label("Tag", exact=True)).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.get_by_label("Tag", exact=True)).to_be_hidden()

    page.goto("/preview")
    page.get_by_label("Your message").fill("Which instrument do I play?")
    expect(page.locator("#previewed")).to_contain_text("oboe")
    page.get_by_role("link", name="Settings").click()
    page.get_by_label("Messages to consider").fill("6")
    asked, keys = [], button(page, "Revoke").count()
    page.once("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    button(page, "Make a key").click()
    assert "unsaved changes" in asked[0]
    page.get_by_label("Messages to consider").press("Control+Enter")
    said(page, "Saved your changes under “Chats”.")
    expect(button(page, "Revoke")).to_have_count(keys)
    page.go_back()
    expect(page.locator("#previewed")).to_contain_text("oboe")
