"""The limits of a call, and when it is made again. Every URL here leads to a mock, or nowhere."""

import time
from dataclasses import replace
from itertools import repeat

import pytest

from memories.extraction import client, endpoints
from memories.extraction.calling.transport import ONCE_HEADER
from memories.extraction.endpoints import Connection
from memories.extraction.findings import ExtractionError
from tests.memories.extraction.calling.services import ANSWER, SAID, SESAME, error
from tests.support.llm import Raw, Trickle, completion, facts

STATUS_LINE = b"HTTP/1.0 200 OK\r\n"
BODY_BEGINS = STATUS_LINE + b"\r\n"


def endless(start, then):
    def chunks():
        yield start
        for chunk in repeat(then):
            time.sleep(0.02)
            yield chunk

    return lambda request: Trickle(chunks())


def from_a_pipe(reply):
    return replace(reply, headers={ONCE_HEADER: "pipe"})


@pytest.mark.parametrize(
    "reply", [endless(BODY_BEGINS, b"\n"), endless(STATUS_LINE + b"X-Slow: ", b"z")]
)
def test_a_trickle_of_bytes_does_not_outlast_the_time_limit(ask, llm, settings, reply):
    llm.default = reply
    settings.LLM_TIMEOUT = 0.4
    with pytest.raises(ExtractionError, match=r"within 0\.4 seconds"):
        ask()
    with pytest.raises(ExtractionError, match=r"within 0\.2 seconds"):
        ask(timeout=0.2)


def test_the_requests_of_one_call_share_its_time_limit(ask, llm):
    def late(reply):
        return lambda request: time.sleep(0.6) or reply

    llm.say(late(error("Unsupported value: 'temperature'")), late(ANSWER))
    with pytest.raises(ExtractionError, match="within 1 seconds"):
        ask(timeout=1)


def test_the_check_has_a_shorter_limit(db, llm, monkeypatch):
    monkeypatch.setattr(client, "CHECK_SECONDS", 0.3)
    llm.default = endless(BODY_BEGINS, b"\n")
    with pytest.raises(ExtractionError, match=r"within 0\.3 seconds"):
        client.check(endpoints.for_site())
    with pytest.raises(ExtractionError, match=r"within 0\.5 seconds"):
        client.check(endpoints.for_site(), timeout=0.5)


@pytest.mark.parametrize("status", [b"200 OK", b"500 Internal Server Error"])
def test_an_endless_reply_is_not_read_to_its_end(ask, llm, status):
    llm.default = endless(b"HTTP/1.0 %s\r\n\r\n" % status, b" " * 1_000_000)
    with pytest.raises(ExtractionError, match="far too long"):
        ask(timeout=60)


@pytest.mark.parametrize(
    "url",
    [
        "",
        "127.0.0.1:{}/v1",
        "ftp://127.0.0.1:{}",
        "http://:{}",
        "http://[::1:{}/v1",
        "http://127.0.0.1:port/v1",
        "http://127.0.0.1:9{}999/v1",
        "http://127.0.0..1:{}/v1",
        "http://127.0.0.1:{}/v\n1",
    ],
)
def test_a_malformed_url_is_called_that(db, llm, url):
    with pytest.raises(ExtractionError, match="URL is malformed"):
        client.check(Connection(url.format(llm.port), "scripted"))


def test_a_key_that_no_header_can_hold_is_called_that(db, llm):
    with pytest.raises(ExtractionError, match="key holds a character"):
        client.check(Connection(llm.url, "scripted", "sk-…"))


def test_a_url_keeps_its_query(ask, llm):
    ask(Connection(f"{llm.url}/a%3Fb/?api-version=1", "scripted"))
    assert llm.requests[0].path == "/v1/a%3Fb/chat/completions?api-version=1"


@pytest.mark.parametrize("refusals", [2, 12])
def test_a_worker_of_open_webui_that_lacks_our_route_is_passed_over(guest, lent, refusals):
    lent.say(*[Raw(405)] * refusals, ANSWER)
    assert guest.say(SAID, model="chat")["status"] == "done"
    assert guest.contents() == [SESAME["content"]]


@pytest.mark.parametrize(
    "reply",
    [
        from_a_pipe(completion(content="Your ticket was filed.")),
        from_a_pipe(completion(content="")),
        from_a_pipe(completion("length", content=ANSWER[:30])),
        from_a_pipe(error("Unsupported value: 'temperature'", 200, code=400)),
        from_a_pipe(error("The pipe failed.", 200)),
        endless(STATUS_LINE + f"{ONCE_HEADER}: pipe\r\n\r\n".encode(), b"\n"),
    ],
)
def test_a_pipe_is_called_once_however_it_fails(guest, lent, settings, reply):
    settings.LLM_TIMEOUT = 2
    lent.default = reply
    source = guest.say(SAID, model="pipe")
    assert (source["status"], len(lent.requests)) == ("failed", 1)
    assert "is a pipe" in source["error"]


def test_a_pipes_cut_off_reply_keeps_its_whole_facts_without_another_call(guest, lent):
    lent.default = from_a_pipe(completion("length", content=facts(SESAME, SESAME)[:-30]))
    guest.say(SAID, model="pipe")
    assert (guest.contents(), len(lent.requests)) == ([SESAME["content"]], 1)
