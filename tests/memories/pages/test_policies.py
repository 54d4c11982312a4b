import pytest

from policies.models import DEFAULTS, PolicyProfile, default_profile
from tests.support.forms import Form

VALUES = DEFAULTS["personal"]


def test_a_preview_draws_the_threshold_and_saves_nothing(owner):
    owner.add("I like tea.")
    owner.add("I like green tea in the morning.", kind="preference")
    changed = VALUES | {"allowed_kinds": ["fact"], "dedup_threshold": 0.8, "preview": ""}
    preview = owner.browser.post("/policies", changed, headers={"HX-Request": "true"}).text
    assert "<strong>1 of 2</strong>" in preview
    assert "1 turned away instead of kept" in preview
    assert '<line class="threshold" x1="80.0%"' in preview
    assert "<form" not in preview
    assert owner.namespace.policy == default_profile("personal")


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"novelty_min": 2}, "less than or equal to 1"),
        ({"novelty_min": "nan"}, "Enter a number"),
        ({"allowed_kinds": []}, "Keep at least one kind"),
        ({"name": "Default public"}, "Another profile has this name"),
    ],
)
def test_a_bad_value_is_explained_and_the_others_stay_typed(admin, change, error):
    path = f"/policies/{default_profile('personal').pk}"
    page = admin.browser.post(
        path, VALUES | {"name": "Default personal", "recall_k": 17} | change
    ).text
    assert error in page
    assert 'value="17"' in page
    assert default_profile("personal").values == VALUES


def test_a_fixed_policy_can_be_tried_but_not_saved(owner):
    PolicyProfile.objects.update(tunable=False)
    page = owner.browser.get("/policies").text
    assert "The admin has fixed it" in page
    assert ">Save<" not in page
    assert (
        owner.browser.post("/policies", VALUES | {"recall_k": 9, "preview": ""}).status_code == 200
    )
    assert owner.browser.post("/policies", VALUES | {"recall_k": 9}).status_code == 403


def test_shared_profiles_are_closed_to_others_than_admins(moderator):
    path = f"/policies/{default_profile('public').pk}"
    assert "Default public" not in moderator.browser.get("/policies").text
    assert {moderator.browser.get(page).status_code for page in (path, "/policies/new")} == {403}
    for page in (
        path,
        "/policies/new",
        *(f"{path}/{action}" for action in ("reset", "undo/1", "assign", "delete")),
    ):
        assert moderator.browser.post(page, {"name": "Mine", "layer": "public"}).status_code == 403


def test_an_admin_cannot_open_a_persons_copy(admin, owner):
    copy = owner.call("patch", "policies/mine", {"recall_k": 9})["id"]
    assert admin.browser.get(f"/policies/{copy}").status_code == 404


def test_release_1s_form_leaves_instructions_allowed_and_todays_can_untick_them(owner):
    owner.browser.post("/policies", VALUES | {"allowed_kinds": ["fact"]})
    assert owner.namespace.policy.allowed_kinds == ["fact", "instruction"]
    Form.open(owner, "/policies", "form:has([name=recall_k])").save(allowed_kinds=["fact"])
    assert owner.namespace.policy.allowed_kinds == ["fact"]
