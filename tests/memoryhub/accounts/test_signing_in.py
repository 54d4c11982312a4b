from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.contrib.auth import get_user
from django.contrib.auth.models import Group
from django.db.models import F
from django.test import Client
from django.utils import timezone
from rest_framework.test import APIClient

from memoryhub.accounts.models import Key, SignInLink, User
from tests.support.dump import everything
from tests.support.forms import Form

NO_LONGER_ORDINARY = [{"is_superuser": True}, {"is_staff": True}, {"is_active": False}]


def sign_in(client, password, username="owner", path="/signin"):
    return client.post(path, {"username": username, "password": password})


@pytest.fixture
def link(guest):
    return guest.call("post", "signin-links")["url"]


def test_a_password_leads_to_the_page_that_was_asked_for(owner, client):
    assert sign_in(client, "correct horse", path=client.get("/review").url).url == "/review"


def test_five_wrong_passwords_pause_that_account_for_a_while(owner, outsider, client):
    assert [sign_in(client, "not-my-password").status_code for _ in range(5)] == [
        200,
        200,
        200,
        200,
        429,
    ]
    assert "Too many attempts" in sign_in(client, "correct horse").text
    assert get_user(client).is_anonymous
    assert "not-my-password" not in everything()
    assert sign_in(Client(), "correct horse", "outsider").status_code == 302
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=16))
    assert sign_in(client, "correct horse").status_code == 302


@pytest.mark.parametrize("username", ["", "a\x00b", "x" * 5000])
def test_an_impossible_username_is_only_wrong(db, client, username):
    assert sign_in(client, "anything", username).status_code == 200


def test_a_password_can_be_changed_without_being_signed_out(owner, client):
    new = {"new_password1": "battery staple", "new_password2": "battery staple"}
    assert (
        owner.browser.post("/settings/password", {"old_password": "wrong", **new})
        .context["form"]
        .errors
    )
    owner.browser.post("/settings/password", {"old_password": "correct horse", **new})
    assert get_user(owner.browser) == owner.user
    assert sign_in(client, "battery staple").status_code == 302


def test_a_link_signs_in_once_and_is_stored_hashed(guest, link, client):
    assert link.rpartition("/")[2] not in everything()
    client.head(link)
    assert client.get(link).url == "/"
    assert get_user(client) == guest.user
    assert Client().get(link).status_code == 410


def test_a_link_expires(link, client):
    assert SignInLink.objects.get().expires_at <= timezone.now() + timedelta(minutes=5)
    SignInLink.objects.update(expires_at=timezone.now())
    assert client.get(link).status_code == 410


@pytest.mark.parametrize("change", NO_LONGER_ORDINARY)
def test_a_session_from_a_link_ends_when_the_account_changes(guest, link, client, change):
    client.get(link)
    User.objects.filter(pk=guest.user.pk).update(**change)
    assert get_user(client).is_anonymous


def test_a_session_from_a_link_has_a_moderators_rights(guest, link, client):
    guest.user.groups.add(Group.objects.get(name="Moderators"))
    client.get(link)
    assert get_user(client).has_perm("memories.moderate")


def test_making_an_admin_warns_of_the_keys_that_gain_those_rights(guest, admin):
    Key.objects.issue(guest.user)
    form = Form.open(admin, f"/admin/accounts/user/{guest.user.pk}/change/", "#user_form")
    assert "personal key" not in admin.browser.get(form.save().url).text
    assert "has 1 personal key," in admin.browser.get(form.save(is_superuser="on").url).text


@pytest.mark.parametrize("change", NO_LONGER_ORDINARY)
def test_a_link_never_opens_an_admins_or_a_closed_account(guest, link, client, change):
    User.objects.filter(pk=guest.user.pk).update(**change)
    assert client.get(link).status_code == 410
    guest.call("post", "signin-links", status=403)


def test_a_link_needs_a_service_and_a_person(owner, service_key):
    owner.call("post", "signin-links", status=403)
    nobody = APIClient(headers={"Authorization": f"Bearer {service_key}"})
    assert nobody.post("/api/v1/signin-links").json()["error"]["code"] == "no_person"


def test_a_link_gives_the_person_their_name_and_uses_the_public_address(guest, client, settings):
    settings.PUBLIC_URL = "http://memory.example"
    url = guest.call("post", "signin-links", {"name": "Åsa <b>"})["url"]
    assert url.startswith("http://memory.example/signin/")
    assert "Åsa &lt;b&gt;" in client.get(url, follow=True).text


@pytest.mark.parametrize(
    ("wanted", "reached"), [("/review", "/review"), ("//elsewhere.example", "/")]
)
def test_a_link_leads_only_to_this_site(link, client, wanted, reached):
    assert client.get(link, {"next": wanted}).url == reached


def test_a_link_asks_before_it_switches_accounts(owner, guest, link):
    assert "Switch to guest?" in owner.browser.get(link).text
    assert get_user(owner.browser) == owner.user
    owner.browser.post(link)
    assert get_user(owner.browser) == guest.user


def test_a_used_link_goes_on_for_someone_who_is_signed_in(owner, link, client):
    client.get(link)
    again = client.get(link, {"next": "/review"}, follow=True)
    assert (again.redirect_chain, "used up" in again.text) == ([("/review", 302)], False)
    assert "still signed in as owner" in owner.browser.get(link, follow=True).text
    assert get_user(owner.browser) == owner.user
