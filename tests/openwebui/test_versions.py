"""An Open WebUI that is too old is named as such, and so is a plugin of another version."""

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
CURRENT = [{"name": plugin.name, "version": plugin.version, "state": "on"} for plugin in PLUGINS]


class SaysItsVersion(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"version": self.server.version}).encode())

    def do_POST(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"problem": ""} | self.server.report).encode())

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


@pytest.fixture
def connected_to(old, service):
    old.version = "0.12.4"
    Endpoint.objects.create(service=service, url=old.url + bridge.PREFIX, key="secret")
    return old


def report(*plugins):
    in_use = {plugin["version"] for plugin in plugins if plugin["state"] != "off"}
    return {"plugins": plugins, "versions": sorted(in_use)}


@pytest.mark.parametrize("name", [plugin.name for plugin in PLUGINS])
def test_doctor_says_which_plugin_is_amiss_and_what_to_run(connected_to, name):
    others = [each for each in CURRENT if each["name"] != name]
    [this] = [each for each in CURRENT if each["name"] == name]
    connect = f"memoryhub connect {connected_to.url}"
    cases = {
        "out of date (version 1.10.0). Run:": [this | {"version": "1.10.0"}],
        "out of date (version unknown). Run:": [this, this | {"version": ""}],
        "switched off. Run:": [this | {"state": "off"}],
        "missing, or has another address or key. Run:": [],
        "newer than this MemoryHub (version 10.0.0). "
        "Upgrade MemoryHub, or go back to its own plugins:": [this | {"version": "10.0.0"}],
    }
    for words, copies in cases.items():
        connected_to.report = report(*others, *copies)
        with pytest.raises(CommandError) as failure:
            doctor.open_webui()
        assert str(failure.value) == f"{connected_to.url}: Its {name} plugin is {words} {connect}"

    connected_to.report = report(*CURRENT, this | {"version": "1.0.0", "state": "off"})
    assert "can reach MemoryHub" in doctor.open_webui()


def test_the_admins_overview_says_it_too(connected_to, admin):
    assert 'hx-get="/admin/open-webui"' in admin.browser.get("/admin/").text
    connected_to.report = {"filter": True}  # As release 1's events plugin reports.
    advice = f"out of date (version 1.0.0). Run: memoryhub connect {connected_to.url}"
    assert advice in admin.browser.get("/admin/open-webui").text
    connected_to.report = report(*CURRENT)
    assert "its plugins are up to date" in admin.browser.get("/admin/open-webui").text


def test_the_plugins_share_one_version():
    assert len({plugin.header["version"] for plugin in PLUGINS}) == 1
