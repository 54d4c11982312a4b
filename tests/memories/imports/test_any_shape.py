"""A file of each known shape, damaged at random, gives rows that Postgres takes, or a refusal."""

import gzip
import json
import zipfile
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, given, note, settings
from hypothesis import strategies as st

from memories.errors import RefusedError
from memories.imports import intake
from memories.imports.readers.known import READERS
from tests.memories.imports import test_other_assistants as others
from tests.support import exports, site
from tests.support.importing import chat, zipped
from tests.support.reading import reading

SAID = ("I row", "Since when?", "Since May")
HIDDEN = (others.CUSTOM, others.copy_of_list("User rows."), others.to_bio("User skis."))
CHATGPT = [exports.chatgpt_chat(*SAID), exports.chatgpt_chat(*HIDDEN, "Hello", name="two")]
EXPORT = json.loads((Path(__file__).parent / "files/export-v1.json").read_text())
NOTES = """---
title: Garden
tags: [home, "2024"]
date: 2024-03-10
---
# Garden

I keep bees[^1] by the [pond](pond.md "Pond"), and <b>two</b> goats.

## 2024-03-11

1. Planted:
   - [x] leeks
   - **Beans:** ![a row](beans.png)

| Bed | Crop |
|---|--:|
| North | Kale |

> [!NOTE]
> Water at dusk.

<details><summary>Tools</summary><table><tr><td>Hoe</td></tr></table></details>

```sh
water --all
```

[^1]: Since May.
"""
CARDS = "".join(exports.gemini_card(f"Prompted {text}", "Nice", chat="a1") for text in SAID)
# By a path that the reader of a zip looks for. All but text is written as JSON.
SHAPES = {
    "chatgpt/conversations.json": CHATGPT,
    "chatgpt/chat.html": exports.chatgpt_page(CHATGPT[:1]),
    "chatgpt/memory.json": [{"id": "1", "content": "Rows", "enabled": True, "created_at": 1e9}],
    "chatgpt/list.txt": "1. [2024-05-01]. Keeps bees.\n\n2. [2024-05-02]. Rows.",
    "claude/conversations.json": [exports.claude_chat(*SAID)],
    "claude/memories.json": [others.CLAUDE | {"conversations_memory": "**Work**\n\nA nurse."}],
    "claude/summary.txt": "**Work context**\n\nA nurse.\n\n**Personal context**\n\nRows.",
    "Gemini/MyActivity.json": [exports.gemini_record("Prompted I row", "Nice", chat="a1")],
    "Gemini/MyActivity.html": f'<html><body><div class="mdl-grid">{CARDS}</div></body></html>',
    "webui/chats.json": [chat(*SAID, user_id="u", created_at=exports.START)],
    "graph/memory.json": {"entities": others.ENTITIES, "relations": others.RELATIONS},
    "graph/memory.jsonl": others.as_lines(others.LINES),
    "mem0/all.json": {"results": [{"memory": "Rows", "metadata": {"date": "2024"}}], "next": None},
    "openmemory/memories.json": others.OPENMEMORY["memories.json"],
    "own/export.json": EXPORT,
    "own/list.json": [{"content": "Rows", "tags": ["a"], "date": "2024-03-10", "pinned": True}],
    "own/sheet.csv": 'content,tags,date\nRows,"a, b",2024-03-10\n',
    "own/faq.csv": "question,answer\nWhere is the key?,Under the pot\n",
    "own/MEMORY.md": NOTES,
    "own/list.txt": "Keeps bees\nRows",
}
ODD_TEXTS = [
    *("", " ", "\0", "\ud800", "\ufeff", "\u202e", "²", "İ", "\r", "\x0c", "\u2028", "x" * 300),
    *("0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "2024-13-45", "9" * 5000, "1e999"),
    *("Feb 30, 2024, 25:00:00 PM GMT+99", "//[", "../", "%00", "&#0;", "&#xD800;", "&#99999999;"),
    *("\\ud800", "\\u0000", '"', ",", "{", "[" * 200, "> " * 200, "- " * 200, "<div>" * 300),
    *(
        "\n",
        "\n\n",
        "\n---\n",
        "\n# ",
        "\n```",
        "|",
        "<!--",
        "</",
        "<br>",
        "[^1]",
        "*a",
        "&a",
        ": ",
    ),
]
ODD_VALUES = [None, True, 0, -1, 2**70, 1e18, -1e18, float("inf"), float("nan"), [], {}, [[]], [{}]]
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=10),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner),
    max_leaves=5,
)


def places_in(value):
    """Each (container, key), at any depth."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places_in(value[key])


def with_other_values(shape, random, arbitrary):
    root = [json.loads(json.dumps(shape))]
    for _ in range(random.randint(1, 3)):
        places = list(places_in(root))
        container, key = random.choice(places)
        old = container[key]
        other, its_key = random.choice(places)
        # Another of the file's own values makes cycles, and ids that clash.
        choices = [arbitrary, random.choice(ODD_VALUES), other[its_key], [old], {"text": old}]
        choices += [random.choice(ODD_TEXTS), with_other_text(str(old), random)]
        container[key] = json.loads(json.dumps(random.choice(choices)))
        if isinstance(container, dict) and random.random() < 0.2:
            del container[key]
            if random.random() < 0.5:
                container[random.choice(ODD_TEXTS)] = old
    return json.dumps(root[0])


def with_other_text(text, random):
    for _ in range(random.randint(1, 3)):
        start = random.randint(0, len(text))
        end = start + random.choice([0, 0, 1, 5, 50])
        text = text[:start] + random.choice([*ODD_TEXTS, text[start:end] * 2]) + text[end:]
    return text


def with_other_bytes(data, random):
    """Mostly near the ends, where an archive describes its members."""
    damaged = bytearray(data)
    for _ in range(random.randint(1, 3)):
        place = random.choice(
            [random.randrange(60), -random.randrange(120), random.getrandbits(20)]
        )
        damaged[place % len(damaged)] = random.choice([0, 255, random.randrange(256)])
    return bytes(damaged[: random.choice([None, None, None, random.randrange(len(data))])])


def as_text(shape):
    return shape if isinstance(shape, str) else json.dumps(shape)


def damaged(path, random, arbitrary):
    """The name and the bytes of an upload."""
    shape = SHAPES[path]
    fault = random.choice(["content"] * 4 + ["text", "bytes", "archive"])
    text = as_text(shape)
    if fault == "content" and not isinstance(shape, str):
        text = with_other_values(shape, random, arbitrary)
    elif fault in ("content", "text"):
        text = with_other_text(text, random)
    data = text.encode(random.choice(["utf-8"] * 5 + ["utf-16"]), "surrogatepass")
    if fault == "bytes":
        data = with_other_bytes(data, random)
    if fault != "archive" and random.random() < 0.7:
        return Path(path).name, data
    if path.startswith("openmemory") and random.random() < 0.5:
        name, data = "memories.jsonl.gz", gzip.compress(data, mtime=0)
    else:
        name, data = "export.zip", packed(path, data, random)
    if fault == "archive":
        data = with_other_bytes(data, random)
    return name, data


def packed(path, data, random):
    methods = [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA]
    beside = random.choice(list(SHAPES))
    members = random.choice([{}, {beside: as_text(SHAPES[beside])}]) | {path: data}
    for _ in range(random.choice([1, 1, 1, 2])):
        # Dated, or the bytes would depend on the hour.
        entries = {zipfile.ZipInfo(name): content for name, content in members.items()}
        for entry in entries:
            entry.compress_type = random.choices(methods, weights=[4, 4, 1, 1])[0]
        data = zipped(entries)
        members = {"Conversations__1.zip": data}
    return data


def outcome_of(person, name, data, layer):
    with site.undone():
        try:
            job = intake.receive(person.caller, name, data, layer=layer)
        except RefusedError as error:
            str(error).encode()  # A reply could not hold half a character.
            return "refused"
        person.call("get", f"imports/{job.pk}")
    return "read"


def test_each_reader_has_a_shape(db):
    origins = {reading(shape, path).origin for path, shape in SHAPES.items()}
    assert origins == {reader.origin for reader in READERS}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("layer", "paths", "examples"),
    [
        ("personal", list(SHAPES), 300),
        ("public", ["own/MEMORY.md", "own/faq.csv", "own/export.json"], 80),
    ],
    ids=["memories and chats", "documents"],
)
def test_a_damaged_file_is_read_or_refused(moderator, layer, paths, examples):
    outcomes = Counter()

    @settings(
        max_examples=examples, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
    )
    @given(st.randoms(use_true_random=True), JSON)
    def send(random, arbitrary):
        name, data = damaged(random.choice(paths), random, arbitrary)
        note(f"{name}: {data!r}")
        outcomes[outcome_of(moderator, name, data, layer)] += 1

    send()
    assert min(outcomes["read"], outcomes["refused"]) > examples // 20
