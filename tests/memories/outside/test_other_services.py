"""The sign-in provider, Open WebUI, the name server and the broker, when they never answer."""

import socket
import threading
from http.server import BaseHTTPRequestHandler

import httpx2
import pytest

from memories import jobs
from memories.extraction import endpoints
from memories.outside.lines import Line
from memories.outside.middleware import mark_requests
from memoryhub.accounts.oidc import provider
from memoryhub.openwebui import session
from tests.support.loopback import LoopbackServer


def test_a_provider_that_trickles_gets_a_page(db, client, settings, released, monkeypatch, caplog):
    class Trickling(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
            while not released.wait(0.01):
                self.wfile.write(b" ")

    monkeypatch.setattr(provider, "LINE", Line(seats=1, usual_seconds=0))
    monkeypatch.setattr(provider, "TIMEOUT_SECONDS", 0.1)
    with LoopbackServer(Trickling) as server:
        settings.OIDC_ISSUER = f"http://127.0.0.1:{server.port}"
        settings.OIDC_CLIENT_ID = "memoryhub"
        assert client.get("/oidc/signin").status_code == 503
        assert client.get("/oidc/callback?code=1&state=1").status_code == 503
        released.set()
    assert "A sign-in failed" in caplog.text


def test_a_request_gives_up_on_open_webui(released, monkeypatch):
    monkeypatch.setattr(httpx2, "request", lambda *call, **options: released.wait())
    monkeypatch.setattr(session, "LINE", Line(seats=1, usual_seconds=0))
    check = mark_requests(lambda request: session.Session("http://chat.test", seconds=0).version())
    with pytest.raises(session.OpenWebUIError, match="does not answer in time"):
        check(None)


def test_saving_an_llm_does_not_wait_for_a_silent_name_server(owner, released, monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *host, **options: released.wait())
    monkeypatch.setattr(endpoints, "NAME_SERVER", Line(seats=1, usual_seconds=0))
    monkeypatch.setattr(endpoints, "LOOK_UP_SECONDS", 0)
    refused = owner.call("put", "settings/llm", {"url": "https://llm.test/v1", "model": "m"}, 503)
    assert "takes too long" in refused["error"]["message"]


def test_no_request_waits_for_the_broker(
    owner, released, monkeypatch, django_capture_on_commit_callbacks
):
    asked = threading.Event()

    def hang(*ids):
        asked.set()
        released.wait()

    monkeypatch.setattr(jobs.PROCESS, "delay", hang)
    for said in ("I keep bees", "I keep goats"):
        with django_capture_on_commit_callbacks(execute=True):
            job = owner.retain(said)
        assert asked.wait(90)
        assert owner.status(job)["status"] == "queued"
