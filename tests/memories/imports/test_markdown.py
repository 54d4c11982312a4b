import random
import re

import pytest

from memories import limits
from memories.errors import RefusedError
from memories.imports import markdown


def read(text, name="notes.md"):
    return markdown.passages(text, name).passages


def contents(text):
    return [passage.content for passage in read(text)]


@pytest.mark.parametrize(
    ("text", "name", "title"),
    [
        ("---\ntitle: 'Leave: rules'\n---\n# Other\nx", "a.md", "Leave: rules"),
        ('+++\ntitle = "Leave"\n+++\nx', "a.md", "Leave"),
        ("\ufeff# Leave\r\n\r\n## Days\r\nx", "a.md", "Leave"),
        ("Leave\n=====\nx", "a.md", "Leave"),
        ("# One\nx\n# Two\ny", "docs/sick-leave_2026-01.md", "Sick leave 2026-01"),
        ("---\ntitle: [a, b]\n---\nx", "At-Will Work.md", "At-Will Work"),
    ],
)
def test_the_title(text, name, title):
    reading = markdown.passages(text, name)
    assert reading.title == title
    assert all(passage.section.startswith(title) for passage in reading.passages)


@pytest.mark.parametrize(
    ("text", "content"),
    [
        ("# Never do\n- Email my boss", "Never do:\n- Email my boss"),
        ("Niemals\n-------\nDen Chef anrufen", "Niemals:\nDen Chef anrufen"),
        ("## Not covered\n### Teeth\nBraces", "Not covered › Teeth:\nBraces"),
        ("**Don't:**\n\n* Shout", "Don't:\n- Shout"),
        ("**Never**\n\n**At night**\n\nCall", "Never › At night:\nCall"),
        ("<h2>Deprecated</h2>\n<p>FTP", "Deprecated:\nFTP"),
        ("## Never email my boss", "Never email my boss"),
        ("A line that\nwraps, and  \nbreaks", "A line that wraps, and\nbreaks"),
        ("3. Mix\n4. Bake\n   - [x] hot", "3. Mix\n4. Bake\n  - [x] hot"),
        ("> Be *kind*\n>\n> Always", "> Be kind\n> Always"),
        ("Run:\n\n    # a  b\n      c", "Run:\n```\n# a  b\n  c\n```"),
        ("[Form][f], [top](#top)\n\n[f]: https://x.example", "Form (https://x.example), top"),
        ("<a@x.example> ![the exit](map.png)", "a@x.example the exit"),
        ("Was ~~5~~ <del>6</del>, 10<sup>2</sup>", "Was ~~5~~ ~~6~~, 10^2"),
        (
            "Mail <your name>@x, <b>now</b><!-- no --> &amp; 1 < 2",
            "Mail <your name>@x, now & 1 < 2",
        ),
        ("Use a <script> tag\n\nor `<b>`", "Use a <script> tag\nor `<b>`"),
        ("<style>p {}</style>\n\nOne\n\n§\n\n---\n\nTwo", "One\nTwo"),
        ("| A | B |\n|-|-|\n| | x \\| y |", "A | B\n| x | y"),
        ("<table><tr><td rowspan=2>A<td>1<tr><td>2</table>", "A | 1\nA | 2"),
        ("<ul><li>One<li>Two</ul>", "- One\n- Two"),
        ("---\nNo fields here\n---\nText", "No fields here\nText"),
    ],
)
def test_what_is_written_keeps_its_meaning(text, content):
    assert contents(text) == [content]


def test_a_passage_knows_its_section_and_line():
    text = "---\nowner: x\n---\n# T\n\nOne\n\n## A\n\n**B**\n\nTwo\n\n## C\nThree"
    assert [(passage.section, passage.line) for passage in read(text)] == [
        ("T", 6),
        ("T › A › B", 12),
        ("T › C", 15),
    ]


ITEMS = [f"thing number {number} of a long series" for number in range(60)]


@pytest.mark.parametrize(
    ("opening", "row", "leads"),
    [
        ("Some history. We never refund these.\n", "- {}", ["We never refund these."]),
        ("Abroad:\n\n- Not allowed", "  - {}", ["Abroad:", "- Not allowed"]),
        ("| Item | Limit |\n|-|-|", "| {} | 5 |", ["Item | Limit"]),
        ("<table><tr><th>Item<th>Limit", "<tr><td>{}<td>5", ["Item | Limit"]),
        ("<details><summary>Obsolete</summary>\n", "{}\n", ["Obsolete"]),
        ("> **Contractors only**\n>", "> {}\n>", ["Contractors only"]),
        ("Never run:\n```", "{}", ["Never run:", "```"]),
    ],
)
def test_each_part_of_something_long_has_what_leads_it_in(opening, row, leads):
    found = contents("\n".join([opening, *map(row.format, ITEMS)]))
    assert len(found) > 3
    for content in found:
        assert all(lead in content for lead in leads)
        assert len(content) < 700
    assert re.findall(r"thing number \d+ of a long series", "".join(found)) == ITEMS


class Writer:
    """Random documents in which no word comes twice."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.words = []

    def phrase(self, most=12):
        new = [f"w{len(self.words) + n}x" for n in range(self.random.randint(1, most))]
        self.words += new
        return " ".join(new)

    def sentence(self):
        shape = self.random.choice(["{}.", "{}.", "*{}*!", "`{}`:", "[{}](/a)?", "<b>{}</b>"])
        return shape.format(self.phrase())

    def several(self, write, most, between="\n"):
        return between.join(write() for _ in range(self.random.randint(1, most)))

    def block(self, depth=0):
        def nested(first, others):
            inner = self.several(lambda: self.block(depth + 1), 3, "\n\n")
            return first + inner.replace("\n", f"\n{others}")

        shapes = [
            lambda: self.several(self.sentence, 20),
            lambda: self.several(self.sentence, 3),
            lambda: f"{'#' * self.random.randint(1, 6)} {self.phrase(45)}",
            lambda: f"**{self.phrase()}**",
            lambda: f"```\n{self.several(self.phrase, 40)}\n```",
            lambda: f"<div>{self.phrase()}<p>{self.phrase(400)}</div>",
            lambda: f"|{self.phrase()}|\n|-|\n" + self.several(lambda: f"|{self.phrase()}|", 20),
        ]
        if depth < 3:
            shapes += [lambda: nested("> ", "> "), lambda: nested("1. ", "   ")]
            shapes += [lambda: self.several(lambda: nested("- ", "  "), 4)]
        return self.random.choice(shapes)()


@pytest.mark.parametrize("seed", range(60))
def test_no_word_is_lost_and_the_limits_hold(seed):
    writer = Writer(seed)
    found = read("\n\n".join(writer.block() for _ in range(12)))
    kept = re.findall(r"w\d+x", " ".join(passage.content for passage in found))
    assert set(kept) == set(writer.words)
    for passage in found:
        assert 0 < len(passage.content) <= limits.CONTENT_CHARS
        assert 0 < len(passage.section) <= limits.SECTION_CHARS


@pytest.mark.parametrize("shape", ["{}\n", "- {}"])
def test_an_edit_leaves_the_passages_further_off_alone(shape):
    writer = Writer(1)
    lines = [shape.format(writer.several(writer.phrase, 4, ". ")) for _ in range(80)]
    before = set(contents("\n".join(lines)))
    changed = []
    for place in range(0, 80, 4):
        edited = [*lines[:place], shape.format(writer.phrase(30)), *lines[place:]]
        changed.append(len(before - set(contents("\n".join(edited)))))
    assert len(before) > 15
    assert max(changed) <= 3


@pytest.mark.parametrize("text", ["> " * 5000 + "x", "- " * 5000 + "x", "<div>" * 5000])
def test_deep_nesting_is_refused(text):
    with pytest.raises(RefusedError, match="nested too deeply"):
        read(text)


@pytest.mark.parametrize(
    "text",
    ["![a" * 100_000, "|a" * 300 + "|\n" + "|-" * 300 + "|\n" + "|b\n" * 200],
    ids=["[", "|"],
)
def test_what_would_take_minutes_to_parse_is_refused(text):
    with pytest.raises(RefusedError, match="too many paragraphs, cells or marks"):
        read(text)


def test_too_long_a_document_is_refused():
    with pytest.raises(RefusedError, match="1,000,000 characters"):
        read("x" * (limits.MARKDOWN_CHARS + 1))


@pytest.mark.parametrize("shape", ["{}", "# {}", "```\n{}", "|{}|\n|-|\n|y|", "- {}\n  - y"])
def test_an_endless_word_is_cut(shape):
    found = contents(shape.format("x" * 30_000))
    assert "".join(found).count("x") >= 30_000
    assert max(map(len, found)) < 2000
