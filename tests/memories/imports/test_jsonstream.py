import io
import json
import tracemalloc
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories import limits
from memories.errors import RefusedError
from memories.imports import encoding, recognising
from memories.imports.entry import Hints
from memories.imports.jsonstream import items
from memories.language.messages import storable
from tests.support.exports import chatgpt_chat, claude_chat, gemini_card, gemini_page
from tests.support.importing import as_bytes, chat, zipped


def read(content, **options):
    return list(items.read(lambda: io.BytesIO(as_bytes(content)), **options))


texts = st.text(st.sampled_from('a"\\u/ \n\t\x01é😀\ud83d\udc00`N'), max_size=12)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e30, 1e30) | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab"), inner, max_size=3),
    max_leaves=8,
)


def mended(value):
    if isinstance(value, dict):
        return {key: mended(member) for key, member in value.items()}
    if isinstance(value, list):
        return [mended(member) for member in value]
    return storable(value) if isinstance(value, str) else value


@settings(max_examples=300)
@given(st.lists(values, max_size=4), st.integers(1, 20))
def test_it_reads_what_python_does_wherever_the_pieces_are_cut(value, piece):
    with patch.object(encoding, "CHUNK_BYTES", piece):
        assert read(value) == mended(value)


@pytest.mark.parametrize(
    "text",
    [
        '[{"a": "Köln\n\t", "b": NaN}, 2]',
        '```json\n[{"a": "Köln\\n\\t", "b": -Infinity}, 2]\n```',
        '{"a": "Köln\\n\\t", "b": null}\r\n\r\n2\r\n',
        '{"count": 2, "results": [{"a": "Köln\\n\\t", "b": null}, 2], "next": null}',
    ],
)
@pytest.mark.parametrize("saved_as", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_json_reads_the_same_however_it_was_saved(text, saved_as):
    assert read(text.encode(saved_as)) == [{"a": "Köln\n\t", "b": None}, 2]


@pytest.mark.parametrize("saved_as", ["utf-8", "cp1252"])
@pytest.mark.parametrize("text", ["I live in Köln", "I don’t eat olives"])
@pytest.mark.parametrize("before", [4, 5, 6, 7, 8, 9, 18, 19, 20])
def test_the_first_letter_that_tells_the_encoding_may_come_late(saved_as, text, before):
    value = ["a" * (encoding.CHUNK_BYTES - before - 6), text]
    assert read(json.dumps(value, ensure_ascii=False).encode(saved_as))[1] == text


def test_the_fields_around_a_list_are_given_too():
    around = {}
    assert read({"count": 1, "results": [1], "next": "page 2"}, around=around) == [1]
    assert around == {"count": 1, "next": "page 2"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[{"a": "private"},\n  {"a" 1}]', "Line 2, column 8"),
        ("[\n" + '"private",\n' * 30_000 + " private]", "Line 30002, column 2"),
        ('[\n"private", {"a": "b', "Line 2, column 20: .*ends too soon"),
        ("[" + "1" * 1_000_000 + "]", "endless number"),
        ("[1e" + "9" * 30 + ", 2]", "Line 1, column 2: .*endless number"),
        ("[" * 100 + "]" * 100, "nested too deeply"),
    ],
    ids=range(6),
)
def test_a_fault_is_named_with_its_place_and_never_quoted(text, cause):
    with pytest.raises(RefusedError, match=cause) as refusal:
        read(text)
    assert "private" not in str(refusal.value)


def test_of_a_huge_string_the_start_and_the_end_are_read():
    [text, after] = read(["Start" + "é\n" * 500_000 + "End", "next"])
    assert (text[:5], text[-3:], after) == ("Start", "End", "next")
    assert len(text) < limits.IMPORT_STRING_CHARS


def with_a_picture():
    item = chat("I row")
    item["chat"]["history"]["messages"]["m0"]["files"] = [{"url": "QUJD" * 5_000_000}]
    return as_bytes([item])


def one_long_chat():
    item = claude_chat(*["I row"] * 200)
    for message in item["chat_messages"]:
        message["attachments"] = [{"extracted_content": "A page. " * 12_500}]
    return as_bytes([item])


def many_chats_in_a_zip_in_a_zip():
    chats = [chatgpt_chat("I row", "Nice " * 20_000, name=number) for number in range(200)]
    return zipped({"Conversations__1.zip": zipped({"conversations.json": as_bytes(chats)}, 0)})


def a_long_page():
    return as_bytes(gemini_page([gemini_card("Prompted I row", "Nice " * 20_000)] * 200))


@pytest.mark.parametrize(
    "build", [with_a_picture, one_long_chat, many_chats_in_a_zip_in_a_zip, a_long_page]
)
def test_twenty_megabytes_of_chats_are_never_in_memory_at_once(build):
    stream = io.BytesIO(build())
    list(recognising.read("a.json", io.BytesIO(as_bytes([chat("I row")])), Hints()).entries)
    tracemalloc.start()
    try:
        read = [bool(entry.value) for entry in recognising.read("export", stream, Hints()).entries]
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert set(read) == {True}
    assert peak < 10 * limits.MIB
