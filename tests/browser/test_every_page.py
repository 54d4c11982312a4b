"""Every page in Chromium: axe-core finds nothing serious, and a phone needs no sideways scroll."""

from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.memories.pages.specimens import Specimens
from tests.memories.pages.test_every_page import PAGES

pytestmark = pytest.mark.e2e

DESK = {"width": 1200, "height": 800}
PHONE = {"width": 360, "height": 740}
# Preloading copies style sheets into the page, which the content security policy refuses.
AXE = {"resultTypes": ["violations"], "preload": False}
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
# A button that is fading from one theme to the other has the colours of neither.
SETTLE = "document.getAnimations().forEach((fade) => fade.cancel())"
UNFOLD = "document.querySelectorAll('details').forEach((part) => (part.open = true))"


def first_visits(world):
    for visits in PAGES.values():
        allowed = (visit[:2] for visit in visits(world) if visit[2:] != (False,))
        if first := next(allowed, None):
            person, url = first
            yield person, urlsplit(url)._replace(scheme="", netloc="").geturl()


def faults_of(tab):
    tab.evaluate(UNFOLD)
    for scheme, size in (("light", DESK), ("dark", PHONE)):
        tab.emulate_media(color_scheme=scheme)
        tab.set_viewport_size(size)
        tab.evaluate(SETTLE)
        for violation in Axe().run(tab, options=AXE).response["violations"]:
            if violation["impact"] in ("serious", "critical"):
                yield f"{tab.url}, {scheme}: {violation['id']} at {violation['nodes'][0]['html']}"
        if tab.evaluate(OVERFLOW) > 0:
            yield f"{tab.url} is wider than {size['width']} px"


def test_every_page_is_accessible_in_both_themes_and_fits_a_phone(visit):
    tabs, faults = {}, []
    for person, path in first_visits(Specimens()):
        if person not in tabs:
            tabs[person] = visit(person, reduced_motion="reduce")
        tab = tabs[person]
        tab.goto(path)
        # The API's page is drawn by its script.
        expect(tab.locator("h1, h2").first).to_be_visible()
        faults += faults_of(tab)
    assert not faults, "\n".join(faults)


def test_a_phone_folds_the_navigation_behind_a_button(visit, owner):
    tab = visit(owner, viewport=PHONE)
    navigation = tab.get_by_role("navigation", name="Main")
    expect(navigation).to_be_hidden()
    tab.get_by_role("button", name="Menu").click()
    navigation.get_by_role("group", name="Mine").get_by_role("link", name="Import").click()
    expect(tab.get_by_role("heading", level=1)).to_have_text("Import and export")

    tab.set_viewport_size(DESK)
    expect(navigation.locator("[aria-current]")).to_have_text("Import")
    expect(tab.get_by_role("button", name="Menu")).to_be_hidden()
