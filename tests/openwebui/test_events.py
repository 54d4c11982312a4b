import pytest

from tests.support.server import wait_for

pytestmark = pytest.mark.e2e

OBOE, JOB, SESAME = "I play the oboe.", "I work as a ferry pilot.", "I am allergic to sesame."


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
