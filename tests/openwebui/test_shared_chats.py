"""Where someone else can read the answer, memory is off for everyone."""

import pytest

from tests.openwebui.instance import Chat
from tests.openwebui.models import tool_call

pytestmark = pytest.mark.e2e

JOB, ASK_JOB = "I work as a ferry pilot.", "What is my job?"
OBOE, PREGNANT = "I play the oboe.", "I am pregnant."


def share(chat, account, mode="continue"):
    owner = chat.account
    owner.post(f"/api/v1/chats/{chat.id}/share", {"share_mode": mode})
    form = {"access_grants": account.grants(), "share_mode": mode}
    owner.post(f"/api/v1/chats/shared/{chat.id}/access/update", form)


def share_folder(owner, folder, account, *permissions):
    form = {"access_grants": account.grants(*permissions)}
    owner.post(f"/api/v1/folders/{folder}/access/update", form)


def owner_of_a_continued_chat(ada, ben):
    chat = ada.chat("Hello")
    share(chat, ben)
    return chat


def guest_in_a_continued_chat(ada, ben):
    return owner_of_a_continued_chat(ben, ada).joined_by(ada)


def new_chat_below_a_shared_folder(ada, ben):
    team = ada.add_folder("Team")
    share_folder(ada, team, ben)
    return Chat(ada, folder_id=ada.add_folder("Rota", team))


def chat_moved_into_a_shared_folder(ada, ben):
    chat, team = ada.chat("Hello"), ada.add_folder("Team")
    share_folder(ada, team, ben)
    ada.post(f"/api/v1/chats/{chat.id}/folder", {"folder_id": team})
    return chat


def chat_left_in_anothers_folder(ada, ben):
    team = ben.add_folder("Team")
    share_folder(ben, team, ada, "write")
    chat = ada.chat("Hello", folder_id=team)
    ben.post(f"/api/v1/folders/{team}/access/update", {"access_grants": []})
    return chat


def chat_that_edits_a_shared_note(ada, ben):
    form = {"title": "Plan", "data": {"content": {"md": "Plan"}}, "access_grants": ben.grants()}
    note = ada.post("/api/v1/notes/create", form)
    return Chat(ada, chat_id=ada.get(f"/api/v1/notes/{note['id']}/chat")["id"])


@pytest.mark.parametrize(
    "open_chat",
    [
        owner_of_a_continued_chat,
        guest_in_a_continued_chat,
        new_chat_below_a_shared_folder,
        chat_moved_into_a_shared_folder,
        chat_left_in_anothers_folder,
        chat_that_edits_a_shared_note,
    ],
)
def test_nothing_is_recalled_learnt_or_offered(hub, provider, ada, ben, open_chat):
    hub.add(ada, JOB, pinned=True)
    ada.post("/api/v1/memories/add", {"content": "I steer a ferry, says the built-in memory."})
    chat = open_chat(ada, ben)
    hub.drain()
    turns = len(hub.sources(ada) + hub.sources(ben))
    provider.reset()

    provider.say(tool_call("search_memory", query=ASK_JOB))
    chat.fields["tool_ids"] = ["memoryhub_tools"]
    chat.send(f"{OBOE} {ASK_JOB}")
    assert len(provider.chats) == 2
    assert "ferry" not in str(provider.requests)
    assert "wipe_memory" not in str(provider.requests)
    hub.settle()
    assert len(hub.sources(ada) + hub.sources(ben)) == turns


def test_a_link_to_a_snapshot_shows_no_later_answer_so_memory_stays_on(hub, provider, ada, ben):
    hub.add(ada, JOB)
    chat = ada.chat("Hello")
    share(chat, ben, mode=None)
    chat.send(ASK_JOB)
    assert JOB in provider.prompt
    assert ASK_JOB not in str(ben.get(f"/api/v1/chats/share/{chat.saved['share_id']}"))


def test_once_it_is_private_again_anothers_words_are_still_not_learnt(hub, provider, ada, ben):
    hub.add(ada, JOB, pinned=True)
    chat = owner_of_a_continued_chat(ada, ben)
    provider.say("Congratulations on the baby!")
    chat = chat.joined_by(ben).send(PREGNANT).joined_by(ada)
    ada.call("DELETE", f"/api/v1/chats/{chat.id}/share")
    chat.regenerate()
    chat.regenerate(assistant_message_id=chat.answer_id, user_message=None)
    chat.send("Yes, me too.").send(OBOE)
    assert JOB in provider.prompt
    hub.drain()
    assert hub.contents(ada) == [OBOE, JOB]
    assert hub.sources(ben) == []
    assert "Yes, me too." in provider.extractions[-1].text
    assert "pregnant" not in str(provider.extractions)
    assert "baby" not in str(provider.extractions)
