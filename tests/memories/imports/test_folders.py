"""Documents that come together: several files, a zip or a folder."""

import io
import struct
import zipfile

import pytest
from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from memories import limits
from memories.models import Import
from tests.support import importing
from tests.support.documents import FIRST, SECOND, bring, counts, listed, send
from tests.support.importing import zipped

FILES = {
    "README.md": "Start with the welcome pack.",
    "policies/README.md": "These rules bind everyone.",
    "policies/leave.md": FIRST,
}
GOOD = zipped(FILES)


def under(top, files=FILES):
    return zipped({f"{top}/{path}": text for path, text in files.items()})


@pytest.fixture
def folder(tmp_path):
    for path, text in FILES.items():
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text(text)
    return tmp_path


def command(path, *options, user="moderator"):
    out = io.StringIO()
    call_command("importdocuments", str(path), "--user", user, *options, stdout=out)
    return out.getvalue()


def test_a_file_is_one_document_by_whichever_way_it_comes(moderator, folder):
    bring(moderator, FIRST)
    assert counts(bring(moderator, under("repo-main"), "a.zip")) == {"new": 2, "unchanged": 3}
    for packed in (GOOD, under("repo-v2")):
        assert counts(bring(moderator, packed, "a.zip")) == {"unchanged": 5}
    assert "0 new, 0 changed, 0 gone, 5 unchanged" in command(folder)
    assert "0 new, 0 changed, 0 gone, 4 unchanged" in command(folder / "policies")
    assert counts(bring(moderator, SECOND))["changed"] == 1
    assert listed(moderator).keys() == FILES.keys()


def test_files_that_only_share_a_name_are_different_documents(moderator):
    for top in ("legal", "sales", "sales"):
        bring(moderator, under(top, {"README.md": f"# About\nThis is {top}."}), "a.zip")
    bring(
        moderator, zipped({"a/notes.md": "Oil the lathe.", "b/notes.md": "Feed the cat."}), "a.zip"
    )
    bring(moderator, "Lock the door.", "notes.md")
    paths = {"README.md", "sales/README.md", "a/notes.md", "b/notes.md", "notes.md"}
    assert listed(moderator).keys() == paths


def test_a_documents_page_leads_to_updating_that_very_one(moderator):
    bring(moderator, GOOD, "a.zip")
    page = moderator.browser.get(f"/documents/{listed(moderator)['policies/README.md']['id']}")
    link = BeautifulSoup(page.text, "html.parser").find("a", string="Update")["href"]
    chosen = moderator.browser.get(link).context["form"].initial
    file = SimpleUploadedFile("README.md", b"These rules bind staff.")
    sent = moderator.browser.post("/import", chosen | {"file": file})
    importing.read_files()
    preview = moderator.browser.get(sent.url)
    [document] = preview.context["report"].documents
    assert (document.path, document.counts) == ("policies/README.md", {"changed": 1})


def test_several_files_are_one_import(moderator):
    def upload(*names, layer="public"):
        files = [SimpleUploadedFile(name, f"This is {name}.".encode()) for name in names]
        return moderator.api.post("/api/v1/imports", {"file": files, "layer": layer}, "multipart")

    assert "Two files are named a.md" in upload("a.md", "a.md").json()["error"]["message"]
    assert "one file at a time" in upload("a.md", "b.md", layer="personal").text
    assert "in a zip" in upload(*(f"{number}.md" for number in range(101))).text
    report = upload("a.md", "b.MARKDOWN", "c.txt").json()
    importing.work()
    assert report["skipped"] == [{"path": "c.txt", "reason": "It is not Markdown."}]
    assert listed(moderator).keys() == {"a.md", "b.MARKDOWN"}


def test_what_is_skipped_is_named(moderator):
    files = {
        "book\\cafe\u0301.md": "Coffee is free.".encode("utf-16"),
        "book/empty.md": "",
        "book/logo.png": b"\x89PNG",
        "book/.github/a.md": "Hidden.",
        "book/.github/b.md": "Hidden.",
        "__MACOSX/book/._cafe.md": b"\0\5\x16",
        "../outside.md": "Outside.",
    }
    report = bring(moderator, zipped(files), "book.zip")
    assert list(listed(moderator)) == ["caf\u00e9.md"]
    skipped = {file["path"] for file in report["skipped"]}
    assert skipped == {"empty.md", "logo.png", ".github", "__MACOSX", ".."}


def patched(packed, offset, shape, value):
    """With a field of the last entry of its directory changed."""
    data = bytearray(packed)
    struct.pack_into(shape, data, data.rindex(b"PK\x01\x02") + offset, value)
    return bytes(data)


BAD_ZIPS = {
    "cut off": lambda: GOOD[: len(GOOD) // 2],
    "encrypted": lambda: patched(GOOD, 8, "<H", 1),
    "damaged": lambda: patched(GOOD, 16, "<I", 1),
    "or damaged": lambda: patched(zipped({"a.md": "a" * 5 * limits.MIB}), 24, "<I", 10),
    "unpacks to more than 500 MiB": lambda: patched(GOOD, 24, "<I", limits.ZIP_BYTES),
    "big.md is too large": lambda: zipped(FILES | {"big.md": "a" * 3 * limits.MIB}),
    "20 MiB of Markdown": lambda: zipped({f"{n}.md": "a" * limits.MIB for n in range(21)}),
    "up to 2,000": lambda: zipped({f"{n}.md": "a" for n in range(2001)}),
    "up to 20,000 files": lambda: zipped({f"{n}.png": "" for n in range(20_001)}, 0),
    "unusual method": lambda: zipped(FILES, zipfile.ZIP_BZIP2),
    "not a zip": lambda: b"<html>Sign in</html>",
    "no Markdown": lambda: zipped({}),
    "z.md: This is not a text file": lambda: zipped(FILES | {"z.md": bytes(range(256)) * 9}),
}


@pytest.mark.parametrize("cause", BAD_ZIPS)
def test_a_bad_zip_is_refused_whole_with_its_cause(moderator, cause):
    upload = {"file": SimpleUploadedFile("a.zip", BAD_ZIPS[cause]()), "layer": "public"}
    reply = moderator.api.post("/api/v1/imports", upload, "multipart")
    assert reply.status_code in (400, 413)
    assert cause in reply.json()["error"]["message"]
    assert not Import.objects.exists()


def test_only_the_folders_missing_documents_are_removed_and_only_if_asked(moderator):
    bring(moderator, "Mind the step.", "by-hand.md")
    bring(moderator, GOOD, "a.zip", folder="/book/")
    fewer = zipped({path: text for path, text in FILES.items() if "leave" not in path})
    bring(moderator, fewer, "a.zip", folder="book")
    everything = listed(moderator).keys()
    assert len(everything) == 4
    report = bring(moderator, fewer, "a.zip", folder="book", remove_missing=True)
    assert everything - listed(moderator).keys() == {"book/policies/leave.md"}
    importing.undo(moderator, report)
    assert listed(moderator).keys() == everything


def test_a_wrong_folder_never_empties_the_handbook(moderator, folder, tmp_path_factory):
    command(folder)
    wrong = tmp_path_factory.mktemp("wrong")
    with pytest.raises(CommandError, match="No such file"):
        command(wrong / "mistyped", "--remove-missing", "--force")
    with pytest.raises(CommandError, match="no Markdown"):
        command(wrong, "--remove-missing", "--force")
    (wrong / "README.md").write_text("\n")
    with pytest.raises(CommandError, match="no text"):
        command(wrong, "--remove-missing", "--force")
    (wrong / "README.md").write_text(FILES["README.md"])
    with pytest.raises(CommandError, match="remove 2 of 3 documents"):
        command(wrong, "--remove-missing")
    assert listed(moderator).keys() == FILES.keys()
    command(wrong, "--remove-missing", "--force")
    assert list(listed(moderator)) == ["README.md"]


def test_the_command_previews_and_says_what_it_kept_and_skipped(moderator, folder):
    (folder / "link.md").symlink_to(folder / "README.md")
    assert "5 new" in command(folder, "--preview")
    assert (listed(moderator), Import.objects.count()) == ({}, 0)
    command(folder)
    [pack] = moderator.caller.public.memories.filter(content__contains="welcome")
    moderator.call("patch", f"memories/{pack.pk}", {"content": "Start anywhere."})
    printed = command(folder)
    assert "README.md, line 1: kept. It was edited by hand." in printed
    assert "link.md: skipped. It is a link." in printed
    assert "1 changed" in command(folder, "--overwrite")


def test_the_command_fills_a_team_for_its_members_alone(member, admin, support, folder):
    with pytest.raises(CommandError, match="no such team"):
        command(folder, "--team", "support", user="admin")
    with pytest.raises(CommandError, match="--team ID"):
        command(folder, "--team", "", user="admin")
    command(folder, "--team", "support", user="member")
    assert (listed(member, support).keys(), listed(member)) == (FILES.keys(), {})


def test_options_for_documents_are_not_ignored_elsewhere(moderator):
    reply = send(moderator, "Tea is a drink.", "a.txt", status=400, remove_missing=True)
    assert "only for Markdown" in reply["error"]["message"]
