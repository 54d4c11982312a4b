import random
import re
import textwrap

import pytest

from memories import limits
from memories.errors import RefusedError
from memories.imports.markdown import sectioning, tags


def read(text, name="notes.md"):
    return sectioning.passages(text, name).passages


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
    reading = sectioning.passages(text, name)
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
    assert max(map(len, found)) < 2100  # A part, under the one that leads it in.


NEVER = "Never do any of the following."
FILLER = "This page was written for people who are new here and want some background. " * 5
BULLETS = "\n".join(f"- {item}" for item in ITEMS)
ROWS = "".join(f"<tr><td>{item}</td><td>5</td></tr>" for item in ITEMS)
LONG = {
    "list": BULLETS,
    "table": "|A|B|\n|-|-|\n" + "\n".join(f"|{item}|5|" for item in ITEMS),
    "wrapped table": f"<div><table>{ROWS}</table></div>",
    "code": "```\n" + "\n".join(ITEMS) + "\n```",
    "quoted list": textwrap.indent(BULLETS, "> "),
}


def about_items(text):
    found = [content for content in contents(text) if "thing number" in content]
    assert len(found) > 3
    return found


@pytest.mark.parametrize("kind", LONG)
@pytest.mark.parametrize(
    "opening",
    [
        f"{NEVER} Ask IT if you are unsure.",
        f"{NEVER}\n\nAsk IT if you are unsure.",
        "> **Never do**",
        "> [!WARNING]\n> Never do these.",
        "**Never do this!**",
        "Never do these:\n\n![a sign](sign.png)",
        "Never do these:\n\n<figure><img src=a.png><figcaption>A sign</figcaption></figure>",
        "Never do these:\n\n<!-- sorted -->\n\n---",
        '<div class="warning">Never do these</div>',
        "Never do these:\n\n* One\n\n![a sign](sign.png)",
        "Never do these:\n\n**At work**\n\n* One\n\n**At home**",
        "## Rules\n\nNever do these:\n\n### At work",
        f"{NEVER} {FILLER * 2}",
        f"{FILLER}{NEVER} {FILLER}",
        f"{FILLER * 2}{NEVER}",
        f"Whatever {'else and ' * 50}Never do these:",
        f"## Allowed\n\nTea\n\n## Never do {'this or that ' * 20}",
    ],
    ids=lambda opening: opening[:30],
)
def test_something_long_keeps_its_never(opening, kind):
    for content in about_items(f"{opening}\n\n{LONG[kind]}"):
        assert "Never do" in content
        assert len(content) < 1100


@pytest.mark.parametrize(
    "text",
    [
        f"- {NEVER} Ask IT.\n{textwrap.indent(BULLETS, '  ')}",
        f"- {FILLER}{NEVER} {FILLER}\n{textwrap.indent(BULLETS, '  ')}",
        f"- {NEVER}\n\n{textwrap.indent(LONG['table'], '  ')}",
        f"{NEVER}\n"
        + "".join(f"{'  ' * depth}- {FILLER}\n" for depth in range(5))
        + textwrap.indent(BULLETS, "  " * 5),
        f"{NEVER}\n\n1. One\n\nA remark.\n\n" + BULLETS.replace("- ", "2. "),
        f"> ## Never do\n> ### At night\n{LONG['quoted list']}",
        "<ul><li>Never do</li><ul>" + BULLETS.replace("- ", "<li>") + "</ul></ul>",
        f"<details><summary>Never do</summary>\n\n### At night\n\n{BULLETS}\n\n</details>",
        f"<table><caption>Never do</caption>{ROWS}</table>",
        f"<table><tr><th>A<th>B<tr><td colspan=2>Never do{ROWS}</table>",
        LONG["table"].replace("|-|-|", "|-|-|\n|**Never do**||"),
        f"|A|B|\n|-|-|\n|Never do|{', '.join(ITEMS)}|",
        "Never do these:<br>" + "<br>".join(ITEMS),
        f"Never do {', '.join(ITEMS)}.",
    ],
    ids=lambda text: text[:30],
)
def test_a_never_further_out_is_kept_too(text):
    assert all("Never do" in content for content in about_items(text))


@pytest.mark.parametrize(
    "text",
    [
        f"{NEVER}\n\n- Shout\n\nThese are fine.\n\n{BULLETS}",
        f"{NEVER}\n\n## Fine\n\n{BULLETS}",
        f"Never do these:\n\n**At work**\n\n- Shout\n\nThese are fine:\n\n**Home**\n\n{BULLETS}",
        f"<table><tr><td colspan=2>Never<tr><td>Shout<td>1<tr><td colspan=2>Fine{ROWS}</table>",
    ],
    ids=lambda text: text[:40],
)
def test_a_never_ends_with_what_it_leads_in(text):
    for content in about_items(text)[1:]:
        assert "Never" not in content
        assert "Shout" not in content


@pytest.mark.parametrize("name", sorted(tags.KNOWN - {"br"} | {"script", "style", "textarea"}))
def test_a_placeholder_named_like_a_tag_is_text(name):
    for line in [f"Run SELECT on <{name}> at any time.", f"<{name}> is yours to choose."]:
        assert contents(f"## Allowed\n{line}\n## Never do\n- Drop it") == [
            f"Allowed:\n{line}",
            "Never do:\n- Drop it",
        ]


@pytest.mark.parametrize(
    "line",
    [
        "Use <details>, <summary> and <section>.",
        "<details>, <summary> and <section> are fine.",
        "SELECT <col> FROM <table> in /srv/<section>/<table name>.csv",
        "End it with </table>.",
        "<!-- is how a comment starts",
        "<?php starts a script",
    ],
)
def test_placeholders_stay_beside_real_html(line):
    real = "<details><summary>More</summary><table><tr><td>A</table></details><!-- x -->"
    assert contents(f"## Allowed\n\n{line}\n\n## Never do\n\n{real}") == [
        f"Allowed:\n{line}",
        "Never do:\nMore\nA",
    ]


@pytest.mark.parametrize("heading", ["## Never do", "Never do\n---"])
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize(
    "opening",
    ["<div>", "<table><tr><td>", '<pre class="a">', "<ul><li>", "<details><summary>", "<pre>"],
)
def test_no_html_swallows_a_heading(opening, gap, heading):
    last = read(f"## Allowed\n\n{opening}{gap}{heading}\n- Drop it")[-1]
    assert (last.section, last.content) == ("Notes › Never do", "Never do:\n- Drop it")


@pytest.mark.parametrize("first", ["<td>Role<td>Limit", "<td><th>Role | Limit"])
def test_a_table_s_first_row_is_its_header(first):
    found = about_items(f"<table><tr>{first}{ROWS}</table>")
    assert all(content.count("Role | Limit") == 1 for content in found)


@pytest.mark.parametrize(
    ("text", "content"),
    [
        ("A\n\n<!--\n\n## Old\n\nB\n-->\n\nC", "A\nC"),
        ("<div>\n<pre>\n# a\n\nb\n</pre>\n</div>", "```\n# a\n\nb\n```"),
        ("<div>\n```\n# a\n```\n</div>", "```\n# a\n```"),
        ("<del>\n\nOld\n\n- Older\n\n</del>\n\nNew", "~~Old~~\n- ~~Older~~\nNew"),
        ("<pre><del>rm</del> ls</pre>", "```\n~~rm~~ ls\n```"),
        ("- [ ] Open\n- [x] Done", "- [ ] Open\n- [x] Done"),
        ("1. A\n2.\n3. C", "1. A\n3. C"),
        ("<ol><li value=4>A<li>B</ol>", "4. A\n5. B"),
        ("All[^1] go[^b]\n\n[^1]: Staff\n[^b]: Not *yet*", "All (Staff) go (Not yet)"),
        ("A[^1]\n\n`[^1]: B`", "A[^1]\n`[^1]: B`"),
        ("`[^1]`\n\n[^1]: Unused", "`[^1]`\n[^1]: Unused"),
    ],
)
def test_marks_keep_their_meaning(text, content):
    assert contents(text) == [content]


def test_a_footnote_is_in_the_passage_that_refers_to_it():
    text = "## Leave\nAll get 25 days.[^1]\n## Pay\nMonthly\n\n[^1]: Not contractors."
    assert contents(text) == ["Leave:\nAll get 25 days. (Not contractors.)", "Pay:\nMonthly"]


@pytest.mark.parametrize("shape", ["~~{}~~", "<del>{}</del>"])
def test_each_part_of_what_is_struck_out_is_marked(shape):
    for content in about_items(shape.format(". ".join(ITEMS))):
        assert re.fullmatch("~~[^~]+~~", content)


def test_a_numbered_list_that_is_cut_keeps_its_numbers():
    found = about_items(BULLETS.replace("- ", "1. "))
    assert "\n".join(found).splitlines() == [f"{n}. {item}" for n, item in enumerate(ITEMS, 1)]
