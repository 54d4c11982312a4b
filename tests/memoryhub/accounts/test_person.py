import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memories import limits
from memories.curate import groups
from memoryhub.accounts.models import Key, Service, User
from tests.support.people import Person

SUPPORT = {"id": "support", "name": "Support"}
SALES = {"id": "sales", "name": "Sales"}
MIRA = {"name": "Mira Okafor", "email": "mira@example.com", "active": True, "teams": [SUPPORT]}


def tell(person, **body):
    return person.call("put", "person", body)


def teams(reply):
    return {team["id"]: team["name"] for team in reply["teams"]}


def test_the_reply_is_the_person_as_now_known(guest):
    reply = tell(guest, **MIRA)
    assert teams(reply) == {"support": "Support"}
    assert reply | {"teams": [SUPPORT]} == MIRA | {"id": "guest"}
    assert tell(guest) == reply
    assert tell(guest, name=None, email=None, active=None, teams=None) == reply


def test_teams_replace_only_that_services_own(guest):
    guest.join(groups.named(Service.objects.create(name="wiki"), "editors", "Editors"))
    tell(guest, teams=[SUPPORT])
    assert set(teams(tell(guest, teams=[SALES]))) == {"editors", "sales"}
    assert set(teams(tell(guest, teams=[]))) == {"editors"}


@pytest.mark.parametrize("unnamed", [{}, {"name": ""}, {"name": " "}, {"name": None}])
def test_a_team_with_no_name_keeps_its_own(guest, support, unnamed):
    reply = tell(guest, teams=[{"id": "support"} | unnamed, {"id": "new"} | unnamed])
    assert teams(reply) == {"support": "Support", "new": "new"}


@pytest.mark.parametrize(
    "body",
    [
        MIRA,
        {"active": False},
        {"name": "M" * 149 + " Okafor", "email": "m" * 300},
        {"teams": [{"id": "support"}, {"id": "long", "name": "x" * 254 + " y"}]},
    ],
)
def test_saying_the_same_again_only_reads(guest, body):
    tell(guest, **body)
    with CaptureQueriesContext(connection) as queries:
        tell(guest, **body)
    # Beside the two prepared reads that every request makes.
    assert [query["sql"].split()[0] for query in queries] in ([], ["SELECT"])


def test_a_person_can_be_in_many_teams_up_to_the_limit(guest):
    many = [{"id": str(number)} for number in range(limits.TEAMS + 1)]
    assert len(tell(guest, teams=many[:120])["teams"]) == 120
    assert "1,000" in str(guest.call("put", "person", {"teams": many}, 400))


@pytest.mark.parametrize("bad", ["support", ["support"], [{}], [{"id": ""}], [None], {"id": "a"}])
def test_unreadable_teams_are_refused(guest, bad):
    assert "teams" in str(guest.call("put", "person", {"teams": bad}, 400))


@pytest.mark.parametrize(
    ("told", "name", "email"),
    [
        ({"email": "admin@localhost"}, "Mira Okafor", "admin@localhost"),
        ({"email": "oidc@1234.local"}, "Mira Okafor", "oidc@1234.local"),
        ({"email": "CORP\\mira", "name": ""}, "Mira Okafor", "CORP\\mira"),
        ({"email": "m" * 300 + "@example.com", "name": "M" * 999}, "M" * 150, ""),
        ({"email": "mi\nra@example.com", "name": " Mira\n\u202eO "}, "Mira O", ""),
        ({"email": ["a@example.com"], "name": {"given": "A"}}, "Mira Okafor", "mira@example.com"),
    ],
)
def test_an_odd_name_or_email_does_not_keep_anyone_in_a_team(guest, told, name, email):
    tell(guest, **MIRA)
    reply = tell(guest, **told, teams=[])
    assert (reply["name"], reply["email"], reply["teams"]) == (name, email, [])


def test_switching_off_shuts_every_door_and_keeps_the_memories(guest, client):
    guest.add("I keep two goats.")
    own = Person(guest.user)
    assert own.browser.get("/").status_code == 200
    link = guest.call("post", "signin-links")["url"]

    assert tell(guest, active=False)["active"] is False
    for person in (guest, own):
        person.call("get", "memories", status=403)
        assert person.api.post("/mcp", {}).status_code == 403
    own.call("put", "person", {"active": True}, 403)
    guest.call("post", "signin-links", status=403)
    assert own.browser.get("/").status_code == 302
    assert client.get(link).status_code == 410

    assert tell(guest, name="Mira")["active"] is False
    assert tell(guest, active=True)["active"] is True
    assert guest.contents() == ["I keep two goats."]


def test_a_service_does_not_switch_on_whom_an_admin_switched_off(guest):
    User.objects.filter(pk=guest.user.pk).update(is_active=False)
    tell(guest, active=False)
    assert tell(guest, active=True)["active"] is False


def test_a_service_has_no_say_over_an_admins_switch_or_email(service, service_key):
    fields = {"service": service, "external_id": "ines", "email": "ines@example.com"}
    admin = Person(Person.named("ines", is_superuser=True, **fields).user, service_key)
    reply = tell(admin, active=False, email="other@example.com", teams=[SUPPORT])
    assert (reply["active"], reply["email"]) == (True, "ines@example.com")
    assert teams(reply) == {"support": "Support"}


def test_another_services_person_of_the_same_id_is_untouched(guest):
    wiki = Service.objects.create(name="wiki")
    tell(Person(wiki.person("guest"), Key.objects.issue(wiki)), **MIRA | {"active": False})
    assert tell(guest) == {"id": "guest", "name": "", "email": "", "active": True, "teams": []}
