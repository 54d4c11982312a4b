"""A person's Markdown, and pasted text with its structure."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories import limits
from memories.errors import RefusedError, TooLargeError
from memories.imports import files, lines
from memories.imports.entry import Hints
from memories.imports.notes import noting
from memories.models import Link
from tests.memories.imports.test_files import contents, problems, read, understood
from tests.support.importing import bring, send

NAMES = pytest.mark.parametrize("name", ["MEMORY.md", "Pasted text"])
MEMORY = """---
name: memory
description: What I know: kept by the agent
---
# MEMORY.md - Long-Term Memory

## About the user

- **Name:** Ines
- **Timezone:**
- Keeps bees on the roof of the block where
  her brother lives
- Pets
  - a greyhound called Pixel
  - two tortoises

Ines is training for the Porto marathon and would
like to finish it in under four hours.

## Never do

- Email my boss
- Book flights before 9:00

## Instructions

- Always answer in metric

## People

| Name | Role | Town |
|---|---|---|
| Rui | dentist | Braga |
| Marta | landlady | |
"""


@NAMES
def test_each_item_row_and_paragraph_is_a_memory(name):
    assert contents(MEMORY, name) == [
        "Name: Ines",
        "Keeps bees on the roof of the block where her brother lives",
        "Pets: a greyhound called Pixel",
        "Pets: two tortoises",
        "Ines is training for the Porto marathon and would like to finish it in under four hours.",
        "Never do: Email my boss",
        "Never do: Book flights before 9:00",
        "Always answer in metric",
        "People: Name: Rui; Role: dentist; Town: Braga",
        "People: Name: Marta; Role: landlady",
    ]
    assert problems(MEMORY, name) == {"Line 10": "It is a label with nothing after it."}


@pytest.mark.parametrize(
    ("words", "name"), [("Ex-habits", "MEMORY.md"), ("絶対にしないこと", "a.txt"), ("🚫", "a.txt")]
)
@pytest.mark.parametrize(
    "shape",
    [
        "## {}\n- {}\n- {}",
        "## {}\n{}\n{}",
        "## {}\n### Notes\n1. {}\n2. {}",
        "{}\n================\n\n{}\n\n{}",
        "**{}**\n{}\n{}",
        "- I row\n**{}:**\n- {}\n- {}",
        "*{}*\n- {}\n- {}",
        "{}:\n{}\n{}",
        "{}:\n\n{}\n{}",
        "{}:\n  {}\n  {}",
        "- I row\n{}:\n• {}\n• {}",
        "{}\n- {}\n- {}",
        "{}.\n\n- {}\n- {}",
        "- {}\n  - {}\n  - {}",
        "> {}:\n> - {}\n> - {}",
        "| {} |\n|---|\n| {} |\n| {} |",
        "```\n## {}\n[2024-03-10] - {}\n[unknown] - {}\n```",
    ],
)
def test_an_item_keeps_what_it_stands_under(shape, words, name):
    found = contents(shape.format(words, "Email my boss", "Call my ex"), name)
    ruled = [text for text in found if "Email" in text or "Call" in text]
    assert len(ruled) == 2
    assert all(text.startswith(words) for text in ruled)


def test_a_label_after_a_bold_lines_list_is_not_under_that_line():
    text = "## Diet\n**Never:**\n- Nuts\n\n**Favourite:** figs"
    assert contents(text) == ["Diet › Never: Nuts", "Diet: Favourite: figs"]


def test_only_a_fragment_needs_its_category():
    assert contents("Hobbies:\n- I keep bees\n- Chess") == ["I keep bees", "Hobbies: Chess"]


def test_a_lead_in_ends_where_its_lines_do():
    assert contents("Avoid:\nNuts\nShellfish\n\nI row\n\n- I ski\n\n---\n\n- I run") == [
        "Avoid: Nuts",
        "Avoid: Shellfish",
        "I row: I ski",
        "I run",
    ]


@pytest.mark.parametrize("heading", ["Monday", "I have", "Preferences", "Things I know", "Daily"])
def test_everyday_words_in_a_heading_are_kept(heading):
    assert contents(f"## {heading}\n- Yoga") == [f"{heading}: Yoga"]


@pytest.mark.parametrize("name", ["notes.md", "notes.txt"])
@pytest.mark.parametrize(
    "text",
    [
        "I row\nI ski\nMy rent is 900",
        "likes tea\nlives in oslo",
        "- I row\n- I ski,\n  badly\n\n* I run",
        "1. [2024-05-01]. Rows.\n\n2. [2024-06-01]. Skis.",
        "Sure! Here's what I remember about you so far:\n\n• Rows\n• Skis",
        "Prefers short answers with examples in Python rather than long prose\nLives in Oslo",
    ],
)
def test_a_plain_list_is_one_memory_a_line(text, name):
    by_line = [entry.value for entry in lines.read(text, Hints()) if entry.value]
    found = [entry.value for entry in read(text, name) if entry.value]
    assert [(one.content, one.at) for one in found] == [(one.content, one.at) for one in by_line]


@NAMES
def test_the_text_around_code_is_kept(name):
    text = "I deploy by hand.\n\nTo deploy, run:\n```\nmake ship\n  --now\n```\nNever on Fridays."
    assert contents(text, name) == [
        "I deploy by hand.",
        "To deploy, run:\n```\nmake ship\n  --now\n```",
        "Never on Fridays.",
    ]


@NAMES
def test_a_section_sign_parts_entries(name):
    text = "I row.\n§\nMy boat is\nred\n§\nOwes §12 fees"
    assert contents(text, name) == ["I row.", "My boat is red", "Owes §12 fees"]


def test_daily_notes_are_dated_by_their_name_or_heading():
    assert understood("- Ran 10 km", "2024-03-10.md") == [("Ran 10 km", [], "2024-03-10")]
    text = (
        "# Monday, March 4, 2024\n- Ran\n## Garden\n- Sowed peas\n# 2024-03-05 Lisbon\n- Flew in\n"
        "# 2999-01-01\n- Lease ends\n# Birthdays\n- 1990-07-01: Rui"
    )
    assert understood(text) == [
        ("Ran", [], "2024-03-04"),
        ("Garden: Sowed peas", [], "2024-03-04"),
        ("2024-03-05 Lisbon: Flew in", [], "2024-03-05"),
        ("2999-01-01: Lease ends", [], None),
        ("Birthdays: 1990-07-01: Rui", [], "1990-07-01"),
    ]


def test_boxes_tell_what_is_still_to_do():
    found = [(one.value.content, one.value.kind) for one in read("- [ ] Vote\n- [x] Pack", "a.md")]
    assert found == [("Vote", "todo"), ("Done: Pack", "")]


def test_a_heading_with_nothing_under_it_may_be_the_memory():
    assert contents("## Never deploy on a Friday\n## Hobbies\n## Food\n- Figs") == [
        "Never deploy on a Friday",
        "Food: Figs",
    ]


def test_the_preview_lists_instructions_and_a_second_import_adds_nothing(owner):
    job = send(owner, MEMORY, "MEMORY.md", preview=True)
    assert [row["waiting"]["content"] for row in job["instructions"]] == ["Always answer in metric"]
    assert bring(owner, MEMORY, "MEMORY.md")["stored"] == 10
    assert owner.contents(kind="instruction") == ["Always answer in metric"]
    assert owner.recalled("what is my dog called?")[0] == "Pets: a greyhound called Pixel"
    assert bring(owner, MEMORY, "MEMORY.md")["stored"] == 0


def test_a_file_makes_no_more_instructions_than_go_with_a_message(monkeypatch):
    monkeypatch.setattr(limits, "INSTRUCTIONS", 1)
    entries = read("- Always answer in metric\n- Never use emojis", "CLAUDE.md")
    assert [entry.value.kind for entry in entries] == ["instruction", ""]


@pytest.mark.parametrize(
    "text", ["I row\nI ski", "content,tags\nI row,a\nI ski,b", "- I row\n- I ski"]
)
def test_terminal_colours_are_dropped(text):
    coloured = "\n".join(f"\x1b[1;32m{line}\x1b[0m\x1b[K" for line in text.split("\n"))
    assert contents(coloured) == ["I row", "I ski"]


@pytest.mark.parametrize(("name", "text"), [("a.txt", "I row\n"), ("a.csv", "content\nI row\n")])
def test_a_file_that_is_read_in_one_piece_has_a_limit(monkeypatch, name, text):
    monkeypatch.setattr(limits, "WHOLE_FILE_BYTES", limits.MIB)
    with pytest.raises(TooLargeError, match="one piece, so it holds up to 1 MiB"):
        read(text * 200_000, name)


def test_a_long_list_with_a_title_is_still_read():
    text = "# Memories\n" + "".join(f"- Fact number {n}\n" for n in range(15_000))
    assert len(files.read("a.md", text.encode(), Hints()).entries) == 15_001


@settings(max_examples=300)
@given(
    st.lists(
        st.sampled_from(
            [
                *("\n", "\n", "\n\n", "- ", "  ", "1. ", "# ", "**", "*", "§", "```", "> ", ":"),
                *("|", "|---|", "---", "<div>", "<li>", "[stated]", "[2024-03-10] ", "[ ] ", "a. "),
                *("Never", "word " * 50, "\xa0", "2024-13-45", "<br>", "![x](y)"),
            ]
        ),
        max_size=25,
    ).map("".join)
)
def test_any_notes_are_read_or_refused(text):
    try:
        entries = noting.entries(noting.read(text), Hints())
    except RefusedError:
        return
    assert all(bool(entry.value) != bool(entry.problem) for entry in entries)


def test_items_under_one_long_heading_raise_no_question(owner):
    text = (
        "# How the allotment is run\n## Watering the beds\n- No hose before six\n"
        "- Rainwater first\n- Two cans to a bed\n\nMy tools are in the shed. It holds:\n"
        "- a spade\n- a hoe\n- a rake"
    )
    assert bring(owner, text, "MEMORY.md")["stored"] == 6
    assert not Link.objects.filter(kind=Link.Kind.CONFLICTS).exists()
