import uuid

import pytest
from rest_framework.test import APIClient

JOB, OBOE = "I work as a ferry pilot.", "I play the oboe."


def call(person, method, route, body=None, status=200):
    reply = getattr(person.api, method)(f"/openwebui/api/v1/memories{route}", body)
    assert reply.status_code == status, reply.content
    return reply.json()


def test_add_and_list_give_open_webuis_rows(owner):
    row = call(owner, "post", "/add", {"content": JOB, "type": "user", "path": "work/job"})
    assert set(row) == {
        "id",
        "user_id",
        "type",
        "path",
        "content",
        "meta",
        "created_at",
        "updated_at",
    }
    assert (row["content"], row["path"], row["user_id"]) == (JOB, "work/job", "owner")
    assert isinstance(row["created_at"], int)
    assert call(owner, "get", "/") == call(owner, "get", "") == [row]
    assert owner.contents() == [JOB]


def test_add_gives_back_the_words_that_it_was_sent(owner):
    first = call(owner, "post", "/add", {"content": "I like otters."})
    assert (
        call(owner, "post", "/add", {"content": "I like otters.", "path": None})["id"]
        == first["id"]
    )
    assert (
        call(owner, "post", "/add", {"content": "I do like otters."})["content"]
        == "I do like otters."
    )


def test_query_gives_nested_lists_with_the_closest_first(owner):
    job = owner.add(JOB)["id"]
    owner.add(OBOE, pinned=True)
    assert call(owner, "post", "/query", {"content": "What is my job?", "k": None})["ids"] == [
        [job]
    ]
    found = call(owner, "post", "/query", {"content": "What is my job?", "k": 1000})
    assert found["documents"] == [[JOB, OBOE]]
    [[closer, further]], [[metadata, _]] = found["distances"], found["metadatas"]
    assert 0 <= further < closer <= 1
    assert set(metadata) == {"created_at", "updated_at", "type", "path"}


def test_query_leaves_out_what_is_local_only_or_scoped(owner):
    owner.add(JOB, local_only=True)
    owner.add(OBOE, scope="folder:music")
    empty = {"ids": [[]], "documents": [[]], "metadatas": [[]], "distances": [[]]}
    assert call(owner, "post", "/query", {"content": "my job", "k": 5}) == empty


def test_search_filters_by_words_path_and_id(owner):
    job = call(owner, "post", "/add", {"content": JOB, "path": "work/job"})
    oboe = call(owner, "post", "/add", {"content": OBOE})
    assert call(owner, "post", "/search", {"query": "oboe", "limit": 1}) == [oboe]
    assert call(owner, "post", "/search", {"path": "work"}) == [job]
    assert call(owner, "post", "/search", {"memory_id": job["id"], "query": None}) == [job]


def test_update_changes_only_what_is_given(owner):
    row = call(owner, "post", "/add", {"content": JOB, "path": "work"})
    changed = call(
        owner, "post", f"/{row['id']}/update", {"content": "I work as a tug pilot.", "path": None}
    )
    assert (changed["id"], changed["content"], changed["path"]) == (
        row["id"],
        "I work as a tug pilot.",
        "work",
    )


def test_delete_uses_the_trash_and_reset_deletes_nothing(owner):
    job = owner.add(JOB)["id"]
    owner.add(OBOE)
    assert call(owner, "delete", f"/{job}") is True
    assert call(owner, "post", "/reset") is True
    call(owner, "delete", f"/{job}", status=404)
    assert (owner.contents(), owner.contents(status="trashed")) == ([OBOE], [JOB])


def test_nobody_reaches_anothers_memories_or_the_public_layer(owner, moderator):
    for memory_id in (
        owner.add(JOB)["id"],
        moderator.add("Otters hold hands.", "public")["id"],
        uuid.uuid4(),
    ):
        call(moderator, "post", f"/{memory_id}/update", {"content": "Changed."}, 404)
        call(moderator, "delete", f"/{memory_id}", status=404)
    assert call(moderator, "get", "/") == []
    assert call(moderator, "delete", "/delete/user") is True
    assert owner.contents() == [JOB]
    assert call(owner, "delete", "/delete/user") is True
    assert owner.contents() == []


@pytest.mark.parametrize(
    "body", [{}, {"content": " "}, {"content": None}, ["content"], {"content": "x" * 10_001}]
)
def test_bad_input_is_explained_where_a_script_looks(owner, body):
    assert call(owner, "post", "/add", body, 400)["detail"]
    assert owner.contents() == []


def test_a_key_is_needed(db):
    assert APIClient().get("/openwebui/api/v1/memories/").status_code == 401
