"""Zips as they are downloaded, and files of no known shape."""

import gzip
import io
import json
import random
import stat
import zipfile

import pytest

from memories import limits
from memories.errors import RefusedError, TooLargeError
from memories.imports.readers.known import READERS
from memories.imports.zips import downloads, unzipping
from tests.support.exports import (
    chatgpt_chat,
    chatgpt_files,
    chatgpt_page,
    chatgpt_zip,
    claude_chat,
    claude_files,
    gemini_card,
    gemini_page,
    gemini_record,
)
from tests.support.importing import zipped
from tests.support.reading import reading, texts, turns_in

CHATS = [chatgpt_chat("I row"), chatgpt_chat("I ski", name="two")]
SHARDS = {f"conversations-00{number}.json": json.dumps([one]) for number, one in enumerate(CHATS)}
PROMPTS = ["Prompted I row", "Prompted I ski"]
GEMINI_JSON = json.dumps([gemini_record(title) for title in PROMPTS])
GEMINI_PAGE = gemini_page([gemini_card(title) for title in PROMPTS])
PORTAL = {
    "User Online Activity/Conversations__a-chatgpt-0001.zip": zipped(SHARDS),
    "User Online Activity/Files__a-files-0001.zip": chatgpt_zip([chatgpt_chat("An upload")]),
    "Financial/Charges.csv": "note,date\nA charge,2024-03-10",
    "report.html": "<html></html>",
}
TAKEOUT = {
    "Takeout/archive_browser.html": "<html></html>",
    "Takeout/Mon activité/Recherche/MonActivité.json": json.dumps(
        [gemini_record("Said Hello", product="Recherche")]
    ),
    "Takeout/Mon activité/Applications Gemini/notes-1a.txt": "An attached note",
    "Takeout/Mon activité/Applications Gemini/broken-2b.json": "{",
    "Takeout/Mon activité/Applications Gemini/MonActivité.html": GEMINI_PAGE,
}
DOWNLOADS = {
    "chatgpt": chatgpt_zip(CHATS),
    "shards": zipped(SHARDS | {"chat.html": chatgpt_page(CHATS)}),
    "only the page": zipped({"chat.html": chatgpt_page(CHATS), "user.json": "{}"}),
    "zipped again on a Mac": zipped(
        {f"export/{path}": data for path, data in chatgpt_files(CHATS).items()}
        | {"__MACOSX/export/._conversations.json": b"\0\5\26\7"}
    ),
    "with an attached zip": zipped(SHARDS | {"file-1.zip": chatgpt_zip([chatgpt_chat("No")])}),
    "privacy portal": zipped(PORTAL),
    "privacy portal, stored": zipped(PORTAL, zipfile.ZIP_STORED),
    "claude": zipped(claude_files([claude_chat("I row", "Nice", "I ski")])),
    "takeout": zipped(TAKEOUT),
    "takeout in both forms": zipped(TAKEOUT | {"Takeout/a/Gemini/MyActivity.json": GEMINI_JSON}),
}


def read(data, name="export.zip"):
    return reading(data, name).entries


@pytest.mark.parametrize("download", DOWNLOADS)
@pytest.mark.parametrize("name", ["export.zip", "export.dms"])
def test_an_exports_chats_are_read_once_and_nothing_else_in_it(download, name):
    assert sorted(texts(turns_in(DOWNLOADS[download], name))) == ["I row", "I ski"]
    assert {type(entry.value).__name__ for entry in read(DOWNLOADS[download], name)} == {"Chat"}


def test_memories_and_chats_in_one_zip_are_one_import():
    files = claude_files([claude_chat("I row")], memory="Keeps bees.")
    found = reading(zipped(files), "export.zip")
    assert (found.format, found.origin) == ("chats", "Claude's memories and Claude's chats")
    memory, chat = (entry.value for entry in found.entries)
    assert (memory.content, texts(chat.messages)) == ("Keeps bees.", ["I row"])


def test_a_place_names_its_file_where_there_are_several():
    places = [entry.place for entry in read(zipped(SHARDS))]
    assert places == ["conversations-000: Chat 1", "conversations-001: Chat 1"]


@pytest.mark.parametrize(
    "files",
    [
        {"notes/mine.csv": "content\nI row\nI ski", "notes/.DS_Store": b"\0\1"},
        {"MEMORY.md": "- I row\n- I ski\n"},
        {"a.md": "- I row\n", "b.md": "- I ski\n"},
        {"memory.csv": "content\nI row\nI ski", "README.txt": "Hello", "run.py": "pass"},
    ],
)
def test_a_zip_of_memories_is_read(files):
    assert [entry.value.content for entry in read(zipped(files))] == ["I row", "I ski"]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("<!DOCTYPE html>\n<p>I row</p>", "page.txt"),
        ("<!DOCTYPE html>\n<p>I row</p>", "MEMORY.md"),
        ("I row<br>I ski", "page.html"),
        ('<div class="a">\nI row\n</div>', "pasted"),
        ('<?xml version="1.0"?>\n<note/>', "notes"),
        (gemini_page([gemini_card("Searched for oars", product="Search")]), "MyActivity.html"),
        ("%PDF-1.4\n1 0 obj\n<< /Type /Catalog >>\nendobj", "scan"),
        (r"{\rtf1\ansi I row}", "notes.txt"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4, "photo.png"),
        (gzip.compress(bytes(range(256)) * 40, mtime=0), "takeout.tgz"),
        ('{"name": "app", "version": 2}', "package.json"),
        (zipped({"word/document.xml": "<w/>"}), "letter.docx"),
        (zipped({"app/README.md": "Run it", "app/run.py": "pass"}), "app.zip"),
        (zipped({"a.zip": zipped({"b.zip": chatgpt_zip(CHATS)})}), "deep.zip"),
        (zipped({}), "empty.zip"),
    ],
    ids=lambda value: ascii(value)[:20].partition("PK")[0],
)
def test_a_file_of_no_known_shape_is_refused_with_those_that_are_known(content, name):
    with pytest.raises(RefusedError) as refusal:
        read(content, name)
    assert [reader.origin for reader in READERS if reader.origin not in str(refusal.value)] == []


@pytest.mark.parametrize("text", ["<3 my cat", "<name> stands for my name", "I write <b>HTML</b>"])
def test_an_angle_bracket_does_not_make_markup_of_a_memory(text):
    assert [entry.value.content for entry in read(text, "pasted.txt")] == [text]


@pytest.mark.parametrize(
    "name", ["user.json", "message_feedback.json", "users.json", "projects.json"]
)
def test_an_exports_other_file_says_which_to_send(name):
    with pytest.raises(RefusedError, match=r"Send the whole zip, or its conversations\.json"):
        read((chatgpt_files([]) | claude_files([]))[name], name)


@pytest.mark.parametrize("cut", [20, -20])
def test_a_broken_file_in_a_zip_is_named(cut):
    files = claude_files([claude_chat("I row"), claude_chat("I ski")], memory="Rows.")
    files["conversations.json"] = files["conversations.json"][:cut]
    with pytest.raises(RefusedError, match=r"^conversations\.json: Line 1, column"):
        read(zipped(files))


def test_a_damaged_or_encrypted_zip_is_refused():
    stored = zipped(SHARDS, zipfile.ZIP_STORED)
    for damaged in (stored[:-30], stored.replace(b"I ski", b"I sky")):
        for data in (damaged, zipped({"inner.zip": damaged})):
            with pytest.raises(RefusedError, match="cut off or damaged"):
                read(data)
    flags = stored.index(unzipping.DIRECTORY_ENTRY) + 8
    with pytest.raises(RefusedError, match="encrypted"):
        read(stored[:flags] + b"\1" + stored[flags + 1 :])
    with pytest.raises(RefusedError, match="unusual method"):
        read(zipped(SHARDS, zipfile.ZIP_BZIP2))


def test_a_zip_with_any_one_byte_changed_is_read_or_refused():
    inner = zipfile.ZipInfo("inner.zip")  # With a fixed date, so that the bytes never vary.
    inner.compress_type = zipfile.ZIP_DEFLATED
    data = zipped({inner: zipped({zipfile.ZipInfo("a.csv"): "content\nI row"})})
    outcomes = set()
    for position in range(len(data)):
        changed = bytearray(data)
        changed[position] ^= 0xFF
        try:
            outcomes.add(read(bytes(changed))[0].value.content)
        except RefusedError:
            outcomes.add("refused")
    assert outcomes == {"I row", "refused"}


def test_a_link_is_not_read():
    link = zipfile.ZipInfo("MEMORY.md")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    with pytest.raises(RefusedError, match="no export of a known shape"):
        read(zipped({link: "../elsewhere.md"}))


def test_an_export_may_hold_more_than_a_handbook_but_has_limits_too(monkeypatch):
    monkeypatch.setattr(limits, "ZIP_FILES", 2)
    monkeypatch.setattr(limits, "ZIP_BYTES", 10_000)
    monkeypatch.setattr(limits, "EXPORT_ZIP_FILES", 5)
    pictures = {f"{number}.png": bytes(100_000) for number in range(3)}
    assert len(read(zipped(SHARDS | pictures))) == 2
    with pytest.raises(TooLargeError, match="up to 5 files"):
        read(zipped(SHARDS | pictures | {"more.png": b""}))
    with pytest.raises(TooLargeError, match="up to 5 files"):
        read(zipped(pictures | {"inner.zip": zipped(SHARDS)}))
    swollen = zipped({"conversations.json": " " * 1_000_000})
    for data in (swollen, zipped({"inner.zip": swollen})):
        with pytest.raises(TooLargeError, match="unpacks to more than"):
            read(data)


def test_a_zip_in_a_zip_can_be_read_from_any_place():
    chance = random.Random(1)
    data = b"".join(chance.randbytes(100) * 500 for _ in range(100))
    [member] = unzipping.listed(io.BytesIO(zipped({"inner.zip": data})), 1)
    stream = member.open_seekable()
    for start in [len(data) - 5, *chance.sample(range(len(data)), 30), 0]:
        stream.seek(start)
        assert stream.read(70_000) == data[start : start + 70_000]


def test_only_what_may_be_read_need_be_kept():
    dropped = [path for path in chatgpt_files([]) | PORTAL if not downloads.may_be_read(path)]
    assert dropped == ["file-Ab12-photo.png", "User Online Activity/Files__a-files-0001.zip"]
