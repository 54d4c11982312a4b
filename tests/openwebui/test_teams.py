"""Teams follow Open WebUI's groups, and a chat shares with one only after a confirmation."""

import json
import sqlite3
import uuid
from contextlib import closing
from dataclasses import dataclass
from types import SimpleNamespace

import pytest

from tests.openwebui.instance import PASSWORD, SCIM_TOKEN
from tests.openwebui.models import ANSWER, tool_call
from tests.openwebui.test_shared_chats import share
from tests.support.server import wait_for

pytestmark = pytest.mark.e2e

FACT, ASK = "Refunds take five days.", "How long do refunds take?"
# As in Open WebUI 0.11, these name no `include_inherited`. Today's own code still passes it.
WITHOUT_NESTING = """
from open_webui.models.groups import Groups

async def of_each(user_ids, db=None, **options):
    return await type(Groups).get_groups_by_member_ids(Groups, user_ids, db, **options)

async def of_one(user_id, db=None, **options):
    return (await of_each([user_id], db, **options))[user_id]

Groups.get_groups_by_member_id, Groups.get_groups_by_member_ids = of_one, of_each

class Action:
    pass
"""


@dataclass
class Group:
    webui: object
    id: str

    @classmethod
    def make(cls, webui, name, *members, parent=None):
        form = {"name": name, "description": "", "parent_group_id": parent and parent.id}
        group = cls(webui, webui.admin.post("/api/v1/groups/create", form)["id"])
        group.change("users/add", user_ids=[member.id for member in members])
        return group

    def change(self, route, **form):
        self.webui.admin.post(f"/api/v1/groups/id/{self.id}/{route}", form)

    def delete(self):
        self.webui.admin.call("DELETE", f"/api/v1/groups/id/{self.id}/delete")


def with_no_event(webui, statement, *parameters):
    """As LDAP and trusted headers change groups."""
    with closing(sqlite3.connect(webui.folder / "webui.db", timeout=60)) as database, database:
        assert database.execute(statement, parameters).rowcount == 1


def leave_silently(webui, account):
    with_no_event(webui, "DELETE FROM group_member WHERE user_id = ?", account.id)


def teams(hub, account):
    return [team["name"] for team in hub.call(account, "GET", "teams")["results"]]


def team_has(hub, group):
    query = """
        SELECT content FROM memories_memory JOIN memories_namespace team ON team.id = namespace_id
        WHERE external_id = %s
    """
    return hub.sql(query, group.id)


def is_closed(hub, group):
    query = "SELECT closed_at IS NOT NULL FROM memories_namespace WHERE external_id = %s"
    return hub.sql(query, group.id) == [True]


def person(hub, account, column):
    return hub.sql(f"SELECT {column} FROM accounts_user WHERE external_id = %s", account.id)


def is_told(provider, account):
    account.chat(ASK)
    return FACT in provider.prompt


@pytest.fixture
def support(hub, webui, ada, ben):
    """Ada and Ben's team, which knows the fact."""
    group = Group.make(webui, f"Support {uuid.uuid4().hex[:6]}", ada, ben)
    wait_for(lambda: teams(hub, ada) and teams(hub, ben))
    item = {"content": FACT}
    hub.call(ada, "POST", "memories", {"layer": "team", "team": group.id, "items": [item]})
    return group


def test_a_fact_goes_from_one_chat_to_a_team_and_stays_within_it(
    hub, webui, provider, open_app, ada, ben, tmp_path
):
    cy = webui.add_user("Cy")
    support = Group.make(webui, "Support", ada)
    nights = Group.make(webui, "Night shift", ben, parent=support)
    app = open_app(ada)

    def ask(text, button):
        app.start_chat(f"remember for the support team that {text}")
        app.wait_for("Share this with Support?")
        app.page.locator("strong").get_by_text(text.capitalize(), exact=True).wait_for()
        assert team_has(hub, support) == []
        app.page.screenshot(path=tmp_path / "confirmation.png")
        app.page.get_by_role("button", name=button).click()

    ask("the *old* form is <b>gone</b>", "Cancel")
    app.wait_for("Nothing was shared.")
    ask("refunds take five days.", "Confirm")
    app.wait_for("Shared with Support.")
    assert "don't say that it is shared" in provider.prompt
    app.start_chat("remember for the billing team that invoices go out on Fridays")
    app.wait_for("you are in no team of that name")
    app.wait_for(ANSWER)
    hub.drain()
    assert team_has(hub, support) == [FACT]
    assert hub.call(ada, "GET", "reviews")["results"] == []

    chat = ben.chat(ASK)
    assert FACT in provider.prompt
    assert 'team \\"Support\\"' in provider.prompt
    assert not is_told(provider, cy)
    saved = [ada.get(f"/api/v1/chats/{one['id']}") for one in ada.get("/api/v1/chats/")]
    assert not [text for text in (FACT, "Support") if text in str([chat.saved, saved])]

    support.change("update", name="Customer care", description="")
    wait_for(lambda: teams(hub, ben) == ["Customer care", "Night shift"])

    nights.change("users/remove", user_ids=[ben.id])
    wait_for(lambda: teams(hub, ben) == [])
    assert not is_told(provider, ben)
    nights.change("users/add", user_ids=[ben.id])
    wait_for(lambda: teams(hub, ben))
    assert is_told(provider, ben)

    nights.change("update", name="Night shift", description="", parent_group_id=None)
    wait_for(lambda: teams(hub, ben) == ["Night shift"])

    support.delete()
    wait_for(lambda: is_closed(hub, support))
    assert not is_told(provider, ada)
    assert team_has(hub, support) == [FACT]


def test_someone_who_leaves_with_no_event_is_out_with_their_next_request(
    hub, webui, provider, support, ada, ben
):
    assert is_told(provider, ben)
    leave_silently(webui, ben)
    assert not is_told(provider, ben)

    chat = ada.chat("Hello")
    leave_silently(webui, ada)
    form = {"model": "cloud", "chat_id": chat.id, "id": chat.answer_id, "session_id": "none"}
    ada.post("/api/chat/actions/memoryhub_action", form | {"step": "show"})
    assert teams(hub, ada) == []


def test_the_tools_search_teams_that_are_still_theirs_and_change_none(
    hub, webui, provider, support, ben
):
    search = tool_call("search_memory", query=ASK)

    def result(*calls):
        provider.say(*calls)
        assert FACT not in str(ben.chat("Go ahead.").saved)
        return provider.chats[-1].body["messages"][-1]["content"]

    [found] = json.loads(result(search))["matches"]
    assert (found["content"], [found["team"]]) == (FACT, teams(hub, ben))
    assert "a team's memory" in result(tool_call("forget_memory", memory_id=found["id"]))
    link = tool_call("link_memories", first_id=found["id"], second_id=found["id"])
    assert "a team's memory" in result(link)
    assert FACT not in result(lambda request: leave_silently(webui, ben) or search)


def test_no_team_is_used_where_others_read_or_the_valve_names_a_layer(
    webui, provider, support, ada, ben
):
    chat = ada.chat("Hello")
    share(chat, webui.add_user("Cy"))
    provider.say(tool_call("search_memory", query=ASK))
    chat.fields["tool_ids"] = ["memoryhub_tools"]
    chat.send(ASK)
    ada.complete(ASK, chat_id="temporary:1")
    for layer in ("personal", "public"):
        with webui.valves(layers=layer):
            ada.chat(ASK)
    assert FACT not in str(provider.requests)
    assert is_told(provider, ada)


def test_no_team_is_asked_for_if_memoryhub_could_not_be_told(hub, provider, support, ada):
    """It refuses a group whose id is too long, and with that the whole list."""
    hub.add(ada, "My refunds go to my Visa card.")
    odd = Group.make(hub.webui, "Odd", ada)
    wait_for(lambda: "Odd" in teams(hub, ada))
    long_id = "x" * 300
    with_no_event(hub.webui, 'UPDATE "group" SET id = ? WHERE id = ?', long_id, odd.id)
    moved = "UPDATE group_member SET group_id = ? WHERE group_id = ?"
    with_no_event(hub.webui, moved, long_id, odd.id)
    try:
        assert not is_told(provider, ada)
        assert "Visa" in provider.prompt
    finally:
        Group(hub.webui, long_id).delete()


def test_an_open_webui_whose_groups_do_not_nest_has_teams_too(hub, webui, provider, support):
    form = {"id": "flat", "name": "Flat", "content": WITHOUT_NESTING, "meta": {}}
    webui.admin.post("/api/v1/functions/create", form)
    try:
        cy = webui.add_user("Cy")
        Group.make(webui, "Below", cy, parent=support)
        wait_for(lambda: teams(hub, cy) == ["Below"])
        assert not is_told(provider, cy)
        support.change("users/add", user_ids=[cy.id])
        assert is_told(provider, cy)
    finally:
        undo = WITHOUT_NESTING + "vars(Groups).clear()"
        webui.admin.post("/api/v1/functions/id/flat/update", form | {"content": undo})
        webui.admin.call("DELETE", "/api/v1/functions/id/flat/delete")


def test_with_no_browser_it_waits_in_review_and_is_asked_once(hub, support, ada):
    ada.chat("tell the support team that the lift is broken").regenerate()
    ada.complete("share with support: the stairs are wet")
    hub.drain()
    waiting = [one["text_for_team"] for one in hub.call(ada, "GET", "reviews")["results"]]
    assert waiting == ["The lift is broken", "The stairs are wet"]
    assert team_has(hub, support) == [FACT]


def test_scim_brings_people_and_groups_and_switches_people_off(hub, webui):
    def scim(method, route, body=None):
        headers = {"Authorization": f"Bearer {SCIM_TOKEN}"}
        reply = webui.http.request(method, f"/api/v1/scim/v2/{route}", json=body, headers=headers)
        assert reply.is_success, reply.text
        return reply

    def replace(route, path, value):
        scim("PATCH", route, {"Operations": [{"op": "replace", "path": path, "value": value}]})

    email = "dee@example.com"
    form = {"userName": email, "displayName": "Dee", "emails": [{"value": email}]}
    dee = SimpleNamespace(id=scim("POST", "Users", form).json()["id"])
    wait_for(lambda: person(hub, dee, "first_name || ' ' || email") == [f"Dee {email}"])
    group = scim("POST", "Groups", {"displayName": "Audit", "members": [{"value": dee.id}]}).json()
    wait_for(lambda: teams(hub, dee) == ["Audit"])
    replace(f"Groups/{group['id']}", "members", [])
    wait_for(lambda: teams(hub, dee) == [])
    replace(f"Users/{dee.id}", "displayName", "Deirdre")
    wait_for(lambda: person(hub, dee, "first_name") == ["Deirdre"])
    for is_active, status in [(False, 403), (True, 200), (False, 403)]:
        replace(f"Users/{dee.id}", "active", is_active)
        wait_for(lambda wanted=is_active: person(hub, dee, "is_active") == [wanted])
        with hub.client(dee.id) as client:
            assert client.get("/api/v1/memories").status_code == status
    scim("DELETE", f"Users/{dee.id}")
    wait_for(lambda: person(hub, dee, "id") == [])


def test_what_fired_no_event_is_caught_up_with(hub, webui, support, ada, ben):
    leave_silently(webui, ada)
    webui.http.post("/api/v1/auths/signin", json={"email": ada.email, "password": PASSWORD})
    wait_for(lambda: teams(hub, ada) == [])

    with webui.valves("memoryhub_events", catch_up_minutes=0.02):
        with_no_event(webui, "UPDATE user SET role = 'pending' WHERE id = ?", ada.id)
        with_no_event(webui, 'DELETE FROM "group" WHERE id = ?', support.id)
        wait_for(lambda: is_closed(hub, support) and person(hub, ada, "is_active") == [False])
    assert team_has(hub, support) == [FACT]
