from rest_framework.test import APIClient


def test_a_key_is_shown_once_and_works_until_it_is_revoked(owner):
    made = owner.call("post", "keys", {"name": "laptop"}, 201)
    client = APIClient(headers={"Authorization": f"Bearer {made.pop('key')}"})
    assert client.get("/api/v1/keys").json()["results"][0] == made
    owner.call("delete", f"keys/{made['id']}")
    assert client.get("/api/v1/keys").status_code == 401


def test_a_service_cannot_make_itself_a_personal_key(guest):
    guest.call("post", "keys", {}, 403)
    assert not guest.user.keys.exists()


def test_the_page_shows_a_new_key_only_once(owner):
    secret = owner.browser.post("/settings/keys", {"name": "laptop"}).context["secret"]
    listed = owner.browser.get("/settings").text
    assert "laptop" in listed
    assert secret not in listed
    owner.browser.post(f"/settings/keys/{owner.user.keys.get(name='laptop').pk}/revoke")
    assert "laptop</td>" not in owner.browser.get("/settings").text
