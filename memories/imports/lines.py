"""Reads pasted text, such as ChatGPT's or Claude's list of what they remember: a memory a line."""

from collections.abc import Iterable

import regex

from memories.imports import records
from memories.imports.entry import Entry, Hints

FENCE = regex.compile(r"(?:```|~~~)[\w-]*")
BULLET = regex.compile(r"^(?:[-*+–—]\s+|[•·●◦▪‣\uf0b7]\s*)(?:\[[ xX]\]\s+)?")
NUMBER = regex.compile(r"^\(?\d{1,6}[.)]\s+")
HEADING = regex.compile(r"#{1,6}\s.*|\*\*[^*]{1,60}(?<![.!?])\*\*:?|.{1,100}[:：]")
RULE_OR_BLANK = regex.compile(r"[\s*_=#—–-]*")
LINE_BREAK = regex.compile(r"[\n\v\f\u2028\u2029]")
MONTH = (
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
)
DATE = (
    r"\d{1,4}[./-]\d\d?[./-]\d{1,4}(?:[T, ][\d:.,+Z APM-]{1,30})?|\d{4}-\d\d|\d{4}(?=\]\s*[-–—])"
    rf"|(?:\d\d?\w{{0,2}}[. -]+)?{MONTH}[ -](?:\d\d?\w{{0,2}},? )?\d{{4}}"
    r"|(?:date )?unknown(?: date)?|no date|n/a"
)
DATED = regex.compile(
    rf"(?:\[ ?(?P<at>{DATE}) ?\]\s*(?:[-–—:.]\s+)?"
    r"|(?P<at>\d{4}-\d\d-\d\d)(?:\s+[-–—]|:)\s+)"
    r"(?P<content>.*)",
    regex.IGNORECASE,
)
OUTSIDE = "It stands outside the code block."


def read(text: str, hints: Hints) -> list[Entry]:
    lines = _unwrapped(text)
    fences = {number for number, line in lines.items() if FENCE.fullmatch(line)}
    is_numbered = _is_numbered_list(lines.values())
    left_out = {}
    found = {}
    in_block = False
    for number, line in lines.items():
        if number in fences:
            in_block = not in_block
        elif RULE_OR_BLANK.fullmatch(line):
            continue
        elif len(fences) > 1 and not in_block:
            left_out[number] = OUTSIDE
        elif HEADING.fullmatch(line):
            left_out[number] = "It looks like a heading."
        else:
            found[number] = _record(line, is_numbered)
    return records.read_lines(found, left_out, hints)


def _is_numbered_list(lines: Iterable[str]) -> bool:
    numbered = [line for line in lines if NUMBER.match(line)]
    # A lone "3. März" is no list.
    return len(numbered) > 1 or any(line.startswith(("1.", "1)")) for line in numbered)


def _record(line: str, is_numbered: bool) -> dict[str, str]:
    if is_numbered:
        line = NUMBER.sub("", line)
    line = BULLET.sub("", line)
    if dated := DATED.fullmatch(line):
        return dated.groupdict()
    return {"content": line}


def _unwrapped(text: str) -> dict[int, str]:
    """By line number. A line indented under a list item continues it, unless it is an item too."""
    lines: dict[int, list[str]] = {}
    open_item = None
    item_indent = 0
    for number, raw in enumerate(LINE_BREAK.split(text), 1):
        line = raw.strip()
        indent = len(raw) - len(raw.lstrip())
        if BULLET.match(line) or NUMBER.match(line):
            lines[number] = [line]
            open_item = number
            item_indent = indent
        elif open_item and line and indent > item_indent and not FENCE.fullmatch(line):
            lines[open_item].append(line)
        else:
            lines[number] = [line]
            open_item = None
    return {number: " ".join(pieces) for number, pieces in lines.items()}
