import logging
import subprocess
import sys
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
import time_machine
from django.contrib.auth.models import Group
from django.core.management import CommandError
from django.test import Client
from django.utils import timezone

from memories.curate import groups
from memoryhub import doctor
from memoryhub.accounts import tasks
from memoryhub.accounts.models import Identity, User
from memoryhub.accounts.oidc.claims import Claims
from tests.support.people import Person


def later(**span):
    return time_machine.travel(timezone.now() + timedelta(**span))


def teams(user):
    return {team.name for team in Person(user).caller.teams}


def moderates(user):
    return Person(user).api.get("/api/v1/moderation/candidates").status_code == 200


def test_with_no_provider_nothing_changes(client, db):
    assert "Sign in with" not in client.get("/signin").text
    assert client.get("/oidc/signin").status_code == 404
    assert client.get("/oidc/callback?code=1&state=1").status_code == 404
    assert "No provider is set" in doctor.sign_in()


def test_a_process_loads_the_library_only_for_a_sign_in():
    script = (
        "import sys, django; django.setup(); import memoryhub.urls, memoryhub.accounts.tasks;"
        "print('authlib' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def test_the_request_has_a_state_a_nonce_and_a_code_challenge(provider, client):
    asked = parse_qs(urlsplit(client.get("/oidc/signin").url).query)
    assert {"state", "nonce", "code_challenge"} <= asked.keys()
    assert asked["code_challenge_method"] == ["S256"]


def test_the_subject_is_who_they_are_whatever_their_email_becomes(provider):
    first = provider.sign_in("1", name="Mira", email="mira@example.com", email_verified=True).user
    assert (str(first), first.email) == ("Mira", "mira@example.com")
    assert not first.has_usable_password()
    again = provider.sign_in("1", name="Mira O", email="mo@example.com", email_verified=True).user
    assert (again, str(again), again.email) == (first, "Mira O", "mo@example.com")
    assert provider.sign_in("2", email="mo@example.com", email_verified=True).user != first


def test_the_same_subject_of_another_provider_is_someone_else(provider):
    first = provider.sign_in("1")
    person = first.user
    Identity.objects.update(issuer="https://earlier.example")
    assert first.user is None
    assert provider.sign_in("1").user not in (person, None)


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [
        ("/review?page=2", "/review?page=2"),
        ("http://testserver/about", "http://testserver/about"),
        ("https://elsewhere.example/", "/"),
        ("//elsewhere.example", "/"),
        ("/%5Celsewhere.example", "/"),
        ("javascript:alert(1)", "/"),
    ],
)
def test_next_stays_on_the_site(provider, wanted, reached):
    assert provider.sign_in("1", f"/oidc/signin?next={wanted}").reply.url == reached


def test_a_callback_works_once_and_only_where_it_began(provider, client):
    callback = provider.answer(client.get("/oidc/signin").url, sub="1")
    assert Client().get(callback).status_code == 400
    assert client.get(callback).status_code == 302
    again = client.get(callback)
    assert (again.status_code, "used already" in again.text) == (400, True)


def test_a_cancelled_sign_in_says_so(provider, client):
    reply = client.get(provider.answer(client.get("/oidc/signin").url, action="deny"))
    assert (reply.status_code, "cancelled" in reply.text) == (403, True)


def test_a_made_up_error_is_neither_shown_nor_logged(provider, client, caplog):
    reply = client.get("/oidc/callback?error=call-555&error_description=call-555")
    assert reply.status_code == 503
    assert "call-555" not in reply.text + caplog.text


@pytest.mark.parametrize(
    "claims",
    [
        {"iss": "https://elsewhere.example"},
        {"aud": "another-client"},
        {"nonce": "another"},
        {"exp": 1},
    ],
)
def test_an_id_token_that_is_not_for_this_sign_in_is_refused(provider, caplog, claims):
    visit = provider.sign_in("1", **claims)
    assert (visit.reply.status_code, visit.user) == (503, None)
    assert "failed a check" in caplog.text
    assert not Identity.objects.exists()


def test_claims_that_only_userinfo_has_are_read(settings):
    settings.OIDC_TEAMS_CLAIM = "groups"
    userinfo = {"email": "mira@example.com", "email_verified": True, "groups": ["a"]}
    claims = Claims.read({"sub": "1"}, userinfo)
    assert (claims.name, claims.email, claims.teams) == ("mira", "mira@example.com", ["a"])


def test_one_address_is_not_verified_by_the_word_on_another():
    userinfo = {"email": "mine@example.com", "email_verified": True}
    assert Claims.read({"sub": "1", "email": "theirs@example.com"}, userinfo).email == (
        "mine@example.com"
    )


def test_a_wrong_secret_is_explained_in_the_log_and_is_not_in_it(provider, settings, caplog):
    settings.OIDC_CLIENT_SECRET = "hunter2"
    with caplog.at_level(logging.WARNING):
        visit = provider.sign_in("1")
    assert (visit.reply.status_code, "tell your admin" in visit.reply.text) == (503, True)
    assert "MEMORYHUB_OIDC_CLIENT_SECRET" in caplog.text
    [code] = parse_qs(urlsplit(visit.callback).query)["code"]
    assert "hunter2" not in caplog.text
    assert code not in caplog.text


@pytest.mark.parametrize(
    ("change", "reason"),
    [({"is_active": False}, "switched off"), ({"is_superuser": True}, "with a password")],
)
def test_a_change_to_the_account_ends_its_session_and_its_sign_ins(provider, change, reason):
    visit = provider.sign_in("1")
    User.objects.filter(pk=visit.user.pk).update(**change)
    assert visit.user is None
    again = provider.sign_in("1")
    assert (again.reply.status_code, reason in again.reply.text, again.user) == (403, True, None)


def test_a_session_ends_after_its_hours_however_much_it_is_used(provider):
    visit = provider.sign_in("1")
    with later(hours=11):
        visit.browser.get("/oidc/signin")  # It saves the session.
        assert visit.user
    with later(hours=13):
        assert visit.user is None


def test_teams_follow_the_claim_and_leave_other_teams_alone(provider, service):
    user = provider.sign_in("1", groups=["support", "sales", "", None, {"a": 1}, "x" * 300]).user
    assert teams(user) == {"support", "sales"}
    groups.follow(service, user, {"support": "Chat support"})
    assert teams(provider.sign_in("1", groups="sales").user) == {"sales", "Chat support"}
    assert teams(provider.sign_in("1").user) == {"Chat support"}


def test_claims_give_nothing_unless_they_are_named(provider, settings):
    settings.OIDC_TEAMS_CLAIM = settings.OIDC_MODERATOR_ROLE = ""
    user = provider.sign_in("1", groups=["librarians", ""]).user
    assert (teams(user), moderates(user)) == (set(), False)


def test_the_moderator_role_follows_the_claim_but_one_given_by_hand_stays(provider):
    assert moderates(provider.sign_in("1", groups=["librarians"]).user)
    user = provider.sign_in("1", groups="former-librarians").user
    assert not moderates(user)
    user.groups.add(Group.objects.get(name="Moderators"))
    provider.sign_in("1", groups=["librarians"])
    assert moderates(provider.sign_in("1", groups=[]).user)


@pytest.mark.parametrize(
    ("name", "claims"),
    [
        ("realm_access.roles", {"realm_access": {"roles": ["librarians"]}}),
        ("https://example.com/roles", {"https://example.com/roles": ["librarians"]}),
    ],
)
def test_a_claim_may_be_nested_or_have_dots_in_its_name(provider, settings, name, claims):
    settings.OIDC_ROLES_CLAIM = name
    assert moderates(provider.sign_in("1", **claims).user)


def test_claims_lapse_until_the_next_sign_in(provider, support):
    user = provider.sign_in("1", groups=["librarians"]).user
    user.memberships.update(is_moderator=True)
    Person(user).join(support)
    with later(days=6):
        tasks.drop_lapsed_teams()
        assert (teams(user), moderates(user)) == ({"librarians", "Support"}, True)
    with later(days=8):
        tasks.drop_lapsed_teams()
        assert (teams(user), moderates(user)) == ({"Support"}, False)
    provider.sign_in("1", groups=["librarians"])
    assert user.memberships.get(is_moderator=True).team.name == "librarians"


def test_doctor_names_the_redirect_uri(provider):
    assert doctor.sign_in().endswith("redirect URI http://testserver/oidc/callback")


@pytest.mark.parametrize(
    ("name", "value", "hint"),
    [
        ("OIDC_CLIENT_SECRET", "wrong", "does not accept this client"),
        ("OIDC_CLIENT_ID", "", "Set MEMORYHUB_OIDC_CLIENT_ID"),
        ("OIDC_ISSUER", "{url}/", "to the last slash"),
        ("OIDC_ISSUER", "{url}/realms/none", "answers 404 at /realms/none/.well-known"),
        ("OIDC_ISSUER", "{url}/?", "not JSON"),
        ("OIDC_ISSUER", "login.example", "starts with https://"),
        ("OIDC_ISSUER", "", "no provider"),
    ],
)
def test_doctor_names_the_cause(provider, settings, name, value, hint):
    setattr(settings, name, value.format(url=provider.url))
    with pytest.raises(CommandError, match=hint):
        doctor.sign_in()


def test_a_provider_that_is_down_gets_a_page_and_a_hint(provider, settings, client):
    with provider.running() as stopped:
        stopped.serve(settings)
    assert client.get("/oidc/signin").status_code == 503
    with pytest.raises(CommandError, match="can't be reached"):
        doctor.sign_in()
