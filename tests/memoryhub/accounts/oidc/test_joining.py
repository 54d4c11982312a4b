from datetime import timedelta

import pytest
from django.contrib.auth.models import Group
from django.db import connection
from django.utils import timezone

from memories import limits
from memories.models import Endpoint, Memory, Namespace
from memoryhub.accounts.models import Identity, Service, User
from tests.support.forms import Form
from tests.support.people import Person

EMAIL = "kirsi@example.com"
VERIFIED = {"email": EMAIL, "email_verified": True}
GOATS = "I keep two goats."
ORDER = "My order number is WO-58231."


def trust(service, trusted=True):
    Service.objects.filter(pk=service.pk).update(emails_trusted=trusted)


def chats(person, **fields):
    """As before each message."""
    person.call("put", "person", {"email": EMAIL} | fields)


@pytest.fixture(autouse=True)
def trusted(service):
    trust(service)


@pytest.fixture(params=["the service first", "the provider first"])
def are_joined(request, provider, guest):
    """Whether the guest, with this email, comes to share an account with those claims."""

    def meet(claims=VERIFIED, email=EMAIL):
        if request.param == "the service first":
            chats(guest, email=email)
        provider.sign_in("1", **claims)
        chats(guest, email=email)
        return Identity.objects.get(subject="1").person == guest.user

    return meet


@pytest.mark.parametrize("email", [EMAIL, "Kirsi@Example.COM"])
def test_a_verified_email_joins(are_joined, email):
    assert are_joined(VERIFIED | {"email": "KIRSI@example.com"}, email)
    assert User.objects.count() == 1


@pytest.mark.parametrize("word", [False, "false", "true", 1, None])
def test_only_a_real_true_verifies(are_joined, word):
    assert not are_joined(VERIFIED | {"email_verified": word})


@pytest.mark.parametrize(
    "alike", ["\N{KELVIN SIGN}irsi@example.com", "kırsi@example.com", "kirſi@example.com", ""]
)
def test_a_look_alike_does_not_join(provider, guest, alike):
    chats(guest, email=alike)
    assert provider.sign_in("1", **VERIFIED).user != guest.user
    chats(guest, email=alike)
    assert not guest.user.identities.exists()


def test_no_email_joins_no_email(provider, guest):
    assert provider.sign_in("1", email="", email_verified=True).user != guest.user


def test_a_service_is_not_trusted_until_the_admin_says_so(are_joined, service):
    assert not Service.objects.create(name="new").emails_trusted
    trust(service, False)
    assert not are_joined()
    trust(service)
    assert are_joined()


def test_an_admin_is_never_joined(are_joined, guest):
    User.objects.filter(pk=guest.user.pk).update(is_superuser=True, email=EMAIL)
    assert not are_joined()


def test_nor_is_an_account_from_the_provider_that_was_made_an_admin(provider, guest):
    user = provider.sign_in("1", **VERIFIED).user
    User.objects.filter(pk=user.pk).update(is_superuser=True)
    chats(guest)
    assert Identity.objects.get().person == user


def test_agents_and_accounts_with_a_password_are_never_joined(provider, service, owner):
    agent = service.person("agent", is_agent=True)
    User.objects.update(email=EMAIL)
    assert provider.sign_in("1", **VERIFIED).user not in (agent, owner.user, None)


def test_two_people_with_one_email_are_both_left_alone(provider, guest, service, service_key):
    chats(Person(service.person("namesake"), service_key), email=EMAIL.upper())
    chats(guest)
    provider.sign_in("1", **VERIFIED)
    chats(guest)
    assert Identity.objects.get().person.service is None


def test_two_subjects_with_one_email_are_too(provider, guest):
    provider.sign_in("1", **VERIFIED)
    provider.sign_in("2", **VERIFIED)
    chats(guest)
    assert provider.sign_in("2", **VERIFIED).user != guest.user
    assert not guest.user.identities.exists()


def test_a_join_outlasts_a_change_of_email_and_its_next_holder_gets_nothing(provider, guest):
    chats(guest)
    provider.sign_in("1", **VERIFIED)
    assert provider.sign_in("1", email="new@example.com", email_verified=True).user == guest.user
    assert provider.sign_in("2", **VERIFIED).user not in (guest.user, None)
    chats(guest)
    assert guest.user.identities.get().subject == "1"


def test_an_admin_can_part_a_subject_from_an_account(provider, guest, admin):
    chats(guest)
    visit = provider.sign_in("1", **VERIFIED)
    form = Form.open(admin, f"/admin/accounts/user/{guest.user.pk}/change/", "#user_form")
    assert form.save(**{"email": "", "identities-0-DELETE": "on"}).status_code == 302
    assert visit.user is None
    assert provider.sign_in("1", **VERIFIED).user not in (guest.user, None)


def test_an_email_that_was_verified_long_ago_waits_for_the_next_sign_in(provider, guest):
    provider.sign_in("1", **VERIFIED)
    Identity.objects.update(signed_in_at=timezone.now() - timedelta(days=31))
    chats(guest)
    assert not guest.user.identities.exists()
    assert provider.sign_in("1", **VERIFIED).user == guest.user


def test_someone_switched_off_gets_no_second_account(provider, guest):
    chats(guest, active=False)
    assert provider.sign_in("1", **VERIFIED).reply.status_code == 403
    assert User.objects.count() == 1
    chats(guest, active=True)
    visit = provider.sign_in("1", **VERIFIED)
    assert visit.user == guest.user
    chats(guest, active=False)
    assert visit.user is None


def test_a_join_does_not_bring_back_an_account_that_was_switched_off(provider, guest):
    User.objects.filter(pk=provider.sign_in("1", **VERIFIED).user.pk).update(is_active=False)
    chats(guest)
    assert not guest.user.identities.exists()


def test_two_accounts_that_were_both_used_lose_nothing(provider, guest, support):
    other = Person(provider.sign_in("1", name="Kirsi", groups=["sales"], **VERIFIED).user)
    other.user.groups.add(Group.objects.get(name="Moderators"))
    other.join(support, is_moderator=True)
    guest.join(support)
    order = other.add("My order number is WO-1.")["id"]
    other.call("patch", f"memories/{order}", {"content": ORDER})
    home = other.add("I live in Oslo.")["id"]
    other.call("post", "links", {"origin": order, "target": home})
    other.add(GOATS, local_only=True)
    shared = other.add("Refunds take five days.", team=support)["id"]
    other.call("patch", "settings", {"ask_first": True, "never_remember": ["my health"]})
    other.call("patch", "policies/mine", {"recall_k": 7})
    Endpoint.objects.create(namespace=other.namespace, model="own")
    guest.call("patch", "settings", {"capture": False, "never_remember": ["my salary"]})
    goats = guest.add(GOATS)["id"]
    guest.add("I live in Lisbon.")
    for person in (guest, other):
        person.namespace.sources.create(external_id="1", status="done")
        person.namespace.scopes.create(name="work", apart=person is other)

    chats(guest)

    connection.check_constraints()
    assert not User.objects.filter(pk=other.user.pk).exists()
    assert Namespace.objects.filter(layer="personal").count() == 1
    assert sorted(guest.contents()) == [GOATS, "I live in Lisbon.", "I live in Oslo.", ORDER]
    assert other.contents() == guest.contents()  # Its key still works.
    assert guest.recalled("WO-58231") == [ORDER]
    assert guest.memory(goats)["local_only"]
    assert len(guest.call("get", f"memories/{order}/revisions")["results"]) == 2
    assert guest.namespace.links.filter(origin=order, target=home).exists()
    assert guest.namespace.reviews.filter(kind="conflict").count() == 1
    assert Memory.objects.get(pk=shared).author == guest.user
    chosen = guest.call("get", "settings")
    assert (chosen["capture"], chosen["ask_first"]) == (False, True)
    assert chosen["never_remember"] == ["my salary", "my health"]
    assert guest.namespace.scopes.get().apart
    assert guest.namespace.sources.count() == 2
    assert guest.namespace.policy.recall_k == 7
    assert guest.call("get", "settings/llm")["model"] == "own"
    roles = {team["name"]: team["role"] for team in guest.call("get", "teams")["results"]}
    assert roles == {"sales": "member", "Support": "moderator"}
    assert (guest.caller.is_moderator, str(guest.caller.person)) == (True, "Kirsi")


def test_accounts_stay_apart_rather_than_lose_a_topic(provider, guest, caplog):
    other = Person(provider.sign_in("1", **VERIFIED).user)
    other.call("patch", "settings", {"never_remember": ["my health"]})
    full = [f"topic {number}" for number in range(limits.TOPICS)]
    guest.call("patch", "settings", {"never_remember": full})
    chats(guest)
    assert provider.sign_in("1", **VERIFIED).user == other.user
    assert "stay apart" in caplog.text
