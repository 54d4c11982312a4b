from datetime import UTC, datetime

import pytest

from tests.support.curation import fresh, keep, told
from tests.support.forms import Form


@pytest.fixture
def memory(owner):
    return keep(
        owner, "I play the oboe.", tags=["a, b"], expires_at=datetime(2100, 1, 1, 9, tzinfo=UTC)
    )[0]


def add(person, content, **fields):
    return person.browser.post("/memories/new", {"content": content, "kind": "fact", **fields})


def opened(person, memory):
    """The edit form's values, as a browser would send them back."""
    form = person.browser.get(f"/memories/{memory.pk}/edit").context["form"]
    return {field.name: field.value() or "" for field in form}


@pytest.mark.parametrize(
    "typed", ["Music, wind band", "#music #wind band", " music;wind band, ", "music，wind band"]
)
def test_tags_are_read_as_people_type_them(owner, typed):
    add(owner, "I play the oboe.", tags=typed)
    assert owner.namespace.memories.get().tags == ["music", "wind band"]


def test_a_memory_holds_to_the_end_of_its_last_day_on_the_persons_clock(owner):
    owner.browser.cookies["memoryhub_zone"] = "Asia/Tokyo"
    add(owner, "I am in Rome.", expires_at="2100-01-01")
    assert owner.namespace.memories.get().expires_at == datetime(2100, 1, 1, 14, 59, 59, tzinfo=UTC)


@pytest.mark.parametrize(
    ("content", "fields", "reason"),
    [
        ("word " * 2001, {}, "at most 10000"),
        ("I am in Rome.", {"expires_at": "2001-01-01"}, "today or a later day"),
        ("I am in Rome.", {"tags": "x" * 51}, "50 characters"),
    ],
    ids=["long", "past", "tag"],
)
def test_a_refusal_says_why_and_keeps_what_was_typed(owner, content, fields, reason):
    page = add(owner, content, **fields).text
    assert (reason in page, content in page, owner.contents()) == (True, True, [])


def test_a_repeat_leads_to_the_memory_and_a_rewording_can_be_kept_too(owner):
    [otters] = keep(owner, "I like otters.")
    assert add(owner, "i like otters").url == f"/memories/{otters.pk}"
    assert add(owner, "Otters are an animal I like.").context["twin"] == otters
    add(owner, "Otters are an animal I like.", both="")
    assert len(owner.contents()) == 2


def test_an_edit_changes_only_what_was_touched(owner, memory):
    owner.browser.post(
        f"/memories/{memory.pk}/edit", opened(owner, memory) | {"content": "Oboe.\r\nAnd harp."}
    )
    edited = fresh(memory)
    assert (edited.content, edited.tags, edited.expires_at) == (
        "Oboe.\nAnd harp.",
        ["a, b"],
        memory.expires_at,
    )


def test_an_edit_from_a_stale_tab_is_refused_until_the_change_has_been_seen(owner, memory):
    stale = opened(owner, memory) | {"content": "I play the tuba."}
    owner.call("patch", f"memories/{memory.pk}", {"content": "I play the harp."})
    reply = owner.browser.post(f"/memories/{memory.pk}/edit", stale)
    assert all(
        text in reply.text for text in ("has changed since", "I play the harp.", "I play the tuba.")
    )
    assert fresh(memory).content == "I play the harp."
    owner.browser.post(
        f"/memories/{memory.pk}/edit", stale | {"version": reply.context["form"]["version"].value()}
    )
    assert fresh(memory).content == "I play the tuba."


def test_a_refused_merge_keeps_the_text_that_was_typed(owner):
    first, second, _ = keep(owner, "I ski.", "I skate.", "I love winter sports.")
    typed = {"content": "I love winter sports.", "kind": "fact"}
    reply = owner.browser.post(f"/memories/merge?ids={first.pk}&ids={second.pk}", typed)
    assert (reply.context["form"]["content"].value(), "already remembered" in reply.text) == (
        typed["content"],
        True,
    )


def test_moderators_get_only_the_reworded_text_of_a_suggestion(owner, moderator):
    [memory] = keep(
        owner, "My doctor says that sesame is an allergen.", title="Private", tags=["private"]
    )
    path = f"/memories/{memory.pk}/suggest"
    assert "Private" not in owner.browser.get(path).text
    reply = owner.browser.post(path, {"content": "Sesame is an allergen.", "kind": "claim"})
    assert str(told(reply)) == "Sent “Sesame is an allergen” to the moderators."
    [sent] = moderator.call("get", "memories", {"layer": "public", "status": "pending"})["results"]
    assert (sent["content"], sent["title"], sent["tags"]) == ("Sesame is an allergen.", "", [])
    assert "doctor" not in moderator.browser.get(f"/memories/{sent['id']}").text
    assert "With the moderators" in owner.browser.get(f"/memories/{memory.pk}").text


def test_saving_what_another_tab_deleted_says_where_it_is(owner):
    [memory] = keep(owner, "I play the oboe.")
    owner.call("delete", f"memories/{memory.pk}")
    form = Form.open(owner, f"/memories/{memory.pk}/edit", ".editor")
    assert "It is in the trash" in str(told(form.save(content="I play the tuba.")))
