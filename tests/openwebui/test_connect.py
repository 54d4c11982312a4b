import sqlite3
from contextlib import closing

import httpx2
import pytest

from memoryhub.openwebui import bridge, installed, plugin
from memoryhub.openwebui.plugin import ACTION, EVENTS, TOOLS
from memoryhub.openwebui.session import OpenWebUIError, Session
from tests.openwebui.instance import ADMIN_EMAIL
from tests.support.server import free_port, wait_for

pytestmark = pytest.mark.e2e

JOB, ASK_JOB = "I work as a ferry pilot.", "What is my job?"
FILTER = "/api/v1/functions/id/memoryhub"


def outcomes(output):
    return [line[12:] for line in output.splitlines()[:4]]


def plugin_ids(webui):
    return {
        each["id"]
        for kind in ("functions", "tools")
        for each in webui.admin.get(f"/api/v1/{kind}/")
    }


def test_connect_says_what_it_changed_and_a_second_run_changes_nothing(hub, webui):
    assert outcomes(hub.first_output) == ["installed"] * 4
    assert f"Open WebUI reaches MemoryHub at {hub.url}" in hub.first_output
    assert "People      1 up to date; groups: 0" in hub.first_output
    assert hub.sql("SELECT 1 FROM accounts_user WHERE email = %s", ADMIN_EMAIL) == [1]
    with webui.valves(opt_in=True):
        before = webui.admin.get(f"{FILTER}/valves")
        assert outcomes(hub.command("connect").stdout) == ["unchanged"] * 4
        assert webui.admin.get(f"{FILTER}/valves") == before


def problem(webui):
    llm_key = webui.admin.get(f"{EVENTS.route}/valves")["llm_key"]
    return installed.problem(bridge.round_trip(webui.url, llm_key), webui.url)


def give_version(webui, one, version):
    found = webui.admin.get(one.route)
    content = found["content"].replace(f"version: {one.version}", f"version: {version}")
    webui.admin.post(f"{one.route}/update", found | {"content": content})


def test_doctor_names_each_plugin_that_is_amiss_and_connect_repairs_it(hub, webui):
    with webui.valves(enabled=False):
        assert problem(webui).startswith("Its filter's `enabled` valve is off.")
    try:
        give_version(webui, EVENTS, "1.9.0")
        give_version(webui, TOOLS, "10.0.0")
        webui.admin.post(f"{FILTER}/toggle")
        webui.admin.call("DELETE", f"{ACTION.route}/delete")
        assert (
            "Its events plugin is out of date (version 1.9.0). Its filter plugin is switched off. "
            "Its tools plugin is newer than this MemoryHub (version 10.0.0). "
            "Its action plugin is missing"
        ) in hub.run("doctor", check=False).stdout
        webui.admin.post(f"{EVENTS.route}/toggle")
        with pytest.raises(OpenWebUIError, match="its events plugin is missing, is switched off"):
            problem(webui)
    finally:
        output = hub.connect()
    repairs = ["code updated, switched on", "switched on", "code updated", "installed"]
    assert outcomes(output) == repairs
    assert problem(webui) == ""


def test_a_filter_that_is_switched_on_again_stays_with_the_models_chosen_for_it(hub, webui):
    webui.admin.post(f"{FILTER}/toggle/global")
    try:
        assert problem(webui).startswith("No model has its filter.")
        webui.add_model("chosen", base_model_id="cloud", meta={"filterIds": ["memoryhub"]})
        webui.admin.post(f"{FILTER}/toggle")
        session = Session(webui.url, webui.admin.token)
        assert plugin.FILTER.install(session, {}) == "switched on"
        assert not webui.admin.get(FILTER)["is_global"]
        assert problem(webui) == ""
    finally:
        webui.admin.post(f"{FILTER}/toggle/global")
        webui.admin.post("/api/v1/models/model/delete", {"id": "chosen"})


def test_an_address_that_open_webui_cannot_reach_is_refused_and_changes_nothing(hub, webui):
    address = f"http://127.0.0.1:{free_port()}"
    done = hub.command("connect", "--address", address, check=False)
    assert done.returncode
    assert f"Open WebUI can't use MemoryHub at {address}" in done.stderr
    assert webui.admin.get(f"{EVENTS.route}/valves")["url"] == hub.url
    assert problem(webui) == ""


def test_people_are_not_parted_from_their_memories_by_a_new_service_name(hub):
    assert (
        'is connected as "Open WebUI"'
        in hub.command("connect", "--service", "Second", check=False).stderr
    )


def test_a_wrong_address_password_token_or_account_is_named(hub, webui, ada):
    with pytest.raises(OpenWebUIError, match="is not an Open WebUI"):
        Session.open(hub.url)
    session = Session.open(f" 127.0.0.1:{webui.port}/ ")
    with pytest.raises(OpenWebUIError, match="email or password"):
        session.sign_in(ADMIN_EMAIL, "wrong")
    with pytest.raises(OpenWebUIError, match="token"):
        session.use_token("stale")
    with pytest.raises(OpenWebUIError, match="not an admin"):
        session.use_token(ada.token)
    session.use_token(f'"Bearer {webui.admin.token}"\n')


def test_disconnect_removes_everything_but_the_memories(hub, provider, webui, ada):
    hub.add(ada, JOB)
    llm_key = webui.admin.get("/api/v1/functions/id/memoryhub_events/valves")["llm_key"]
    try:
        assert outcomes(hub.command("disconnect").stdout) == ["removed"] * 4
        assert plugin_ids(webui) == set()
        assert outcomes(hub.command("disconnect").stdout) == ["not installed"] * 4
        with pytest.raises(OpenWebUIError, match="not connected"):
            bridge.round_trip(webui.url, llm_key)
        with hub.client(ada.id) as client:
            assert client.get("/api/v1/memories").status_code == 401
        assert hub.sql("SELECT id FROM memories_endpoint WHERE service_id IS NOT NULL") == []
    finally:
        hub.connect()
    ada.chat(ASK_JOB)
    assert JOB in provider.prompt


def test_a_downloaded_filter_works_when_pasted_in(hub, provider, webui, ada):
    hub.add(ada, JOB)
    route, source = (
        "/api/v1/functions/id/pasted",
        httpx2.get(f"{hub.url}/openwebui/plugins/filter.py").text,
    )
    webui.admin.post(
        "/api/v1/functions/create",
        {"id": "pasted", "name": "Pasted", "content": source, "meta": {}},
    )
    try:
        webui.admin.post(
            f"{route}/valves/update",
            {"url": f"{hub.url}/", "key": f"{hub.service_key} ", "timeout": 60},
        )
        webui.admin.post(f"{route}/toggle")
        webui.admin.post(f"{route}/toggle/global")
        ada.chat(ASK_JOB)
        with webui.valves(enabled=False):
            ada.chat(ASK_JOB)
    finally:
        webui.admin.call("DELETE", f"{route}/delete")
    assert [request.text.count(JOB) for request in provider.chats] == [1, 1]


def test_deletions_outlive_a_restart_of_open_webui_and_it_all_works_after_it(hub, webui, ada, ben):
    hub.choose(ada, forget_with_chat=True)
    deleted, shortened = ada.chat("I play the oboe."), ada.chat(JOB).send("I keep bees.")
    hub.add(ben, JOB)
    hub.wait_for_turns(ada, 3)
    hub.drain()
    unheard = webui.folder / "memoryhub"
    hub.stop()
    try:
        ada.call("DELETE", f"/api/v1/chats/{deleted.id}")
        ada.call("DELETE", f"/api/v1/chats/{shortened.id}/messages/{shortened.message['id']}")
        webui.admin.call("DELETE", f"/api/v1/users/{ben.id}")
        wait_for(lambda: sum(".deleted" in file.read_text() for file in unheard.glob("*")) == 3)
        webui.stop()
        webui.launch()
    finally:
        hub.start()
        webui.wait()
    with webui.valves(EVENTS.id, catch_up_minutes=0.01):
        wait_for(lambda: not any(unheard.iterdir()))
    assert hub.contents(ada) == [JOB]
    assert not hub.sql("SELECT id FROM accounts_user WHERE external_id = %s", ben.id)

    turn = {"id": "1", "model": "cloud", "messages": [{"role": "user", "content": "I row."}]}
    hub.call(ada, "POST", "retain", turn)
    hub.wait_for_turns(ada, 4)
    assert hub.contents(ada) == ["I row.", JOB]


def test_movein_brings_everyones_memories_with_their_dates_and_can_be_repeated(
    hub, webui, ada, ben
):
    def add(account, content):
        return account.post("/api/v1/memories/add", {"content": content})["id"]

    old, edited = add(ada, JOB), add(ada, "My locker is 214.")
    add(ben, "I play the oboe.")
    too_long = add(ben, "Very long. " * 1000)
    with closing(sqlite3.connect(webui.folder / "webui.db")) as database, database:
        database.execute(
            "UPDATE memory SET created_at = 1710100800, updated_at = 1710100800 WHERE id IN (?, ?)",
            [old, edited],
        )
    assert f"Left out {too_long} of Ben: A memory holds up to" in hub.command("movein").stdout
    assert {memory["content"]: memory["at"][:10] for memory in hub.memories(ada)} == {
        JOB: "2024-03-10",
        "My locker is 214.": "2024-03-10",
    }
    [oboe] = hub.memories(ben)

    hub.call(ben, "POST", "forget", {"memory_ids": [oboe["id"]]})
    ada.post(f"/api/v1/memories/{edited}/update", {"content": "My locker is 241."})
    hub.sql("UPDATE accounts_user SET email = '' WHERE external_id = %s", ben.id)
    assert "1 edited in Open WebUI" in hub.command("movein").stdout
    assert hub.sql("SELECT email FROM accounts_user WHERE external_id = %s", ben.id) == [ben.email]
    assert hub.contents(ada) == [JOB, "My locker is 241."]
    assert hub.contents(ben) == []
