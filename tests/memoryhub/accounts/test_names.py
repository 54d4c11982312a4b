"""Who is shown a person's name and email, and finding them by either."""

import io

import pytest
from django.core.management import CommandError, call_command

from memoryhub.accounts.models import Key, User
from policies.models import default_profile
from tests.support.forms import Form

EMAIL = "mira@example.com"
LABEL = f"Mira Okafor ({EMAIL})"


@pytest.fixture
def mira(guest, support):
    teams = [{"id": "support"}]
    guest.call("put", "person", {"name": "Mira Okafor", "email": EMAIL, "teams": teams})
    return guest


def test_a_teams_moderators_see_the_email_and_its_members_the_name(mira, support, member, lead):
    memory = mira.add("Refunds take five days.", team=support)["id"]
    for path in (f"/memories/{memory}", f"/teams/{support.pk}/members"):
        assert LABEL in lead.browser.get(path).text
        shown = member.browser.get(path).text
        assert ("Mira Okafor" in shown, EMAIL in shown) == (True, False)


def test_moderators_see_who_suggested_and_who_reported(mira, moderator):
    mira.add("Goats climb trees.", "public")
    entry = moderator.add("A fathom is six feet.", "public")["id"]
    mira.call("post", f"memories/{entry}/report", {"reason": "Says who?"})
    for path in ("/moderation", "/moderation/reports", "/moderation/audit"):
        assert LABEL in moderator.browser.get(path).text, path


@pytest.mark.parametrize("words", ["mira okafor", EMAIL])
def test_an_admin_finds_a_person_by_name_or_email(mira, admin, words):
    Key.objects.issue(mira.user)
    of_members = "app_label=memories&model_name=membership&field_name=person"
    for path in (
        "/admin/accounts/user/?q=",
        "/admin/accounts/key/?q=",
        "/admin/memories/namespace/?q=",
        f"/admin/autocomplete/?{of_members}&term=",
        f"/policies/{default_profile('personal').pk}?q=",
    ):
        assert EMAIL in admin.browser.get(path + words).text.replace(f'value="{words}"', ""), path
    [found] = admin.call("get", "namespaces", {"q": words})["results"]
    assert (found["owner"], found["email"]) == ("Mira Okafor", EMAIL)


def test_their_admin_page_lists_their_teams(mira, admin):
    page = admin.browser.get(f"/admin/accounts/user/{mira.user.pk}/change/").text
    assert ">Support</a> (chat)" in page


def test_an_admin_can_keep_off_someone_whom_the_service_switched_off(mira, admin):
    mira.call("put", "person", {"active": False, "email": "CORP\\mira"})
    path = f"/admin/accounts/user/{mira.user.pk}/change/"
    form = Form.open(admin, path, "#user_form")
    assert form.save(switched_off_by_service=[]).status_code == 302
    assert mira.call("put", "person", {"active": True})["active"] is False


def test_a_command_takes_an_email_if_only_one_person_has_it(mira, owner):
    def key_for(name):
        call_command("createkey", user=name, stdout=io.StringIO())
        return Key.objects.latest("pk").user

    assert key_for(EMAIL.upper()) == mira.user
    User.objects.filter(pk=owner.user.pk).update(email=EMAIL)
    with pytest.raises(CommandError, match=r"Several people .* owner for owner"):
        key_for(EMAIL)
    exported = io.StringIO()
    mira.add("I keep two goats.")
    call_command("exportmemories", user=EMAIL, service="chat", stdout=exported)
    assert "goats" in exported.getvalue()
