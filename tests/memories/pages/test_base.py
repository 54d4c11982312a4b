from datetime import UTC, datetime

import pytest
from bs4 import BeautifulSoup
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memories.curate import editing
from memories.pages import listing
from tests.support import curation
from tests.support.curation import keep

HOSTILE = '<script>alert(1)</script> "><img src=x> {{ 7|add:7 }}'


def test_an_ended_session_sends_the_whole_tab_to_sign_in(db, client):
    reply = client.post(
        "/memories/act", headers={"HX-Request": "true", "Referer": "http://testserver/?q=tea"}
    )
    assert reply["HX-Redirect"] == "/signin?next=http%3A//testserver/%3Fq%3Dtea"


def test_an_action_never_goes_back_to_another_site(owner):
    assert (
        owner.browser.post("/memories/act", headers={"Referer": "https://elsewhere.example/"}).url
        == "/"
    )


@pytest.mark.parametrize(
    ("zone", "day"),
    [
        ("Asia/Tokyo", "11 Mar 2024"),
        ("", "10 Mar 2024"),
        ("../x", "10 Mar 2024"),
        ("Asia", "10 Mar"),
    ],
)
def test_dates_are_in_the_browsers_time_zone(owner, zone, day):
    keep(owner, "I ran a marathon.", at=datetime(2024, 3, 10, 22, tzinfo=UTC))
    owner.browser.cookies["memoryhub_zone"] = zone
    assert day in owner.browser.get("/").text


def test_the_navigation_offers_what_each_may_open(owner, moderator, admin):
    def offered(person):
        page = person.browser.get("/").text
        return [f'href="{url}"' in page for url in ("/moderation", "/admin/")]

    assert [offered(person) for person in (owner, moderator, admin)] == [
        [False, False],
        [True, False],
        [True, True],
    ]


@pytest.mark.parametrize("path", ["/", "/settings"])
def test_the_owner_is_told_when_admins_may_read_personal_text(owner, settings, path):
    assert "can read your personal memories" not in owner.browser.get(path).text
    settings.ADMINS_READ_PERSONAL = True
    assert "can read your personal memories" in owner.browser.get(path).text
    assert owner.call("get", "settings")["admins_can_read"]


def test_pages_are_kept_out_of_caches(owner):
    assert "no-store" in owner.browser.get("/")["Cache-Control"]


def test_a_wrong_address_and_a_fault_get_pages_of_their_own(owner, monkeypatch):
    assert "There is nothing here" in owner.browser.get("/nowhere").text
    monkeypatch.setattr(listing, "browse", None)
    owner.browser.raise_request_exception = False
    reply = owner.browser.get("/")
    assert (reply.status_code, "Something went wrong" in reply.text) == (500, True)


def test_hostile_text_stays_text_on_every_page(owner):
    memory, other = keep(
        owner, HOSTILE, f"Also {HOSTILE}", title=HOSTILE, tags=["<img src=x>"], quote=HOSTILE
    )
    editing.link(owner.caller, memory.pk, other.pk)
    editing.edit(owner.caller, memory.pk, content=f"{HOSTILE} <img src=y>", pinned=True)
    curation.conflict(owner, f"Old {HOSTILE}", f"New {HOSTILE}")
    curation.unsure(owner, f"Maybe {HOSTILE}")
    curation.failure(owner, HOSTILE)
    curation.skipped(owner, "My cat is called <script>.")
    owner.namespace.scopes.create(name=HOSTILE, label=HOSTILE)
    own = [f"/memories/{memory.pk}{rest}" for rest in ("", "/edit", "/links", "/suggest")]
    paths = ["/", f"/?q={HOSTILE}&tag={HOSTILE}", "/review", "/review/skipped", "/settings", *own]
    replies = [
        owner.browser.get(path)
        for path in [*paths, f"/memories/merge?ids={memory.pk}&ids={other.pk}"]
    ]
    for reply in [*replies, owner.browser.post("/preview", {"message": HOSTILE})]:
        assert "&lt;script&gt;" in reply.text, reply.request
        assert "<script>" not in reply.text, reply.request
        assert "<img src=x" not in reply.text, reply.request


def test_the_query_count_stays_flat_as_rows_grow(owner):
    [hub] = keep(owner, "I look after the lockers.")

    def grow(numbers):
        for number in numbers:
            question = curation.conflict(
                owner, f"Locker {number} is red.", f"Locker {number} is blue."
            )
            editing.link(owner.caller, hub.pk, question.memory_id)
            editing.edit(owner.caller, hub.pk, tags=[f"tag{number}"])
            curation.unsure(owner, f"Locker {number} may be locked.")
            curation.failure(owner, f"Locker {number} is open.")

    def queries(path):
        with CaptureQueriesContext(connection) as captured:
            assert owner.browser.get(path, headers=owner.headers).status_code == 200
        return len(captured)

    memory = f"memories/{hub.pk}"
    paths = ["/", "/?q=locker", "/review", f"/{memory}"]
    paths += [
        f"/api/v1/{route}"
        for route in ("memories", "reviews", f"{memory}/links", f"{memory}/revisions")
    ]
    grow([0])
    owner.browser.get("/")  # Signs in, which takes queries of its own.
    few = {path: queries(path) for path in paths}
    grow(range(1, 8))
    assert {path: queries(path) for path in paths} == few


def test_an_act_after_the_session_has_ended_says_so(db, client):
    assert "You were signed out" in client.post("/memories/act", follow=True).text


def test_a_form_that_is_too_large_or_too_long_says_so(owner, settings):
    owner.browser.raise_request_exception = False
    many = owner.browser.post("/memories/act", {"ids": ["1"] * 1001})
    assert (many.status_code, "up to 1,000 values" in many.text) == (400, True)
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 100
    assert "too large" in owner.browser.post("/memories/new", {"content": "x" * 200}).text


@pytest.mark.parametrize(
    ("path", "marked"),
    [
        ("/", ["Memories"]),
        ("/memories/new", ["Memories"]),
        ("/review/skipped", ["Review"]),
        ("/documents", ["Public"]),
        ("/teams", []),
        ("/no-such-page", []),
    ],
)
def test_the_navigation_marks_where_a_page_belongs(owner, path, marked):
    page = BeautifulSoup(owner.browser.get(path).text, "html.parser")
    assert [link.text.strip() for link in page.select("#navigation [aria-current]")] == marked
