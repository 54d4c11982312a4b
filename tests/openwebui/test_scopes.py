import pytest

from tests.openwebui.models import tool_call

pytestmark = pytest.mark.e2e

JOB, ASK_JOB = "I work as a ferry pilot.", "What is my job?"
ASTHMA, ASK_HEALTH = "I take medicine for my asthma.", "What medicine do I take?"


def keep_apart(hub, account, label):
    [name] = [
        scope["name"]
        for scope in hub.call(account, "GET", "settings")["scopes"]
        if scope["label"] == label
    ]
    hub.choose(account, apart=[name])


def folder(account, name, parent=None):
    return account.post("/api/v1/folders/", {"name": name, "parent_id": parent})["id"]


def test_a_folder_that_is_kept_apart_keeps_its_memories(hub, provider, ada):
    work, home = folder(ada, "Work"), folder(ada, "Home")
    chat = ada.chat("Hello", folder_id=work)
    hub.wait_for_turns(ada)
    keep_apart(hub, ada, "Folder: Work")
    chat.send(JOB)
    hub.wait_for_turns(ada, 2)

    def recalled_in(folder_id):
        ada.chat(ASK_JOB, folder_id=folder_id)
        return JOB in provider.prompt

    assert [recalled_in(each) for each in (work, folder(ada, "Rota", work), home, None)] == [
        True,
        True,
        False,
        False,
    ]
    moved = ada.chat("Hello again")
    ada.post(f"/api/v1/chats/{moved.id}/folder", {"folder_id": work})
    moved.send(ASK_JOB)
    assert JOB in provider.prompt


def test_a_model_that_is_kept_apart_keeps_what_its_tool_remembers(hub, provider, ada):
    ada.chat("Hello", model="other")
    hub.wait_for_turns(ada)
    keep_apart(hub, ada, "Model: other")
    provider.say(tool_call("remember", content=JOB))
    ada.chat("Note that down, please.", model="other")
    ada.chat(ASK_JOB, model="other")
    assert JOB in provider.prompt
    ada.chat(ASK_JOB)
    assert JOB not in provider.prompt


def test_a_local_only_memory_reaches_only_trusted_models(hub, provider, ollama, ada):
    hub.add(ada, ASTHMA, local_only=True)
    provider.say(tool_call("search_memory", query=ASK_HEALTH))
    ada.chat(ASK_HEALTH)
    ada.chat(ASK_HEALTH, model=["local:8b", "cloud"])
    hub.wait_for_turns(ada, 2)
    assert ollama.prompt.count(ASTHMA) == 1
    assert len(provider.chats) == 3
    assert provider.extractions
    assert "asthma" not in str(provider.requests)


def test_a_local_only_memory_does_not_reach_the_task_model(hub, provider, ollama, webui, ada):
    hub.add(ada, ASTHMA, local_only=True)
    with webui.changed("/api/v1/tasks/config", "/api/v1/tasks/config/update", TASK_MODEL="small"):
        ada.chat(
            ASK_HEALTH,
            model="local:8b",
            params={"function_calling": "legacy"},
            tool_ids=["memoryhub_tools"],
        )
    assert ASTHMA in ollama.prompt
    assert ASK_HEALTH in provider.prompt
    assert "asthma" not in str(provider.requests)
