import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memories.curate import bulk
from tests.support.curation import fresh, keep, unsure
from tests.support.dump import everything


@pytest.fixture
def pair(owner):
    return keep(owner, "I play the oboe.", "I live in Ghent.", tags=["me"])


def apply(person, action, memories, status=None, **fields):
    body = {"action": action, "ids": [memory.pk for memory in memories], **fields}
    return person.call("post", "memories/bulk", body, status)


@pytest.mark.parametrize(
    ("action", "opposite", "field", "value", "history"),
    [
        ("pin", "unpin", "pinned", True, ["unpinned", "pinned"]),
        ("pause", "resume", "status", "paused", ["resumed", "paused"]),
        ("trash", "restore", "status", "trashed", ["restored", "trashed"]),
        ("tag", "untag", "tags", ["me", "old times"], ["edited", "edited"]),
    ],
)
def test_each_action_changes_all_once_and_its_opposite_undoes_it(
    owner, pair, action, opposite, field, value, history
):
    assert len(apply(owner, action, pair, tag="#Old Times")["changed"]) == 2
    assert [getattr(fresh(memory), field) for memory in pair] == [value, value]
    assert apply(owner, action, pair, tag="old times")["changed"] == []
    apply(owner, opposite, pair, tag="old times")
    for memory in pair:
        assert getattr(fresh(memory), field) == getattr(memory, field)
        assert [revision.action for revision in memory.revisions.all()] == [*history, "created"]


def test_a_filter_selects_what_the_list_would_show(owner, outsider, pair):
    keep(owner, "I ski.")
    keep(outsider, "I skate.", tags=["me"])
    owner.call("post", "memories/bulk", {"action": "trash", "filter": {"tag": "me"}})
    assert (owner.contents(), outsider.contents()) == (["I ski."], ["I skate."])


@pytest.mark.parametrize("selection", [{}, {"filter": {"tags": "me"}}, {"filter": {}, "ids": []}])
def test_an_unclear_selection_is_refused(owner, pair, selection):
    owner.call("post", "memories/bulk", {"action": "forget", **selection}, 400)
    assert len(owner.contents()) == 2


def test_one_foreign_id_refuses_the_whole_batch(owner, outsider, pair):
    apply(owner, "trash", [*pair, *keep(outsider, "I skate.")], 404)
    assert len(owner.contents()) == 2


def test_the_public_layer_needs_a_moderator(owner, moderator):
    moderator.add("A fathom is six feet.", layer="public")
    body = {"action": "trash", "filter": {"layer": "public"}}
    owner.call("post", "memories/bulk", body, 403)
    assert len(moderator.call("post", "memories/bulk", body)["changed"]) == 1


def test_of_two_with_the_same_words_one_is_restored_and_the_other_says_why_not(owner):
    twins = []
    for _ in range(2):
        twins += keep(owner, "I ski.")
        apply(owner, "trash", twins)
    batch = apply(owner, "restore", twins)
    assert (len(batch["changed"]), list(batch["refused"].values())) == (
        1,
        ["Another memory already says exactly this."],
    )


def test_a_question_goes_and_returns_with_its_memory(owner):
    memory = unsure(owner).memory
    apply(owner, "trash", [memory])
    assert owner.call("get", "reviews")["results"] == []
    apply(owner, "restore", [memory])
    assert [row["memory"]["status"] for row in owner.call("get", "reviews")["results"]] == [
        "pending"
    ]


def test_forget_erases_the_words(owner, pair):
    apply(owner, "forget", pair[:1])
    assert "oboe" not in everything()
    assert owner.contents() == ["I live in Ghent."]


def test_trash_and_restore_take_as_many_queries_for_many_as_for_two(owner, pair):
    def queries(memories):
        with CaptureQueriesContext(connection) as captured:
            apply(owner, "trash", memories)
            apply(owner, "restore", memories)
        return len(captured)

    assert queries(keep(owner, *(f"Locker {number} is mine." for number in range(20)))) == queries(
        pair
    )


def test_too_many_to_tag_are_refused_before_any_is(owner, pair, monkeypatch):
    monkeypatch.setattr(bulk, "ONE_BY_ONE", 1)
    apply(owner, "tag", pair, 400, tag="x")
    assert owner.contents(tag="x") == []
