"""What a preview of chats foretells, and the days that can be chosen in it."""

from datetime import datetime

import pytest
from bs4 import BeautifulSoup

from memories.extraction import outlook
from memories.imports.entry import Entry
from memories.imports.exports.archive import Item
from memories.imports.rows import row_of
from memories.models import Endpoint, Import, SiteSettings, Source, TrackRecord
from memories.templatetags.imports import roughly
from tests.support import exports, importing
from tests.support.llm import ScriptedLLM

pytestmark = pytest.mark.django_db


def chat(moment, *texts):
    return importing.chat(*texts, chat_id=moment, start=datetime.fromisoformat(moment).timestamp())


UNDATED = {"id": "undated", "chat": {"messages": [{"role": "user", "content": "Hello."}]}}
CHATS = [
    chat("2024-06-01T12:00Z", "I ski.", "Nice.", "I row."),
    chat("2023-12-31T23:59Z", "Is it midnight?", "Not yet.", "Happy new year."),
    chat("2022-02-02T12:00Z", "I knit."),
    UNDATED,
]


def preview(person, chats=CHATS, **options):
    return importing.send(person, chats, "chats.json", preview=True, **options)


def forecast(person, job, **days):
    return person.call("get", f"imports/{job['id']}", days)["forecast"]


def words_of(reply):
    return " ".join(BeautifulSoup(reply.content, "html.parser").get_text().split())


def test_a_preview_counts_what_will_be_read(owner):
    importing.bring(owner, CHATS[2:3], "earlier.json")
    owner.call("post", "forget", {"chat_id": CHATS[0]["id"]})
    job = preview(owner)
    row_of(Import.objects.first(), Entry("Memory 1", Item(content="I hum.")), whole=False).save()

    found = forecast(owner, job, time_zone="UTC")

    [reader] = found.pop("llms")
    assert found == {
        "chats": 4,
        "messages": 6,
        "read_before": 3,
        "outside": 0,
        "undated": 1,
        "first_day": "2022-02-02",
        "last_day": "2024-06-01",
        "memories": 1,
        "seconds": 0,
    }
    assert (reader["provider"], reader["messages"]) == ("none", 3)
    page = words_of(owner.browser.get(f"/import/{job['id']}"))
    assert f"Read as {job['origin']}: 4 chats to learn from and 1 memory." in page
    assert "3 have been read before" in page
    assert "No LLM" in page

    owner.call("post", f"imports/{job['id']}/start")
    importing.work()
    assert owner.status(job)["messages_read"] == 3


def test_an_import_from_before_origins_is_named_by_its_format(owner):
    job = preview(owner)
    Import.objects.update(origin="")

    assert owner.status(job)["format"] == "chats"
    assert "Read as an export of chats" in words_of(owner.browser.get(f"/import/{job['id']}"))


@pytest.mark.parametrize(
    ("days", "count"),
    [
        ({"since": "2024-01-01", "time_zone": "UTC"}, 3),
        ({"since": "2024-01-01", "time_zone": "Asia/Tokyo"}, 4),
        ({"since": "2023-12-31", "until": "2023-12-31", "time_zone": "America/Lima"}, 2),
        ({"since": "0001-01-01", "until": "9999-12-31", "time_zone": "Asia/Tokyo"}, 5),
        ({"until": "2001-01-01"}, 0),
    ],
)
@pytest.mark.parametrize("door", ["start", "upload", "background"])
def test_only_the_chosen_days_are_read_and_the_rest_can_come_later(owner, days, count, door):
    if door == "start":
        job = preview(owner)
        foreseen = forecast(owner, job, **days)
        assert (foreseen["messages"], foreseen["outside"]) == (count, 6 - count)
        assert forecast(owner, job)["messages"] == 6
        owner.call("post", f"imports/{job['id']}/start", days)
    else:
        job = importing.send(owner, CHATS, "chats.json", background=door == "background", **days)
    importing.work()

    report = owner.status(job)
    assert (report["status"], report["messages"], report["left_out"]) == ("done", count, [])
    assert preview(owner)["forecast"]["read_before"] == count


def test_what_is_outside_the_days_does_not_reach_the_llm_as_context(owner, llm):
    importing.bring(owner, CHATS[1:2], "chats.json", since="2024-01-01", time_zone="UTC")

    [request] = llm.requests
    assert "Happy new year" in request.text
    assert "midnight" not in request.text


def test_the_page_counts_days_in_the_browsers_zone(owner):
    url = f"/import/{preview(owner)['id']}"
    owner.browser.cookies["memoryhub_zone"] = "Asia/Tokyo"
    days = {"since": "2024-01-01", "until": ""}

    part = words_of(owner.browser.get(url, days, headers={"HX-Request": "true"}))
    owner.browser.post(f"{url}/start", days)
    importing.work()

    assert "2, with 4 messages of yours, from 1 Jan 2024 to 1 Jun 2024" in part
    assert "1 message, which is left out" in part
    assert [turn.local_time.hour for turn in Source.objects.order_by("at")] == [8, 9, 21, 21]


@pytest.mark.parametrize(
    "days", [{"since": "2024-02-01", "until": "2024-01-01"}, {"since": "soon"}, {"time_zone": "/"}]
)
def test_days_that_make_no_sense_are_refused(owner, days):
    job = preview(owner)

    owner.call("get", f"imports/{job['id']}", days, status=400)
    owner.call("post", f"imports/{job['id']}/start", days, status=400)
    importing.send(owner, CHATS, "chats.json", status=400, **days)

    assert [job.status for job in Import.objects.all()] == ["preview"]


def test_the_days_stay_once_it_has_started(owner):
    job = importing.send(owner, CHATS, "chats.json", since="2024-01-01")

    owner.call("post", f"imports/{job['id']}/start", {"since": "2020-01-01"}, status=409)

    assert owner.call("post", f"imports/{job['id']}/start")["since"] == "2024-01-01"


def test_the_llm_that_is_named_is_the_one_that_reads_and_its_pace_gets_measured(owner, llm):
    job = preview(owner)
    [named] = job["forecast"]["llms"]
    assert (named["provider"], named["place"], named["measured"]) == ("site", "server", False)
    assert job["forecast"]["seconds"] == 6 * outlook.ASSUMED_PACE

    owner.say("Good morning.")

    assert llm.requests[0].body["model"] == named["model"]
    assert forecast(owner, job)["llms"][0]["measured"]
    TrackRecord.objects.update(pace=600 - outlook.UNAIDED_PACE)
    page = words_of(owner.browser.get(f"/import/{job['id']}"))
    assert "About 60 minutes, at this LLM’s recent pace of 600 seconds" in page


@pytest.mark.parametrize(
    ("host", "place"),
    [
        ("localhost:11434", "server"),
        ("[::1]", "server"),
        ("ollama:11434", "network"),
        ("10.0.0.7", "network"),
        ("llm.example.com", "outside"),
    ],
)
def test_an_llms_place_is_told_from_its_address(owner, host, place):
    Endpoint.objects.create(namespace=owner.namespace, url=f"http://{host}/v1", model="mine")

    job = preview(owner)

    [named] = job["forecast"]["llms"]
    assert (named["provider"], named["model"], named["place"]) == ("own", "mine", place)
    page = words_of(owner.browser.get(f"/import/{job['id']}"))
    assert ("It is outside this server" in page) == (place == "outside")


def test_another_assistants_chats_go_to_the_model_last_used_before_the_upload(guest, service):
    export = exports.claude_zip([exports.claude_chat("I keep bees.")])
    with ScriptedLLM() as lent:
        Endpoint.objects.create(service=service, url=lent.url)
        guest.say("Hello.", model="earlier")
        guest.say("Hello again.", model="llama")
        job = importing.send(guest, export, "export.zip", preview=True)
        guest.say("And again.", model="later")
        lent.reset()

        assert [llm["model"] for llm in forecast(guest, job)["llms"]] == ["llama"]
        guest.call("post", f"imports/{job['id']}/start")
        importing.work()

        assert {request.body["model"] for request in lent.requests} == {"llama"}


def test_each_chat_goes_to_the_llm_that_its_model_allows(guest, service, llm):
    Endpoint.objects.create(service=service, url=llm.url)
    SiteSettings.objects.update(trusted_models=["llama"])
    guest.add("I have asthma.", local_only=True)

    trusted, other = preview(guest)["forecast"]["llms"]

    assert (trusted["provider"], trusted["model"], trusted["messages"]) == ("service", "llama", 5)
    assert trusted["place"] == "unknown"
    assert (other["provider"], other["messages"]) == ("site", 1)


def test_a_key_that_cannot_be_read_is_told_of(owner, llm):
    Endpoint.objects.create(namespace=owner.namespace, url=llm.url, model="m", encrypted_key="x")

    assert "Enter it again" in preview(owner)["forecast"]["llms"][0]["problem"]


@pytest.mark.parametrize(
    ("seconds", "words"),
    [(59, "less than a minute"), (61, "1 minute"), (1390, "25 minutes"), (300_000, "3 days")],
)
def test_a_time_is_given_roughly(seconds, words):
    assert roughly(seconds).endswith(words)
