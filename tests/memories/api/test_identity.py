import pytest
from rest_framework.test import APIClient

from memoryhub.accounts.models import Key, Service, User
from tests.support import dump
from tests.support.people import Person


def recall(key=None, person=None, scheme="Bearer", **fields):
    headers = {"Authorization": key and f"{scheme} {key}", "X-MemoryHub-User": person}
    client = APIClient(
        headers={name: value for name, value in headers.items() if value is not None}
    )
    return client.post("/api/v1/recall", {"query": "Which instrument do I play?"} | fields)


def recalled(*arguments, **fields):
    return [memory["content"] for memory in recall(*arguments, **fields).json()["memories"]]


@pytest.mark.parametrize("key", [None, "", "mh_wrong", "é"])
def test_no_valid_key_gives_401(db, key):
    reply = recall(key)
    assert (reply.status_code, reply["WWW-Authenticate"]) == (401, "Bearer")


def test_a_revoked_key_gives_401(owner):
    owner.user.keys.revoke()
    assert recall(owner.key).status_code == 401


def test_a_signed_in_browser_is_no_key(owner):
    assert owner.browser.get("/api/v1/memories").status_code == 401


def test_a_key_is_read_whatever_its_spacing_and_the_schemes_case(owner):
    assert recall(f" {owner.key} ", scheme="bearer").status_code == 200


def test_keys_are_stored_hashed(owner):
    assert owner.key not in dump.everything()


def test_a_switched_off_person_gives_403(owner, guest):
    User.objects.update(is_active=False)
    assert recall(owner.key).status_code == recall(guest.key, "guest").status_code == 403


def test_a_personal_key_acts_as_its_owner_whoever_is_named(owner, guest):
    owner.add("I play the oboe")
    guest.add("I play the tuba")
    assert recalled(owner.key, "guest", user="guest", user_id=guest.user.pk) == ["I play the oboe"]


def test_a_new_key_for_a_service_sees_its_people_and_another_service_does_not(guest, service):
    guest.add("I play the oboe")
    assert recalled(Key.objects.issue(service), "guest") == ["I play the oboe"]
    assert recalled(Key.objects.issue(Service.objects.create(name="other")), "guest") == []


def test_a_service_cannot_reach_an_account_by_its_username(owner, service_key):
    owner.add("I play the oboe")
    assert recalled(service_key, "owner") == []


@pytest.mark.parametrize("person", [None, "", "  "])
def test_without_the_header_there_is_no_default_person(guest, person):
    guest.add("I play the oboe")
    assert recalled(guest.key, person) == []
    assert User.objects.count() == 1


def test_without_the_header_a_write_says_what_is_missing(service_key):
    client = APIClient(headers={"Authorization": f"Bearer {service_key}"})
    reply = client.post("/api/v1/memories", {"items": [{"content": "I play the oboe"}]})
    assert reply.status_code == 400
    assert "X-MemoryHub-User" in reply.json()["error"]["message"]


def test_ids_in_utf8_name_different_people(service_key):
    for name in ("José à", "José Å", "王"):
        assert recall(service_key, name.encode().decode("latin-1")).status_code == 200
    assert set(User.objects.values_list("external_id", flat=True)) == {"José à", "José Å", "王"}


@pytest.mark.parametrize("person", ["x" * 256, "a\0b"])
def test_an_id_that_cannot_be_kept_is_refused(service_key, person):
    assert recall(service_key, person).status_code == 400


def test_a_service_key_cannot_moderate_or_act_as_a_superuser(service, service_key):
    User.objects.filter(pk=service.person("boss").pk).update(is_superuser=True, is_staff=True)
    boss = Person(service.person("boss"), service_key)
    assert boss.add("The office closes at six", "public")["outcome"] == "pending"
    boss.call("post", "wipe", {"layer": "public", "confirm": True}, 403)


def test_another_persons_id_looks_like_one_that_does_not_exist(owner, admin):
    status = owner.say("Remember that I play the oboe")
    missing = admin.call("get", "memories/00000000-0000-4000-8000-000000000000", status=404)
    for method in ("get", "patch", "delete"):
        assert admin.call(method, f"memories/{status['results'][0]['id']}", {}, 404) == missing
    assert admin.api.get(status["status_url"]).status_code == 404
