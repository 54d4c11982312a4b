import ast
from collections import Counter

import pytest

from memories.models import Memory, Namespace
from memoryhub.accounts.models import User
from memoryhub.openwebui.plugin import ACTION, FOLDER, PLUGINS
from memoryhub.openwebui.session import OpenWebUIError, clean_url

OBOE = "I play the oboe."


def choose(person, **choices):
    Namespace.objects.filter(pk=person.namespace.pk).update(**choices)


@pytest.mark.parametrize("plugin", PLUGINS, ids=lambda plugin: plugin.name)
def test_each_plugin_can_be_downloaded_and_stands_alone(client, plugin):
    source = client.get(f"/openwebui/plugins/{plugin.name}.py").text
    modules = [
        node.module for node in ast.walk(ast.parse(source)) if isinstance(node, ast.ImportFrom)
    ]
    assert "pydantic" in modules
    assert not [module for module in modules if module.startswith(("memor", "django"))]
    # Open WebUI rewrites these anywhere, and `connect` would find the code changed each time.
    assert not [word for word in ("utils", "apps", "main", "config") if f"from {word}" in source]


def definitions(source):
    """Each name that the module binds, with what it is bound to."""
    for node in ast.parse(source).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                yield alias.asname or alias.name, f"{getattr(node, 'module', '')}.{alias.name}"
        elif isinstance(node, ast.Assign):
            yield node.targets[0].id, ast.dump(node)
        elif isinstance(node, ast.AnnAssign):
            yield node.target.id, ast.dump(node)
        elif hasattr(node, "name"):
            yield node.name, ast.dump(node)


@pytest.mark.parametrize("plugin", PLUGINS, ids=lambda plugin: plugin.name)
def test_no_part_of_a_plugin_takes_a_name_of_another(plugin):
    names = Counter(name for name, _ in set(definitions(plugin.source)))
    assert [name for name, count in names.items() if count > 1] == []
    assert "Json" in names


def test_the_action_holds_its_script_and_style_as_they_are_written():
    constants = [
        node.value for node in ast.walk(ast.parse(ACTION.source)) if isinstance(node, ast.Constant)
    ]
    for name in ("panel.js", "panel.css"):
        assert (FOLDER / name).read_text(encoding="utf-8") in constants


def test_no_other_file_can_be_downloaded(client, db):
    assert client.get("/openwebui/plugins/__init__.py").status_code == 404


def test_what_a_model_remembers_follows_the_persons_choices(guest):
    choose(guest, capture=False)
    guest.call("post", "openwebui/remember", {"content": OBOE}, 403)
    choose(guest, capture=True, ask_first=True)
    assert guest.call("post", "openwebui/remember", {"content": OBOE})["outcome"] == "pending"
    assert (guest.contents(), guest.contents(status="pending")) == ([], [OBOE])


@pytest.mark.parametrize(
    ("said", "outcome"),
    [
        (["off the record, i play the oboe"], "rejected"),
        (["Don't save what I'm about to tell you.", OBOE], "rejected"),
        (["off the record, i hate my boss", "remember that i play the oboe"], "stored"),
    ],
)
def test_a_model_cannot_remember_a_confidence(guest, said, outcome):
    note = {"content": OBOE, "messages": [{"role": "user", "content": text} for text in said]}
    assert guest.call("post", "openwebui/remember", note)["outcome"] == outcome


def test_what_a_model_remembers_goes_with_its_chat(guest):
    choose(guest, forget_with_chat=True)
    guest.call("post", "openwebui/remember", {"content": OBOE, "chat_id": "music"})
    assert guest.call("get", "openwebui/chats") == {"chat_ids": ["music"]}
    guest.call("post", "openwebui/chats/deleted", {"chat_ids": ["music"]})
    assert guest.contents() == []
    assert guest.call("get", "openwebui/chats") == {"chat_ids": []}


def test_a_deleted_person_with_a_password_loses_their_layer_but_not_their_account(guest):
    guest.add(OBOE)
    guest.user.set_password("correct horse")
    guest.user.save()
    guest.call("delete", "openwebui/person")
    assert not Memory.objects.exists()
    assert User.objects.filter(pk=guest.user.pk).exists()


def test_a_personal_key_cannot_report_its_owner_deleted(owner):
    owner.add(OBOE)
    owner.call("delete", "openwebui/person", status=403)
    assert owner.contents() == [OBOE]


@pytest.mark.parametrize(
    "typed", ["localhost:3000", " http://localhost:3000/\n", "HTTP://LOCALHOST:3000/?model=x#top"]
)
def test_an_address_is_read_as_people_type_it(typed):
    assert clean_url(typed) == "http://localhost:3000"


@pytest.mark.parametrize(
    "typed", ["", "ftp://localhost", "http://admin:secret@localhost", "localhost:port"]
)
def test_what_is_no_address_is_refused(typed):
    with pytest.raises(OpenWebUIError, match="address"):
        clean_url(typed)
