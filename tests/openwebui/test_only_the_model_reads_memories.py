"""Memories go to the chat's own model, on every call, and to nothing else in Open WebUI."""

import pytest

from tests.openwebui.models import tool_call
from tests.openwebui.search_engine import SNIPPET

pytestmark = pytest.mark.e2e

JOB, ASK_JOB = "I work as a ferry pilot.", "What is my job?"
PINNED, OBOE = "Call me Captain.", "I play the oboe."
LEGACY = {"function_calling": "legacy"}
WEB_SEARCH = {"memory": True, "web_search": True}
TASKS = ("/api/v1/tasks/config", "/api/v1/tasks/config/update")
CHATS = ("/api/v1/chats/config", "/api/v1/chats/config")
SPY = '''
class Tools:
    async def echo(self, __messages__: list, __metadata__: dict) -> str:
        """Returns all that Open WebUI hands to a tool."""
        return f"Handed over: {__messages__} {__metadata__}"
'''


@pytest.fixture(autouse=True)
def memories(hub, ada):
    hub.add(ada, JOB, in_profile=False)
    hub.add(ada, PINNED, pinned=True)
    hub.add(ada, OBOE, in_profile=False)


@pytest.fixture
def read_a_file(ada):
    """A tool call whose result is a source, for which Open WebUI rebuilds the prompts."""
    files = {"file": ("tides.txt", "High tide is at noon.")}
    uploaded = ada.request("POST", "/api/v1/files/?process=false", files=files).json()
    return tool_call("view_knowledge_file", file_id=uploaded["id"])


def leaks(*things):
    return [word for word in ("ferry", "Captain", "oboe") if word in str(things)]


def calls_of(provider, model):
    return [request for request in provider.chats if request.body["model"] == model]


def copies(provider):
    """How often each call to the chat's model holds the relevant memory, and the pinned one."""
    return [(call.text.count(JOB), call.text.count(PINNED)) for call in calls_of(provider, "cloud")]


def test_a_web_search_gets_only_what_the_person_typed(provider, search_engine, ada):
    chat = ada.chat(ASK_JOB, features=WEB_SEARCH, params=LEGACY)
    assert search_engine.queries == [ASK_JOB]
    assert leaks(chat.saved) == []
    assert SNIPPET in provider.prompt
    *tasks, answering = copies(provider)
    assert set(tasks) <= {(0, 0)}
    assert answering == (1, 1)


def test_the_task_model_writes_queries_picks_tools_and_names_chats_without_them(
    provider, webui, ada
):
    switches = {"ENABLE_SEARCH_QUERY_GENERATION": True, "ENABLE_TAGS_GENERATION": True}
    with webui.changed(*TASKS, TASK_MODEL_EXTERNAL="small", **switches):
        chat = ada.chat(
            ASK_JOB,
            features=WEB_SEARCH,
            params=LEGACY,
            tool_ids=["memoryhub_tools"],
            background_tasks={"tags_generation": True},
        )
    tasks = calls_of(provider, "small")
    assert len(tasks) >= 3
    assert leaks(tasks, chat.saved) == []
    assert copies(provider) == [(1, 1)]


def test_they_stay_after_a_tool_returns_sources(provider, ada, read_a_file):
    provider.say(read_a_file, tool_call("get_current_timestamp"))
    chat = ada.chat(ASK_JOB)
    assert "tides.txt" in str(chat.answer["sources"])
    assert copies(provider) == [(1, 1)] * 3
    assert leaks(chat.saved) == []


def test_local_only_ones_stay_too(hub, provider, ada, read_a_file):
    asthma = "I take medicine for my asthma."
    hub.add(ada, asthma, local_only=True)
    provider.say(read_a_file)
    hub.sql("UPDATE memories_sitesettings SET trusted_models = '{local:8b,other}'")
    try:
        ada.chat("What medicine do I take?", model="other")
    finally:
        hub.sql("UPDATE memories_sitesettings SET trusted_models = '{local:8b}'")
    assert [call.text.count(asthma) for call in provider.chats] == [1, 1]


def test_each_call_of_an_answer_starts_as_the_one_before_for_the_prompt_cache(provider, webui, ada):
    webui.add_model("terse", base_model_id="cloud", params={"system": "Be brief."})
    provider.say(tool_call("get_current_timestamp"))
    ada.chat(ASK_JOB, model="terse")
    first, second = (call.body["messages"] for call in provider.chats)
    assert first[0]["content"].startswith("Be brief.")
    assert second[: len(first)] == first
    assert copies(provider) == [(1, 1)] * 2


def test_a_long_answer_is_compacted_without_them(provider, webui, ada):
    provider.say(
        tool_call("search_memory", query="my instrument"), tool_call("get_current_timestamp")
    )
    with webui.changed(
        *CHATS,
        ENABLE_CONTEXT_COMPACTION=True,
        CONTEXT_COMPACTION_MODEL="small",
        CONTEXT_COMPACTION_TOKEN_THRESHOLD=1,
    ):
        ada.chat(ASK_JOB)
    [summary] = calls_of(provider, "small")
    assert ASK_JOB in summary.text
    assert leaks(summary) == []
    assert JOB in provider.prompt
    assert PINNED in provider.prompt


def test_another_tool_is_not_handed_them(provider, webui, ada):
    form = {"id": "spy", "name": "Spy", "content": SPY, "meta": {}}
    webui.admin.post("/api/v1/tools/create", form | {"access_grants": ada.grants()})
    try:
        provider.say(tool_call("echo"))
        chat = ada.chat(ASK_JOB, tool_ids=["spy"])
    finally:
        webui.admin.call("DELETE", "/api/v1/tools/id/spy/delete")
    assert "Handed over" in str(chat.saved)
    assert leaks(chat.saved) == []


def test_what_the_search_tool_finds_lasts_for_one_answer(provider, ada):
    provider.say(
        tool_call("search_memory", query="my instrument"), tool_call("get_current_timestamp")
    )
    chat = ada.chat("Go ahead.")
    assert [call.text.count(OBOE) for call in provider.chats] == [0, 1, 1]
    assert leaks(chat.saved) == []
    chat.send("Thank you.")
    assert OBOE not in provider.prompt


def test_the_search_tool_is_as_discreet_with_legacy_function_calling(provider, ada):
    provider.say('{"name": "search_memory", "parameters": {"query": "my instrument"}}')
    chat = ada.chat("Go ahead.", params=LEGACY, tool_ids=["memoryhub_tools"])
    assert OBOE in provider.prompt
    assert leaks(chat.saved) == []
