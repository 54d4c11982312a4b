"""An Open WebUI that is too old is named as such."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.core.management import CommandError

from memories.models import Endpoint
from memoryhub import doctor
from memoryhub.accounts.models import Key
from memoryhub.openwebui import bridge, connection
from memoryhub.openwebui.plugin import PLUGINS, require_recent_open_webui
from memoryhub.openwebui.session import OpenWebUIError, Session

NEEDED = r"This is Open WebUI 0\.11\.1, and MemoryHub needs 0\.11\.2 or later"


class SaysItsVersion(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"version": self.server.version}).encode())

    def log_request(self, *arguments):
        pass


@pytest.fixture
def old():
    with HTTPServer(("127.0.0.1", 0), SaysItsVersion) as server:
        server.version = "0.11.1"
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


def test_connect_names_the_version_needed_and_changes_nothing(old, db):
    with pytest.raises(OpenWebUIError, match=NEEDED):
        list(connection.connect(Session.open(old.url), address=old.url))
    assert not Key.objects.exists()


def test_doctor_names_the_version_needed(old, service):
    Endpoint.objects.create(service=service, url=old.url + bridge.PREFIX, key="secret")
    with pytest.raises(CommandError, match=NEEDED):
        doctor.open_webui()


@pytest.mark.parametrize(
    ("version", "is_enough"),
    [("0.9.6", False), ("0.11.2", True), ("0.11.10", True), ("0.12.0.dev1", True), ("1.0", True)],
)
def test_versions_are_compared_as_numbers(old, version, is_enough):
    old.version = version
    try:
        require_recent_open_webui(Session(old.url))
    except OpenWebUIError:
        assert not is_enough
    else:
        assert is_enough


def test_the_plugins_share_one_version():
    assert len({plugin.header["version"] for plugin in PLUGINS}) == 1
