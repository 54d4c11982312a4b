"""Takes every URL in the URLconf, with every method, as someone who has no business there."""

import re
from itertools import product

import pytest
from django.contrib.admindocs.views import simplify_regex
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver

from memories.curate import editing
from memories.models import Revision
from tests.support import curation

METHODS = ("get", "post", "put", "patch", "delete")
SECRET = "zanzibar"
PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")
OPEN_TO_ALL = re.compile(
    r"/(health|signin|admin/log(in|out)/|api/schema|api/docs|openwebui/plugins/.*)"
)
SIGN_IN = ("/signin", "/admin/login/")


def routes(patterns, prefix=""):
    for pattern in patterns:
        route = prefix + str(pattern.pattern)
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, route)
        else:
            yield simplify_regex(route)


@pytest.fixture
def private(owner):
    """The owner's things, by the name that a route gives to their id."""
    memory, other = curation.keep(
        owner, f"I was born in {SECRET}.", f"I fish off {SECRET}.", tags=[SECRET]
    )
    file = SimpleUploadedFile("notes.txt", f"I sail to {SECRET}.".encode())
    owner.api.post("/api/v1/imports", {"file": file}, format="multipart")
    return {
        "memory_id": memory.pk,
        "link_id": editing.link(owner.caller, memory.pk, other.pk).pk,
        "review_id": curation.unsure(owner, f"I may move to {SECRET}.").pk,
        "source_id": curation.failure(owner, f"My aunt lives in {SECRET}.").pk,
        "decision_id": curation.skipped(owner, f"I buy cloves from {SECRET}.").pk,
        "key_id": owner.user.keys.get().pk,
        "import_id": owner.namespace.imports.get().pk,
    }


@pytest.fixture
def urls(private):
    """Each with whether it names something of the owner's."""
    values = private | {
        "object_id": private["memory_id"],
        "app_label": "memories",
        "name": "filter",
    }
    return [
        (
            PARAMETER.sub(lambda name: str(values.get(name[1], 1)), route),
            bool(private.keys() & PARAMETER.findall(route)),
        )
        for route in routes(get_resolver().url_patterns)
    ]


def holdings(person):
    namespace = person.namespace
    related = (
        namespace.memories,
        namespace.links,
        namespace.reviews,
        namespace.sources,
        namespace.imports,
    )
    rows = (*related, person.user.keys, Revision.objects.filter(memory__namespace=namespace))
    return [[repr(row) for row in manager.order_by("pk").values_list()] for manager in rows]


def send(client, method, url, private):
    """With the owner's ids in every field that takes one."""
    pk = str(private["memory_id"])
    fields = {
        "ids": [pk],
        "memory_ids": [pk],
        "origin": pk,
        "target": pk,
        "action": "trash",
        "answer": "discard",
    }
    fields |= {
        "q": "born",
        "query": "Where was I born?",
        "message": "Where was I born?",
        "content": "I was here.",
    }
    is_json = method != "get" and (method != "post" or "api/" in url)
    return getattr(client, method)(
        url, fields, **({"content_type": "application/json"} if is_json else {})
    )


def test_an_anonymous_visitor_is_let_in_nowhere(urls, private, client):
    assert len(urls) > 100
    for (url, _), method in product(urls, METHODS):
        reply = send(client, method, url, private)
        turned_away = reply.status_code in (401, 403, 404, 405, 410) or reply.get(
            "Location", ""
        ).startswith(SIGN_IN)
        assert turned_away or OPEN_TO_ALL.fullmatch(url), (method, url, reply.status_code)
        assert SECRET not in reply.getvalue().decode(), (method, url)


@pytest.mark.parametrize("role", ["outsider", "moderator"])
def test_another_person_sees_and_changes_nothing_of_the_owners(request, role, owner, urls, private):
    person, before = request.getfixturevalue(role), holdings(owner)
    session = person.browser.cookies.output(attrs=[], header="")
    client = Client(headers=person.headers | {"Cookie": session})
    for (url, is_owners), method in product(urls, METHODS):
        # Undone each time, since some of these sign the visitor out.
        with transaction.atomic():
            reply = send(client, method, url, private)
            assert SECRET not in reply.getvalue().decode(), (method, url)
            assert (300 if is_owners else 200) <= reply.status_code < 500, (
                method,
                url,
                reply.status_code,
            )
            if method != "get" and reply.status_code < 400:
                assert holdings(owner) == before, (method, url)
            transaction.set_rollback(True)
    assert [client.get(url).status_code for url in ("/", "/api/v1/memories")] == [200, 200], (
        "They were signed in."
    )


def test_no_post_is_taken_on_a_session_without_its_csrf_token(owner, urls):
    client = Client(enforce_csrf_checks=True)
    client.cookies = owner.browser.cookies
    for url, _ in urls:
        reply = client.post(url)
        assert reply.status_code in (401, 403, 404, 405), (url, reply.status_code)


def test_every_reply_carries_the_content_security_policy(urls, client):
    for url, _ in urls:
        policy = client.get(url)["Content-Security-Policy"]
        assert "default-src 'self'" in policy, url
        assert "unsafe" not in policy, url
