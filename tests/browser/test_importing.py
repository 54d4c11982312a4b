import json

import pytest
from playwright.sync_api import expect

from tests.support import documents
from tests.support.importing import read_files, work

pytestmark = pytest.mark.e2e

SHEET = (
    b"content,date\nI keep <script>alert(1)</script> bees,01/02/2024\n"
    b"I play the oboe,\nI ski,someday\n"
)


def preview_the_file(page):
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_text("waiting to be read")).to_be_visible()
    read_files()


def upload(page):
    page.get_by_label("File").first.set_input_files(
        {"name": "mine.csv", "mimeType": "text/csv", "buffer": SHEET}
    )
    preview_the_file(page)


def test_a_file_is_previewed_imported_exported_and_undone(visit, owner):
    owner.add("I play the oboe")
    page = visit(owner, "/import")
    upload(page)
    expect(page.get_by_role("alert")).to_contain_text(
        "Line 2: 01/02/2024 could have the day or the month first"
    )
    page.get_by_role("link", name="Back to the form").click()
    page.get_by_label("01/02 means").select_option("day-first")
    upload(page)
    expect(
        page.get_by_role("listitem").filter(has_text="<script>alert(1)</script>")
    ).to_contain_text("1 Feb 2024")
    expect(page.get_by_role("row", name="Line 4")).to_contain_text("date")
    assert owner.contents() == ["I play the oboe"]

    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    work()
    expect(
        page.get_by_text("1 memory imported. 1 already known. 1 could not be taken.")
    ).to_be_visible()
    expect(page.get_by_role("row", name="Line 3").get_by_role("link")).to_have_text(
        "I play the oboe"
    )

    page.get_by_role("link", name="Import and export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download JSON").click()
    assert len(json.loads(download.value.path().read_text())["memories"]) == 2

    page.get_by_role("link", name="mine.csv").first.click()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Undo this import").click()
    expect(page.get_by_text("Undone", exact=True)).to_be_visible()
    assert owner.contents() == ["I play the oboe"]


def test_a_moderator_pastes_a_list_into_the_public_layer(visit, moderator, owner):
    expect(visit(owner, "/import").get_by_label("Import into")).to_have_count(0)
    page = visit(moderator, "/import")
    page.get_by_label("Or paste a list").fill("- A sprint lasts two weeks")
    page.get_by_label("Import into").select_option("public")
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_text("reach everyone")).to_be_visible()
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    work()
    assert owner.contents(layer="public") == ["A sprint lasts two weeks"]


def test_documents_are_imported_updated_and_removed(visit, member, support):
    def preview(**texts):
        page.get_by_label("File").first.set_input_files(
            [
                {"name": f"{name}.md", "mimeType": "text/markdown", "buffer": text.encode()}
                for name, text in texts.items()
            ]
        )
        preview_the_file(page)

    def confirm():
        page.get_by_role("button", name="Import").click()
        expect(page.get_by_role("progressbar")).to_be_visible()
        work()
        page.get_by_role("link", name="See the documents").click()

    page = visit(member, f"/documents?layer={support.key}")
    page.get_by_role("link", name="Import Markdown files").click()
    preview(leave=documents.FIRST, tags="Write `<script>alert(1)</script>` in no ticket.")
    expect(page.get_by_text("in 2 documents: 4 new")).to_be_visible()
    confirm()
    holidays = documents.by_heading(member, team=support)["Holidays"]
    member.call("patch", f"memories/{holidays['id']}", {"content": "Ask the office."})

    page.get_by_role("link", name="Import or update").click()
    preview(leave=documents.SECOND)
    expect(page.locator("#by-hand")).to_contain_text("It was edited by hand.")
    expect(page.get_by_role("listitem").filter(has_text="Gone")).to_contain_text("sixteen weeks")
    page.get_by_label("Use the file’s version").check()
    confirm()
    page.get_by_role("link", name="Leave").click()
    headings = page.get_by_role("main").get_by_role("heading", level=2)
    expect(headings).to_have_text(["Jury duty", "Sickness", "Holidays"])
    expect(page.locator(f"#memory-{holidays['id']}")).to_contain_text("28 days")

    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Remove").click()
    expect(page.locator("#toasts")).to_contain_text("Removed “leave.md”")
    assert list(documents.listed(member, support)) == ["tags.md"]
