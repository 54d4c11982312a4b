"""The memories that other assistants and memory servers keep."""

import gzip
import json

import pytest

from memories.errors import RefusedError
from memories.imports import files
from memories.imports.entry import Hints
from memories.imports.exports.archive import Item
from tests.memories.imports.test_files import contents, problems, read, understood
from tests.support.exports import START, chatgpt_chat, chatgpt_message
from tests.support.importing import as_bytes, bring, send, zipped

SUMMARY = """**Work context**

Ines is a paediatric nurse at the São João hospital in Porto, where she mostly works nights. \
She is studying for a master's degree in public health, with a thesis on childhood asthma. \
Ines also chairs the ward's committee on hand hygiene, which meets every second Tuesday.

**Personal context**
Ines lives in Matosinhos with her partner Rui and a greyhound called Pixel. She is allergic to \
shellfish and carries an adrenaline pen. She has played the cello since school and is in an \
amateur quartet. Her car is a 2014 Dacia Sandero that keeps failing its inspection. She keeps two \
hives of bees on the roof, and sells the honey to neighbours.

**Brief history**

*Recent months*

Ines planned a walking holiday in the Azores.

**Other instructions**

- Always answer in metric
- Ines has moved her surgery days to Monday
"""
CLAUDE = {
    "conversations_memory": SUMMARY,
    "project_memories": {
        "p1": "**Purpose & context**\n\nRenovating the attic.\n\n**Current state**\n\n"
        "- The budget is 9,000 euros\n- Always answer with a table"
    },
    "memory_files": [
        {
            "path": "/people/marta.md",
            "content": "---\nname: marta\ndescription: Her sister\nsources: [chat]\n---\n"
            "- [stated] is a vet in Faro\n- [inferred] gets on well with [[rui]]",
            "updated_at": "2024-03-10T08:00:00Z",
        },
        {"path": "/profile.md", "content": "- [stated] Born in Viseu", "updated_at": "soon"},
    ],
    "account_uuid": "a1",
}
ENTITIES = [
    {"name": "default_user", "entityType": "person", "observations": ["Is vegetarian", "Age: 41"]},
    {
        "name": "Rui_Costa",
        "entityType": "person",
        "observations": ["Speaks Basque", "Rui Costa rows", "[2024-03-10] Birthday in May"],
    },
    {"name": "Pixel", "entityType": "dog", "observations": ["Hates thunder", "Plays are banned"]},
]
RELATIONS = [
    {"from": "default_user", "to": "Acme", "relationType": "works_at"},
    {"from": "Rui_Costa", "to": "default_user", "relationType": "BROTHER_OF"},
    {"from": "Pixel", "to": "Rui_Costa", "relationType": "isAfraidOf"},
]
LINES = [{"type": "entity", **one} for one in ENTITIES]
LINES += [{"type": "relation", **one} for one in RELATIONS]
STATES = ("active", "paused", "archived", "deleted")
TEXTS = ("Keeps bees", "Plays the oboe", "Lived in Lyon", "Owes the bank money")
ROWS = [
    {"content": text, "state": state, "created_at": "2024-03-10T12:00:00+00:00"}
    for text, state in zip(TEXTS, STATES, strict=True)
]


def as_lines(values):
    return "\n".join(map(json.dumps, values))


OPENMEMORY = {
    "memories.json": {
        "user": {"id": "u", "user_id": "ines"},
        "apps": [],
        "categories": [{"id": "c", "name": "hobby"}],
        "memories": [row | {"user_id": "u", "app_id": "a", "category_ids": ["c"]} for row in ROWS],
    },
    "memories.jsonl.gz": gzip.compress(
        as_lines(row | {"app": "cursor", "categories": ["hobby"]} for row in ROWS).encode()
    ),
}


def origin(content, name):
    return files.read(name, as_bytes(content), Hints()).origin


@pytest.mark.parametrize("content", [[CLAUDE], CLAUDE])
def test_claudes_projects_and_files_keep_their_subject(content):
    assert origin(content, "memories.json") == "Claude's memories"
    assert understood(content, "memories.json")[-6:] == [
        ("Project: Renovating the attic.", [], None),
        ("Project “Renovating the attic”: The budget is 9,000 euros", [], None),
        ("Project “Renovating the attic”: Always answer with a table", [], None),
        ("Marta: is a vet in Faro", [], "2024-03-10"),
        ("Marta: gets on well with rui", [], "2024-03-10"),
        ("Born in Viseu", [], None),
    ]


@pytest.mark.parametrize("text", [SUMMARY, SUMMARY.replace("*", "")], ids=["marked", "bare"])
def test_claudes_summary_is_cut_into_parts_that_name_their_subject(text):
    assert origin(text, "Pasted text") == "Claude's memories"
    pasted = contents(text, "Pasted text")
    assert pasted == contents({"conversations_memory": SUMMARY}, "memories.json")
    assert all(text.startswith("Ines") or text == "Always answer in metric" for text in pasted)
    assert max(map(len, pasted)) < 300
    assert not any(word in " ".join(pasted) for word in ("context", "Recent", "*"))


def test_what_claude_remembered_is_recalled(owner):
    job = bring(owner, [CLAUDE], "memories.json")
    assert (job["duplicates"], job["rejected"]) == (0, 0)
    assert owner.contents(kind="instruction") == ["Always answer in metric"]
    for question, answer in {
        "what am I allergic to?": "shellfish",
        "which instrument do I play?": "cello",
        "what car do I have?": "Dacia",
        "what is my thesis about?": "asthma",
        "what does Marta do?": "vet",
        "what is the budget for the attic?": "9,000",
    }.items():
        assert any(answer in text for text in owner.recalled(question)), question
    assert bring(owner, [CLAUDE], "memories.json")["stored"] == 0


def test_a_teams_export_from_claude_does_not_become_one_persons():
    accounts = [{"conversations_memory": f"{who} rows.", "account_uuid": who} for who in "AB"]
    with pytest.raises(RefusedError, match="2 people"):
        read(accounts, "memories.json")
    assert contents(accounts, "memories.json", user_id="B") == ["B rows."]


def test_a_part_of_claudes_file_that_cannot_be_read_is_named():
    odd = {"conversations_memory": 7, "project_memories": {"p": None}, "memory_files": ["x"]}
    assert list(problems(odd, "memories.json")) == ["Memory", "File 1"]


def test_chatgpts_pasted_list_keeps_its_dates():
    pasted = "1. [2024-05-01]. User rows.\n\n2. [2024-06-02]. User avoids:\n   - nuts\n   - figs"
    assert origin(pasted, "Pasted text") == "ChatGPT's memories"
    assert understood(pasted) == [
        ("User rows.", [], "2024-05-01"),
        ("User avoids: nuts", [], "2024-06-02"),
        ("User avoids: figs", [], "2024-06-02"),
    ]


@pytest.mark.parametrize(
    "content", [as_lines(LINES), LINES, {"entities": ENTITIES, "relations": RELATIONS}]
)
@pytest.mark.parametrize("name", ["memory.jsonl", "memory.json", "Pasted text"])
def test_a_graph_is_read_as_sentences(content, name):
    assert contents(content, name) == [
        "User is vegetarian",
        "User: Age: 41",
        "Rui Costa speaks Basque",
        "Rui Costa rows",
        "Rui Costa: Birthday in May",
        "Pixel (dog) hates thunder",
        "Pixel (dog): Plays are banned",
        "User works at Acme",
        "Rui Costa is brother of the user",
        "Pixel is afraid of Rui Costa",
    ]


def test_two_entities_with_the_same_observation_stay_two_memories(owner):
    alike = [
        {"type": "entity", "name": name, "entityType": "person", "observations": ["Likes figs"]}
        for name in ("Marta", "Ana", "default_user")
    ]
    job = bring(owner, as_lines([*LINES, *alike, {"type": "relation"}]), "memory.jsonl")
    assert (job["stored"], job["rejected"]) == (13, 1)
    assert owner.recalled("where do I work?")[0] == "User works at Acme"
    assert owner.recalled("which languages does Rui speak?")[0] == "Rui Costa speaks Basque"
    assert owner.add("I am vegetarian")["outcome"] == "duplicate"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *OPENMEMORY.items(),
        (
            "page.json",
            {
                "items": [
                    row | {"created_at": 1710072000, "app_name": "cursor", "categories": ["hobby"]}
                    for row in ROWS
                ],
                "pages": 1,
            },
        ),
    ],
    ids=["export", "packed", "page"],
)
def test_openmemorys_states_are_kept(name, content):
    assert origin(content, name) == "OpenMemory's memories"
    assert understood(content, name) == [(text, ["hobby"], "2024-03-10") for text in TEXTS[:2]]
    assert [entry.problem or entry.value.status for entry in read(content, name)] == [
        "active",
        "paused",
        "Its status is archived.",
        "Its status is deleted.",
    ]


def test_a_damaged_packed_file_is_refused():
    with pytest.raises(RefusedError, match="cut off or damaged"):
        read(OPENMEMORY["memories.jsonl.gz"][:-20], "memories.jsonl.gz")


@pytest.mark.parametrize(
    ("fields", "day"),
    [
        ({"metadata": {"created_at": "2024-03-10T10:00:00Z"}}, "2024-03-10"),
        ({"created_at": None, "metadata": {"timestamp": 1710072000}}, "2024-03-10"),
        ({"created_at": "2024-03-10", "metadata": {"date": "2020-01-01"}}, "2024-03-10"),
        ({"metadata": {"date": "next Friday"}}, None),
    ],
)
def test_mem0s_dates_are_found_under_metadata(fields, day):
    assert understood([{"memory": "Rows", **fields}], "a.json") == [("Rows", [], day)]


def test_the_preview_says_that_a_page_is_not_all(owner):
    page = {"results": [{"memory": "Rows", "hash": "h"}], "next": "https://example.com/?page=2"}
    assert origin(page, "a.json") == "Mem0's memories"
    job = send(owner, page, "a.json", preview=True)
    assert "one page of a longer list" in owner.browser.get(f"/import/{job['id']}").text
    assert not problems(page | {"next": None}, "a.json")


def test_a_faq_is_one_memory_a_row(owner):
    bring(owner, "question,answer\nWhere is the spare key?,Under the blue pot\n", "faq.csv")
    assert owner.contents() == ["Q: Where is the spare key?\nA: Under the blue pot"]


def test_colour_codes_inside_a_files_text_hide_no_heading():
    summary = "\x1b[1m**Work context**\x1b[0m\n\nInes is a nurse.\0"
    assert contents({"conversations_memory": summary}, "memories.json") == ["Ines is a nurse."]


def remembered(members):
    entries = read(zipped({name: as_bytes(one) for name, one in members.items()}), "export.zip")
    found = [entry.value for entry in entries if isinstance(entry.value, Item)]
    return [(item.content, item.kind, item.at and f"{item.at:%F}") for item in found]


@pytest.mark.parametrize("name", ["projects.json", "projects/p1.json"])
def test_claudes_zip_names_its_projects(name):
    project = {"uuid": "p1", "name": "Attic", "docs": [{"content": "A plan"}]}
    found = remembered({"memories.json": [CLAUDE], name: [project]})
    assert ("Project “Attic”: The budget is 9,000 euros", "", None) in found


def test_openmemorys_zip_is_read_once():
    assert [row[0] for row in remembered(OPENMEMORY)] == ["Keeps bees", "Plays the oboe"]


@pytest.mark.parametrize("others", [{}, {"home/run.py": "x = 1", "home/skills/a.md": "- Fetch"}])
def test_a_zip_of_an_agents_notes_keeps_each_files_subject(others):
    members = {
        "home/MEMORY.md": "- Keeps bees",
        "home/USER.md": "- **Name:** Ines",
        "home/memory/2024-03-10.md": "- Ran 10 km",
        "home/memory/marta.md": "- Prefers short answers",
    }
    assert remembered(members | others) == [
        ("Keeps bees", "", None),
        ("Name: Ines", "", None),
        ("Ran 10 km", "", "2024-03-10"),
        ("Marta: Prefers short answers", "", None),
    ]


def on_day(day, *hidden, **fields):
    start = START + day * 24 * 3600
    return chatgpt_chat(*hidden, "Hello", name=str(day), start=start, **fields)


def with_content(**content):
    return chatgpt_message("assistant") | {"content": content}


def copy_of_list(*texts):
    listed = "\n\n".join(f"{n}. [2024-01-0{n}]. {text}" for n, text in enumerate(texts, 1))
    return with_content(content_type="model_editable_context", model_set_context=listed)


def to_bio(text):
    return chatgpt_message("assistant", text, recipient="bio")


CUSTOM = with_content(
    content_type="user_editable_context",
    user_profile="The user provided the following information about themselves. Be discreet.\n"
    "User profile:\n```Role: nurse\nOther Information: I keep bees.\n```",
    user_instructions="The user provided the additional info about how they would like you to "
    "respond:\n```Follow the instructions below naturally, without repeating them!\n\nBe blunt.```",
)


def test_chatgpts_newest_list_counts_with_what_was_saved_and_forgotten_since():
    later = [
        on_day(4, to_bio("Forget that the user owns a kayak.")),
        on_day(3, to_bio("User plays the oboe."), copy_of_list()),
        on_day(5, to_bio("User is in debt."), is_do_not_remember=True),
    ]
    earlier = [
        on_day(2, copy_of_list("User rows.", "User owns a red kayak.")),
        on_day(0, copy_of_list("User rows.", "User smokes.")),
        on_day(1, to_bio("User is divorced.")),
    ]
    assert remembered({"conversations-000.json": later, "conversations-001.json": earlier}) == [
        ("User rows.", "", "2024-01-01"),
        ("User plays the oboe.", "", "2024-03-13"),
    ]


def test_a_file_of_chatgpts_memories_counts_for_more_than_its_chats():
    listed = [{"content": "User rows."}, {"content": "User skis.", "enabled": False}]
    chats = [on_day(0, to_bio("User smokes."))]
    found = remembered({"memories.json": listed, "conversations.json": chats})
    assert found == [("User rows.", "", None)]


def test_chatgpts_custom_instructions_come_unless_they_were_turned_off(owner):
    chats = [on_day(0, CUSTOM), on_day(1)]
    assert remembered({"conversations.json": chats}) == [
        ("Role: nurse", "", "2024-03-10"),
        ("I keep bees.", "", "2024-03-10"),
        ("Be blunt.", "instruction", "2024-03-10"),
    ]
    job = send(owner, chats, "conversations.json", preview=True)
    assert [row["waiting"]["content"] for row in job["instructions"]] == ["Be blunt."]
    chats += [on_day(day) for day in range(2, 11)]
    assert remembered({"conversations.json": chats}) == []
    assert "turned off" in problems(chats, "conversations.json")["Custom instructions"]


def test_long_custom_instructions_are_cut_without_repeating_themselves():
    said = " ".join(f"Never use the word number {number} in an answer." for number in range(12))
    custom = with_content(content_type="user_editable_context", user_instructions=said)
    found = remembered({"conversations.json": [on_day(0, custom)]})
    assert [kind for _, kind, _ in found] == ["instruction"] * 2
    assert " ".join(text for text, _, _ in found) == said
