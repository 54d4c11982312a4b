import pytest

from tests.openwebui.instance import Chat
from tests.openwebui.models import tool_call
from tests.support.server import wait_for

pytestmark = pytest.mark.e2e

OBOE, JOB, SESAME = "I play the oboe.", "I work as a ferry pilot.", "I am allergic to sesame."
# Before 0.12.4, Open WebUI lacked this method.
AN_OLDER_VERSION = """
from open_webui.models.chats import Chats

Chats.get_owner_ids_by_chat_ids = None


class Action:
    pass
"""


def test_deleting_a_user_erases_their_layer_and_nobody_elses(hub, webui, ada, ben):
    erased = hub.add(ada, JOB)
    hub.add(ben, JOB)
    webui.admin.call("DELETE", f"/api/v1/users/{ada.id}")
    wait_for(lambda: not hub.sql("SELECT id FROM accounts_user WHERE external_id = %s", ada.id))
    assert not hub.sql("SELECT id FROM memories_memory WHERE id = %s", erased)
    assert hub.contents(ben) == [JOB]


def test_deleting_a_chat_forgets_what_came_only_from_it_if_the_person_chose_that(hub, ada):
    before, after = ada.chat(SESAME), ada.chat(OBOE).send(JOB)
    ada.chat(JOB)
    hub.wait_for_turns(ada, 4)
    ada.call("DELETE", f"/api/v1/chats/{before.id}")
    wait_for(lambda: before.id not in hub.call(ada, "GET", "openwebui/chats")["chat_ids"])
    hub.choose(ada, forget_with_chat=True)
    ada.call("DELETE", f"/api/v1/chats/{after.id}")
    wait_for(lambda: OBOE not in hub.contents(ada))
    assert hub.contents(ada) == [SESAME, JOB]


def test_chats_that_go_with_their_folder_or_all_at_once_count_as_deleted(hub, ada):
    hub.choose(ada, forget_with_chat=True)
    folder = ada.post("/api/v1/folders/", {"name": "Music"})["id"]
    ada.chat(OBOE, folder_id=folder)
    archived = ada.chat(JOB)
    ada.post(f"/api/v1/chats/{archived.id}/archive")
    elsewhere = {
        "id": "1",
        "chat_id": "in another program",
        "messages": [{"role": "user", "content": SESAME}],
    }
    hub.call(ada, "POST", "retain", elsewhere | {"model": "cloud"})
    hub.wait_for_turns(ada, 3)
    ada.call("DELETE", f"/api/v1/folders/{folder}")
    wait_for(lambda: OBOE not in hub.contents(ada))
    assert hub.contents(ada) == [SESAME, JOB]
    ada.call("DELETE", "/api/v1/chats/")
    wait_for(lambda: JOB not in hub.contents(ada))
    assert hub.contents(ada) == [SESAME]


def test_a_folder_that_an_admin_deletes_counts_for_its_owner(hub, webui, ada, ben):
    folder = ada.add_folder("Music")
    moved = ada.chat(OBOE)
    ada.chat(JOB)
    ben.chat(OBOE)
    for account, turns in ((ada, 2), (ben, 1)):
        hub.choose(account, forget_with_chat=True)
        hub.wait_for_turns(account, turns)
    ada.post(f"/api/v1/chats/{moved.id}/folder", {"folder_id": folder})
    webui.admin.call("DELETE", f"/api/v1/folders/{folder}")
    wait_for(lambda: hub.contents(ada) == [JOB])
    assert hub.contents(ben) == [OBOE]


def delete_the_message(chat):
    chat.account.call("DELETE", f"/api/v1/chats/{chat.id}/messages/{chat.message['id']}")


def have_an_admin_delete_the_answer_before_it(chat):
    route = f"/api/v1/chats/{chat.id}/messages/{chat.message['parentId']}"
    chat.account.webui.admin.call("DELETE", route)


def edit_and_save(chat):
    history = chat.saved["chat"]["history"]
    history["messages"][chat.message["id"]]["content"] = "Hello"
    chat.account.post(f"/api/v1/chats/{chat.id}", {"chat": {"history": history}})


def edit_by_the_api(chat):
    route = f"/api/v1/chats/{chat.id}/messages/{chat.message['id']}"
    chat.account.post(route, {"content": "Hello"})


def edit_and_send(chat):
    chat.answer_id = chat.message["parentId"]
    chat.send("Hello")


@pytest.mark.parametrize(
    "take_back",
    [
        delete_the_message,
        have_an_admin_delete_the_answer_before_it,
        edit_and_save,
        edit_by_the_api,
        edit_and_send,
    ],
)
def test_a_message_that_is_taken_back_takes_its_memories_along(hub, provider, ada, take_back):
    hub.choose(ada, forget_with_chat=True)
    chat = ada.chat(JOB)
    provider.say(tool_call("remember", content=OBOE))
    chat.send(SESAME)
    hub.wait_for_turns(ada, 3)
    assert hub.contents(ada) == [SESAME, OBOE, JOB]
    take_back(chat)
    wait_for(lambda: hub.contents(ada) == [JOB])


def test_regenerating_or_saving_a_chat_forgets_nothing(hub, ada):
    hub.choose(ada, forget_with_chat=True)
    chat = Chat(ada).send(OBOE)
    first_version = chat.message
    chat.answer_id = None
    chat.send(JOB).send(SESAME)
    wait_for(lambda: hub.contents(ada) == [SESAME, JOB])
    last_message = chat.message
    chat.message = first_version
    chat.regenerate()
    ada.post(f"/api/v1/chats/{chat.id}", {"chat": chat.saved["chat"]})
    # Once this has taken effect, so has all that came before it.
    chat.message = last_message
    delete_the_message(chat)
    wait_for(lambda: SESAME not in hub.contents(ada))
    assert hub.contents(ada) == [JOB]


def test_a_deleted_chat_is_noticed_by_an_older_open_webui_too(hub, webui, ada):
    hub.choose(ada, forget_with_chat=True)
    chat = ada.chat(OBOE)
    wait_for(lambda: hub.contents(ada) == [OBOE])
    form = {"id": "older", "name": "Older", "content": AN_OLDER_VERSION, "meta": {}}
    webui.admin.post("/api/v1/functions/create", form)
    try:
        ada.call("DELETE", f"/api/v1/chats/{chat.id}")
        wait_for(lambda: hub.contents(ada) == [])
    finally:
        undo = AN_OLDER_VERSION.replace("Chats.get", "del Chats.get").replace(" = None", "")
        webui.admin.post("/api/v1/functions/id/older/update", form | {"content": undo})
        webui.admin.call("DELETE", "/api/v1/functions/id/older/delete")
