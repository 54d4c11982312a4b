"""A Markdown file's front matter, and the title that it or the file's name gives."""

import tomllib
from pathlib import PurePosixPath
from typing import Any

import regex
import yaml

from memories import limits
from memories.errors import RefusedError

FRONT_MATTER = regex.compile(
    r"(?P<mark>---|\+\+\+)[ \t]*\n(?P<fields>\S.{0,10000}?)\n(?P=mark)[ \t]*(?=\n|\Z)", regex.DOTALL
)


def front_matter(text: str) -> tuple[dict[str, Any], str]:
    """Its fields, and the text with blank lines in its place. What is no set of fields stays."""
    if len(text) > limits.MARKDOWN_CHARS:
        raise RefusedError(
            f"A Markdown document may have {limits.MARKDOWN_CHARS:,} characters. Split this one."
        )
    text = regex.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    found = FRONT_MATTER.match(text)
    if not found:
        return {}, text
    try:
        if found["mark"] == "+++":
            fields = tomllib.loads(found["fields"])
        else:
            fields = yaml.load(found["fields"], yaml.BaseLoader)
    except (tomllib.TOMLDecodeError, yaml.YAMLError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        # The blank line keeps the closing dashes from making a heading of it.
        return {}, f"\n{found['fields']}\n{text[found.end() :]}"
    return fields, "\n" * found[0].count("\n") + text[found.end() :]


def title_in(fields: dict[str, Any]) -> str:
    title = fields.get("title")
    if not isinstance(title, str):
        return ""
    return " ".join(title.split())[: limits.TITLE_CHARS]


def title_from(name: str) -> str:
    stem = PurePosixPath(name.replace("\\", "/")).stem
    if " " not in stem:
        stem = regex.sub(r"_|(?<!\d)-|-(?!\d)", " ", stem)
    title = " ".join(stem.split())[: limits.TITLE_CHARS] or "Document"
    return title[0].upper() + title[1:]
