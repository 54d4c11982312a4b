import json

import pytest
from django.db import OperationalError

from memories.recall import recollection


def error_of(reply, status):
    assert (reply.status_code, reply["Content-Type"]) == (status, "application/json")
    assert list(reply.json()) == ["error"]
    error = reply.json()["error"]
    assert list(error) == ["code", "message", "fields"]
    return error


def post(person, route, body, content_type="application/json", **headers):
    return person.api.generic("POST", f"/api/v1/{route}", body, content_type, headers=headers)


def test_a_missing_key(client):
    assert error_of(client.post("/api/v1/recall"), 401)["code"] == "not_authenticated"


@pytest.mark.parametrize("route", ["nothing", "recall/", "memories/", "memories/not-a-uuid"])
def test_an_unknown_route_is_a_404_and_never_a_redirect(owner, route):
    assert error_of(post(owner, route, "{}"), 404)["code"] == "not_found"


def test_a_wrong_method(owner):
    assert "GET" in error_of(owner.api.get("/api/v1/recall"), 405)["message"]


def test_a_form_where_json_is_wanted(owner):
    error_of(post(owner, "recall", "query=tea", "application/x-www-form-urlencoded"), 415)


def test_a_page_past_the_end(owner):
    error_of(owner.api.get("/api/v1/memories?page=9"), 404)


def test_a_body_in_chunks_is_not_taken_for_an_empty_one(owner):
    reply = post(owner, "recall", "", transfer_encoding="chunked")
    assert "Content-Length" in error_of(reply, 400)["message"]


@pytest.mark.parametrize(
    "body", [b"{", b'{"query": NaN}', b'{"query": "\xff"}', b'{"k": ' + b"9" * 5000 + b"}"]
)
def test_a_body_that_is_not_json(owner, body):
    assert "not valid JSON" in error_of(post(owner, "recall", body), 400)["message"]


@pytest.mark.parametrize(
    "body", ["", "null", "[]", '"tea"', "7", '{"query": {}}', '{"query": "a", "k": 1e999}']
)
def test_json_of_the_wrong_shape(owner, body):
    assert error_of(post(owner, "recall", body), 400)["message"]


def test_a_fault_in_a_batch_names_its_place_and_stores_nothing(owner):
    error = error_of(
        post(owner, "memories", '{"items": [{"content": "I like tea"}, {"at": "soon"}]}'), 400
    )
    assert set(error["fields"]) == {"items.1.content", "items.1.at"}
    assert "items.1.content" in error["message"]
    assert owner.contents() == []


@pytest.mark.parametrize(("fault", "status"), [(OperationalError, 503), (KeyError, 500)])
def test_a_fault_of_ours_keeps_the_shape_and_tells_nothing(owner, monkeypatch, fault, status):
    def fail(*arguments, **options):
        raise fault("oboe")

    monkeypatch.setattr(recollection, "recall", fail)
    assert "oboe" not in error_of(post(owner, "recall", '{"query": "tea"}'), status)["message"]


def test_a_body_saved_with_a_byte_order_mark_is_read(owner):
    post(owner, "memories", '{"items": [{"content": "Ich mag Käse"}]}'.encode("utf-8-sig"))
    assert owner.contents() == ["Ich mag Käse"]


@pytest.mark.parametrize(
    ("odd", "kept"), [("\0", ""), ("\ud83d", "\ufffd"), ("\udc00\ud800", "\ufffd\ufffd")]
)
def test_text_that_postgres_cannot_hold_is_mended_in_every_field(owner, odd, kept):
    text = f"I like{odd} tea"
    item = dict.fromkeys(["content", "title", "scope"], text) | {"tags": [text]}
    turn = dict.fromkeys(["id", "chat_id", "scope", "model"], text) | {"places": {text: text}}
    for route, body in {
        "memories": {"items": [item]},
        "recall": {"query": text, "scopes": [text], "model": text},
        "retain": turn | {"messages": [{"role": "user", "content": text, text: text}]},
        "forget": {"source_ids": [text], "chat_id": text},
    }.items():
        assert post(owner, route, json.dumps(body)).status_code < 300
    assert owner.contents() == [f"I like{kept} tea"]


@pytest.mark.parametrize("name", ["q", "kind", "tag", "scope", "status", "since", "page", "limit"])
@pytest.mark.parametrize("odd", ["%00", "%ED%A0%BD"])
def test_such_text_in_a_url_causes_no_500(owner, name, odd):
    assert owner.api.get(f"/api/v1/memories?{name}=a{odd}").status_code < 500


def test_a_path_with_a_line_break_gets_the_apis_own_404(owner):
    assert owner.call("get", "memories/a%0Ab", status=404)["error"]["code"] == "not_found"
