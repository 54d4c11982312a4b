"""Policies and their preview, through the API."""

import pytest

from memories.store import gate
from memories.store.candidate import Candidate
from policies.models import DEFAULTS, PolicyProfile, default_profile

K = DEFAULTS["personal"]["recall_k"]


@pytest.fixture
def shared(db):
    return f"policies/{default_profile('personal').pk}"


def mine(person):
    return person.call("get", "policies/mine")


def overhear(person, *contents):
    candidates = [Candidate(content, automatic=True) for content in contents]
    return [result.outcome for result in gate.admit(person.caller, person.namespace, candidates)]


def test_a_change_applies_to_the_next_request_and_can_be_undone(admin, owner, shared):
    owner.add("I play the oboe.")
    admin.call("patch", shared, {"recall_k": 0, "max_links": DEFAULTS["personal"]["max_links"]})
    assert owner.recalled("What instrument do I play?") == []
    [change] = admin.call("get", f"{shared}/history")["results"]
    assert (change["actor"], change["before"], change["after"]) == (
        "admin",
        {"recall_k": K},
        {"recall_k": 0},
    )
    admin.call("post", f"{shared}/history/{change['id']}/undo")
    assert owner.recalled("What instrument do I play?") == ["I play the oboe."]


def test_a_reset_brings_back_the_defaults(admin, shared):
    admin.call("patch", shared, {"novelty_min": 0.9, "allowed_kinds": ["recipe"]})
    admin.call("post", f"{shared}/reset")
    assert default_profile("personal").values == DEFAULTS["personal"]


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"novelty_min": 1.5}, "novelty_min"),
        ({"recall_floor": "NaN"}, "recall_floor"),
        ({"recall_k": -1}, "recall_k"),
        ({"max_links": 11}, "max_links"),
        ({"allowed_kinds": []}, "allowed_kinds"),
        ({"allowed_kinds": ["Two words"]}, "allowed_kinds"),
        ({"novelty": 0.5}, "novelty"),
        ({"name": "Default public"}, "this name"),
    ],
)
def test_a_bad_value_is_refused_by_name(admin, shared, change, named):
    for method, route in (("patch", shared), ("post", f"{shared}/preview")):
        assert named in admin.call(method, route, change, 400)["error"]["message"]
    assert default_profile("personal").values == DEFAULTS["personal"]


def test_a_person_tunes_a_copy_that_is_theirs_alone(owner, outsider):
    assert owner.call("patch", "policies/mine", {"recall_k": K})["copy_of"] is None
    owner.call("patch", "policies/mine", mine(owner) | {"recall_k": 7})
    owner.call("patch", "policies/mine", {"allowed_kinds": ["todo"]})
    owner.call("patch", "policies/mine", {"tunable": False}, 400)
    assert (mine(owner)["recall_k"], mine(outsider)["recall_k"]) == (7, K)
    assert [person.add("I like tea.")["outcome"] for person in (owner, outsider)] == [
        "rejected",
        "stored",
    ]
    assert owner.call("post", "policies/mine/reset") == mine(outsider)
    assert not PolicyProfile.objects.exclude(copy_of=None).exists()


def test_a_copy_rests_while_the_admin_forbids_tuning(admin, owner, shared):
    owner.call("patch", "policies/mine", {"recall_k": 7})
    admin.call("patch", shared, {"tunable": False})
    assert mine(owner)["recall_k"] == K
    owner.call("patch", "policies/mine", {"recall_k": 8}, 403)
    admin.call("patch", shared, {"tunable": True})
    assert mine(owner)["recall_k"] == 7


def test_a_profile_is_assigned_in_place_of_a_copy(admin, owner, outsider, shared):
    owner.call("patch", "policies/mine", {"recall_k": 7})
    profile = admin.call("post", "policies", {"name": "Strict", "layer": "personal", "recall_k": 1})
    strict = f"policies/{profile['id']}"
    [namespace] = admin.call("get", "namespaces", {"q": "OWN"})["results"]
    admin.call("post", f"{strict}/assign", {"namespace_id": owner.caller.public.pk}, 400)
    admin.call("post", f"{strict}/assign", {"namespace_id": namespace["id"]})
    assert (mine(owner)["recall_k"], mine(outsider)["recall_k"]) == (1, K)
    admin.call("delete", strict, status=409)
    admin.call("post", f"{shared}/assign", {"namespace_id": namespace["id"]})
    admin.call("delete", strict, status=204)
    assert not PolicyProfile.objects.filter(is_default=False).exists()


def test_shared_profiles_are_for_admins_with_their_own_key(moderator, guest, shared):
    guest.user.is_superuser = True
    guest.user.save()
    for person in (moderator, guest):
        for route in ("policies", "namespaces", shared, f"{shared}/history"):
            person.call("get", route, status=403)
        for action in ("preview", "reset", "history/1/undo"):
            person.call("post", f"{shared}/{action}", {}, 403)
        person.call("post", f"{shared}/assign", {"namespace_id": person.namespace.pk}, 403)
        person.call("post", "policies", {"name": "Mine", "layer": "public"}, 403)
        person.call("patch", shared, {"recall_k": 1}, 403)
        person.call("delete", shared, status=403)


def test_the_preview_foretells_what_the_gate_then_does(owner, outsider):
    said = (
        "I play the oboe in an amateur orchestra on Thursday evenings.",
        "My orchestra rehearses in the old chapel on Thursdays.",
        "My uncle repairs submarines.",
    )
    overhear(owner, *said)
    preview = owner.call("post", "policies/mine/preview", {"novelty_min": 0.7})
    assert mine(owner)["copy_of"] is None
    outsider.call("patch", "policies/mine", {"novelty_min": 0.7})
    assert overhear(outsider, *said) == ["stored", "skipped", "stored"]
    assert (preview["decisions"], preview["flipped"]) == (3, 1)
    assert preview["examples"] == [
        {"before": "store", "after": "skip", "content": said[1], "nearest": said[0]}
    ]
    back = outsider.call("post", "policies/mine/preview", {"novelty_min": 0.1})
    assert back["examples"] == [
        {"before": "skip", "after": "store", "content": said[1], "nearest": said[0]}
    ]


def test_an_admins_preview_counts_everyone_but_quotes_only_what_they_may_read(
    admin, owner, outsider, shared
):
    owner.add("I have a secret twin.")
    admin.add("I like tea.")
    outsider.add("I follow my own rules.")
    outsider.call("patch", "policies/mine", {"recall_k": 7})
    preview = admin.call("post", f"{shared}/preview", {"allowed_kinds": ["todo"]})
    assert preview["flips"] == [{"before": "store", "after": "reject", "count": 2}]
    assert [example["content"] for example in preview["examples"]] == ["I like tea."]
