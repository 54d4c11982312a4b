"""A message names what was acted on, and its Undo takes that back."""

from memories.models import Memory
from memories.pages import telling
from policies.models import DEFAULTS, default_profile
from tests.support import curation
from tests.support.curation import fresh, keep, told, undo
from tests.support.forms import Form


def test_a_name_is_one_short_line():
    assert telling.quoted("I ski.\n\nBadly.") == "“I ski. Badly”"
    assert len(telling.quoted("word " * 100)) == telling.NAME_CHARS + 2


def test_adding(owner):
    for path, data, message in [
        ("/memories/new", {"content": "I ski.", "kind": "fact"}, "Remembered “I ski”."),
        ("/about", {"instruction": "Answer in Dutch."}, "Added “Answer in Dutch”."),
    ]:
        added = owner.browser.post(path, data)
        assert str(told(added)) == message
        undo(owner, added)
    assert set(Memory.objects.values_list("status", flat=True)) == {"trashed"}


def test_editing_offers_an_undo_only_if_that_takes_all_of_it_back(owner):
    [memory] = keep(owner, "I ski.")

    def edit(**typed):
        return Form.open(owner, f"/memories/{memory.pk}/edit", ".editor").save(**typed)

    edited = edit(content="I <b>skate</b>.")
    assert "Saved “I &lt;b&gt;skate&lt;/b&gt;”." in owner.browser.get(edited.url).text
    undo(owner, edited)
    assert fresh(memory).content == "I ski."
    assert not told(edit(content="I row.", tags="sport")).extra_tags


def test_placing_in_the_profile(owner):
    [memory] = keep(owner, "I ski.")
    placed = owner.browser.post(f"/memories/{memory.pk}/profile", {"place": "in"})
    assert str(told(placed)) == "“I ski” is now in your profile."
    undo(owner, placed)
    assert fresh(memory).in_profile is None


def test_saving_and_assigning_a_policy(owner, admin):
    saved = Form.open(owner, "/policies", "#policy").save(recall_k=9)
    assert str(told(saved)).startswith("Saved your policy.")
    undo(owner, saved)
    assert owner.namespace.policy.recall_k == DEFAULTS["personal"]["recall_k"]

    strict = admin.call("post", "policies", {"name": "Strict", "layer": "personal"})["id"]
    path = f"/policies/{strict}/assign"
    undo(admin, admin.browser.post(path, {"namespace_id": admin.namespace.pk}))
    assert admin.namespace.policy == default_profile("personal")
    dropped_a_copy = admin.browser.post(path, {"namespace_id": owner.namespace.pk})
    assert not told(dropped_a_copy).extra_tags


def test_a_stale_tab_is_told_what_has_happened(owner):
    def twice(path, **data):
        return [str(told(owner.browser.post(path, data))) for _ in range(2)]

    assert twice(f"/review/{curation.unsure(owner, 'I ski.').pk}", answer="discard") == [
        "“I ski”: Moved to the trash.",
        "This has already been answered, and the memory is now trashed.",
    ]
    owner.user.keys.update(name="laptop")
    assert twice(f"/settings/keys/{owner.user.keys.get().pk}/revoke") == [
        "Revoked the key “laptop”.",
        "The key “laptop” had already been revoked.",
    ]
