import csv
import io
import json
from datetime import UTC, datetime

import pytest
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from memories import limits
from memories.errors import RefusedError, TooLargeError
from memories.imports import files, records
from memories.imports.entry import Hints
from tests.support.importing import as_bytes, chat

SHEET = (
    'content,tags,date\nI live in Köln,"home, city",2024-03-10\n'
    '"I prefer tea, not café",food,2024-01-25\n'
)
ROWS = [
    ("I live in Köln", ["home", "city"], "2024-03-10"),
    ("I prefer tea, not café", ["food"], "2024-01-25"),
]


def read(content, name="memories.txt", **hints):
    return files.read(name, as_bytes(content), Hints(**hints)).entries


def understood(content, name="memories.txt", **hints):
    items = [entry.value for entry in read(content, name, **hints) if entry.value]
    return [(item.content, item.tags, item.at and f"{item.at:%F}") for item in items]


def contents(content, name="memories.txt", **hints):
    return [row[0] for row in understood(content, name, **hints)]


def problems(content, name="memories.txt", **hints):
    return {entry.place: entry.problem for entry in read(content, name, **hints) if entry.problem}


@pytest.mark.parametrize(
    "saved",
    [
        SHEET.encode("utf-8-sig"),
        SHEET.encode("utf-16"),
        SHEET.encode("cp1252"),
        SHEET.replace("\n", "\r\n"),
        SHEET.replace("\n", "\r"),
        SHEET.replace("\n", "\n\n,,\n"),
        SHEET.replace(" ", "\xa0"),
        SHEET.replace("content,tags,date", " Memory , TAGS,Created at (UTC)"),
        f"Memories\nExported in March,,\n\n{SHEET}",
        f"```csv\n{SHEET}```\n",
        f"{SHEET}content,tags,date\n",
        "sep=;\ncontent;tags;date\nI live in Köln;home, city;10.03.2024\n"
        "I prefer tea, not café;food;25.01.2024",
        "date\tcontent\ttags\n3/10/2024\tI live in Köln\t#home #city\n"
        "1/25/2024\tI prefer tea, not café\tfood",
        "n,content,tags,date\n1,I live in Köln,home;city,45361\n"
        "2,\"I prefer tea, not café\",['food'],25 Jan 2024",
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(saved):
    assert understood(saved, "sheet.csv") == ROWS


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Я живу в Тарту\nМою собаку зовут Шарик", "cp1251"),
        ("I don’t eat olives – ever\nMy rent is €900", "cp1252"),
    ],
)
def test_text_in_a_windows_code_page_keeps_its_letters(text, encoding):
    assert contents(text.encode(encoding)) == text.split("\n")


def test_cells_pasted_from_a_spreadsheet_are_a_table():
    assert understood("content\ttags\nI row\tsport") == [("I row", ["sport"], None)]


@pytest.mark.parametrize("header", ["content\n", ""])
def test_a_single_column_keeps_its_commas(header):
    assert contents(f'{header}I row\nTea, not coffee\n"Oboe, badly"', "a.csv") == [
        "I row",
        "Tea, not coffee",
        "Oboe, badly",
    ]


def test_each_unreadable_row_is_named_and_the_others_are_kept():
    sheet = (
        "content,date,pinned\nI row,,yes\nTea, not coffee,2024-01-01,no\n,2024-01-01\n"
        "I ski,soon\nI run,,maybe\n"
    )
    assert contents(sheet, "a.csv") == ["I row"]
    found = problems(sheet, "a.csv")
    assert list(found) == ["Line 3", "Line 4", "Line 5", "Line 6"]
    for problem, cause in zip(
        found.values(), ["more cells", "needs some text", "date", "pinned"], strict=True
    ):
        assert cause in problem


def test_a_keyword_is_understood_as_people_type_it():
    sheet = "content,kind\nI row,Preference.\nI ski,ｐｒｅｆｅｒｅｎｃｅ\nWhy?,Open question"
    assert [entry.value.kind for entry in read(sheet)] == [
        "preference",
        "preference",
        "open_question",
    ]


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("name,age\nAda,36", "a.csv", 'No column is named "content"'),
        ("content,content\na,b", "a.csv", "two columns"),
        ('content,tags\nI row,a\n"I ski,b\nI run,c', "a.csv", "Line 3: a cell's quotation marks"),
        ('[{"content": "I row"},\n]', "a.json", "Line 2, column 1"),
        (
            '[{"title": "A chat", "mapping": {}}]',
            "conversations.json",
            'has a "content" or "memory" field',
        ),
        ("[" * 100_000, "a.json", "nested too deeply"),
        (b"PK\x03\x04\x14\x00\x06\x00" + bytes(range(256)) * 4, "a.xlsx", "not a text file"),
        ({"format": "memoryhub", "version": 2, "memories": []}, "a.json", "up to version 1"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(content, name, cause):
    with pytest.raises(RefusedError, match=cause):
        read(content, name)


def test_day_and_month_are_never_guessed():
    sheet = "content,date\nI row,01/02/2024\n"
    with pytest.raises(
        RefusedError, match="Line 2: 01/02/2024 could have the day or the month first"
    ):
        read(sheet)
    assert understood(sheet, date_order="day-first")[0][2] == "2024-02-01"
    assert understood(sheet, date_order="month-first")[0][2] == "2024-01-02"
    assert understood(f"{sheet}I ski,31/01/2024")[0][2] == "2024-02-01"
    assert understood(f"{sheet}I ski,01/31/2024")[0][2] == "2024-01-02"


@pytest.mark.parametrize(
    "written",
    [
        1710072000,
        1710072000.0,
        "1710072000000",
        1710072000000000000,
        "2024-03-10",
        "20240310",
        "2024/3/10",
        "2024年3月10日",
        "2024-03-10T14:00:00+02:00",
        "March 10, 2024 12:00 PM",
        "Sun Mar 10 2024 13:00:00 GMT+0100 (Central European Time)",
        "45361.5",
        "45361.50",
    ],
)
def test_a_date_is_understood_however_it_is_written(written):
    assert read([{"content": "I row", "date": written}])[0].value.at == datetime(
        2024, 3, 10, 12, tzinfo=UTC
    )


@pytest.mark.parametrize(
    "written", ["10 March", "1.71E+09", "2024-03-10 12:00 CST", "2024-13-45", "7", 1e300, True]
)
def test_a_date_that_would_be_a_guess_leaves_its_row_out(written):
    assert "date can't be read" in problems([{"content": "I row", "date": written}])["Item 1"]


def test_todays_date_is_not_in_the_future():
    assert (
        read([{"content": "I row", "date": str(timezone.localdate())}])[0].value.at
        <= timezone.now()
    )


@pytest.mark.parametrize("noise", ["{}", "{}\0", "\x1b[32m{}\x1b[0m"])
def test_open_webui_memories_lose_the_adaptive_memory_wrapper(noise):
    wrapped = noise.format(
        "[Tags: home, city] I live in Köln [Memory Bank: Work] [Confidence: 0.95]"
    )
    rows = [
        {
            "id": "a",
            "user_id": "u",
            "content": wrapped,
            "created_at": 1710072000,
            "updated_at": 1720000000,
        }
    ]
    assert understood(rows) == [("I live in Köln", ["home", "city", "work"], "2024-03-10")]


def test_mem0_json_lines_and_a_bare_list_are_read():
    row = {
        "memory": "Plays the oboe",
        "metadata": None,
        "created_at": "2024-03-10T01:30:36.275141-07:00",
    }
    expected = [("Plays the oboe", [], "2024-03-10")]
    assert understood({"results": [row]}) == expected
    assert understood(f"{json.dumps(row)}\n{json.dumps(row)}\n") == expected * 2
    assert contents('```json\n["I row", "I ski"]\n```') == ["I row", "I ski"]


def test_several_peoples_memories_do_not_become_one_persons():
    rows = [{"memory": "I row", "user_id": "ann"}, {"memory": "I ski", "user_id": "bo"}]
    with pytest.raises(RefusedError, match=r"2 people.*'ann', 'bo'"):
        read(rows)
    with pytest.raises(RefusedError, match="2 people"):
        read([chat("I row", user_id="ann"), chat("I ski", user_id="bo")])
    assert contents(rows, user_id="bo") == ["I ski"]


def test_a_pasted_answer_yields_its_memories_and_names_the_rest():
    pasted = (
        "Here is everything that I remember.\n\n```\n## Personal\n[2024-03-10] - Lives in Köln\n"
        "[unknown] - Has a dog\n- [March 2, 2024] Prefers tea,\n  never coffee\n"
        "1. Rows\n2) Skis\n• Plays the oboe\n"
        "---\n[Project 2024] is due in May\n-5 degrees is too cold\n```\nThat is all!"
    )
    assert understood(pasted) == [
        ("Lives in Köln", [], "2024-03-10"),
        ("Has a dog", [], None),
        ("Prefers tea, never coffee", [], "2024-03-02"),
        *(
            (text, [], None)
            for text in ("Rows", "Skis", "Plays the oboe", "[Project 2024] is due in May")
        ),
        ("-5 degrees is too cold", [], None),
    ]
    assert list(problems(pasted)) == ["Line 1", "Line 4", "Line 16"]


def test_a_lone_number_is_no_list_marker():
    assert contents("3. März ist mein Geburtstag\nIch rudere") == [
        "3. März ist mein Geburtstag",
        "Ich rudere",
    ]


def test_a_chat_is_read_along_its_current_branch():
    item = chat("I row", "Nice", "I ski")
    messages = item["chat"]["history"]["messages"]
    messages["abandoned"] = {"parentId": "m1", "role": "user", "content": "I skate"}
    messages["m0"]["parentId"] = "m2"  # A loop must not hang the reader.
    for shape in (item, item["chat"]):
        [entry] = read([shape])
        assert [message.content for message in entry.value.messages] == ["I row", "Nice", "I ski"]


def test_too_many_rows_or_values_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "IMPORT_ROWS", 3)
    monkeypatch.setattr(limits, "IMPORT_VALUES", 10)
    for content in (
        "a\nb\nc\nd",
        "content,tags" + "," * 10,
        ["a", "b", "c", "d"],
        [{"content": "a", "tags": [[]] * 10}],
    ):
        with pytest.raises(TooLargeError):
            read(content)


words = st.text('abcdé团😀 ,;|\t"\n[]{}#', min_size=1, max_size=30).map(str.strip).filter(bool)
keys = st.sampled_from(
    [
        *records.FIELDS,
        "results",
        "chat",
        "history",
        "messages",
        "currentId",
        "parentId",
        "role",
        "models",
        "revisions",
    ]
)
values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(st.characters(), max_size=12)
    | st.just("user")
    | keys,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=5),
    max_leaves=20,
)


@settings(max_examples=150)
@given(
    st.lists(words, min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-16"]),
)
def test_any_text_survives_a_spreadsheet(texts, delimiter, encoding):
    csv.writer(sheet := io.StringIO(), delimiter=delimiter).writerows(
        [["kind", "content"], *(["fact", t] for t in texts)]
    )
    assert contents(sheet.getvalue().encode(encoding), "a.csv") == texts


@settings(max_examples=300)
@given(
    st.binary(max_size=60)
    | st.text('content,date;"\n\r[]-/.0123`', max_size=60).map("content,date\n".__add__)
    | values.map(json.dumps)
    | values.map(lambda value: [{"chat": {"history": value, "messages": value}}])
    | values.map(lambda value: {"format": "memoryhub", "version": 1, "memories": [value]}),
    st.sampled_from(["a.txt", "a.csv", "a.json"]),
)
def test_any_file_is_read_or_refused_and_what_is_read_can_be_stored(content, name):
    try:
        entries = read(content, name)
    except RefusedError:
        return
    for entry in entries:
        assert bool(entry.value) != bool(entry.problem)
        assert "\\u0000" not in (entry.value.model_dump_json() if entry.value else "").replace(
            "\\\\", ""
        )
