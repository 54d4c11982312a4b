"""The end-to-end tests share one Open WebUI and one MemoryHub. Each test has people of its own."""

import socket
from contextlib import ExitStack

import pytest

from tests.openwebui.hub import Hub
from tests.openwebui.instance import ADMIN_EMAIL, PASSWORD, OpenWebUI
from tests.openwebui.models import Ollama, Provider
from tests.openwebui.search_engine import SearchEngine
from tests.openwebui.webapp import WebApp
from tests.support.chromium import chromium


@pytest.fixture(scope="package")
def providers():
    with (
        Provider(["cloud", "other", "small", "restricted"]) as openai,
        Ollama(["local:8b"]) as ollama,
    ):
        yield openai, ollama


@pytest.fixture(scope="package")
def search_engine():
    with SearchEngine() as engine:
        yield engine


@pytest.fixture(scope="package")
def connected(providers, search_engine, tmp_path_factory):
    urls = [each.url for each in (*providers, search_engine)]
    with OpenWebUI(tmp_path_factory.mktemp("openwebui"), *urls) as webui, Hub(webui) as hub:
        webui.wait()
        for name in ("cloud", "other", "small", "local:8b"):
            webui.add_model(name)
        webui.add_model("restricted", grants=[])
        hub.sql("UPDATE memories_sitesettings SET trusted_models = '{local:8b}'")
        hub.first_output = hub.connect(typed=f"{ADMIN_EMAIL}\n{PASSWORD}\n")
        yield hub


@pytest.fixture
def hub(connected, providers, search_engine):
    search_engine.queries.clear()
    for each in providers:
        each.reset()
    yield connected
    # So that no extraction strays into the next test.
    connected.drain()


@pytest.fixture
def webui(hub):
    return hub.webui


@pytest.fixture
def provider(hub, providers):
    return providers[0]


@pytest.fixture
def ollama(hub, providers):
    return providers[1]


@pytest.fixture
def ada(webui):
    return webui.add_user("Ada")


@pytest.fixture
def ben(webui):
    return webui.add_user("Ben")


@pytest.fixture
def open_app():
    """Signs an account in to Open WebUI, in Chromium."""
    with chromium() as browser, socket.socket() as nowhere, ExitStack() as stack:
        # Whatever the page asks of another host goes to a port of ours that takes no connection.
        nowhere.bind(("127.0.0.1", 0))
        proxy = {"server": f"http://127.0.0.1:{nowhere.getsockname()[1]}", "bypass": "127.0.0.1"}

        def sign_in(account, **device):
            context = stack.enter_context(
                browser.new_context(locale="en-US", proxy=proxy, reduced_motion="reduce", **device)
            )
            context.set_default_timeout(120_000)
            return WebApp(context.new_page(), account)

        yield sign_in
