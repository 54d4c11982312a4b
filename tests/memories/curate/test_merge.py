import pytest

from tests.support.curation import fresh, keep


@pytest.fixture
def parts(owner):
    return [
        *keep(owner, "My dog is called Pepper.", tags=["pets"], quote="Meet Pepper", pinned=True),
        *keep(
            owner, "Pepper is a whippet.", tags=["pepper"], quote="She's a whippet", status="paused"
        ),
    ]


def merge(person, memories, status=None, **fields):
    return person.call(
        "post", "memories/merge", {"ids": [memory.pk for memory in memories], **fields}, status
    )


def test_a_merge_unites_tags_links_and_sources(owner, parts):
    [walk] = keep(owner, "I walk by the canal.")
    owner.call("post", "links", {"origin": parts[1].pk, "target": walk.pk})
    whole = owner.memory(merge(owner, parts, content="My dog Pepper is a whippet.")["id"])
    assert (whole["tags"], whole["pinned"]) == (["pets", "pepper"], True)
    assert [source["quote"] for source in whole["sources"]] == ["Meet Pepper", "She's a whippet"]
    links = owner.call("get", f"memories/{whole['id']}/links")["results"]
    assert [link["target"] for link in links if link["kind"] == "related"] == [str(walk.pk)]
    assert set(owner.contents(status="current")) == {
        "My dog Pepper is a whippet.",
        "I walk by the canal.",
    }


def test_without_a_text_the_parts_are_joined(owner, parts):
    assert merge(owner, parts)["content"] == "My dog is called Pepper. Pepper is a whippet."


def test_an_undone_merge_gives_back_each_part_as_it_was(owner, parts):
    whole = merge(owner, parts, content=parts[0].content)
    returned = owner.call("post", f"memories/{whole['id']}/unmerge")["parts"]
    assert {(part["content"], part["status"], *part["tags"]) for part in returned} == {
        ("My dog is called Pepper.", "active", "pets"),
        ("Pepper is a whippet.", "paused", "pepper"),
    }
    assert owner.memory(whole["id"])["status"] == "trashed"
    owner.call("post", f"memories/{whole['id']}/unmerge", status=409)


def test_a_refused_merge_changes_nothing(owner, parts):
    keep(owner, "I have a whippet.")
    merge(owner, parts, 409, content="I have a whippet.")
    assert [fresh(part).version for part in parts] == [1, 1]


def test_only_live_memories_of_one_person_and_scope_are_merged(owner, outsider, parts):
    merge(owner, [parts[0], parts[0]], 400)
    merge(owner, [parts[0], *keep(owner, "I ski.", scope="folder:1")], 400)
    merge(owner, [parts[0], *keep(outsider, "I ski.")], 404)
    owner.call("delete", f"memories/{parts[1].pk}")
    merge(owner, parts, 409)


def test_a_part_and_its_link_stay_until_the_merge_is_undone(owner, parts):
    merge(owner, parts)
    owner.call("delete", f"memories/{parts[0].pk}", status=409)
    owner.call("post", f"memories/{parts[0].pk}/restore", status=409)
    owner.call("delete", f"links/{parts[0].links_in.get(kind='replaces').pk}", status=400)
