"""Reads pasted text, such as ChatGPT's or Claude's list of what they remember: one memory a line."""

import regex

from memories.imports import records
from memories.imports.entry import Entry, Hints

FENCE = regex.compile(r"(?:```|~~~)[\w-]*")
BULLET = regex.compile(r"^(?:[-*+–—]\s+|[•·●◦▪‣\uf0b7]\s*)(?:\[[ xX]\]\s+)?")
NUMBER = regex.compile(r"^\(?\d{1,6}[.)]\s+")
HEADING = regex.compile(r"#{1,6}\s.*|\*\*[^*]{1,60}(?<![.!?])\*\*:?|.{1,100}[:：]")
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
DATE = (
    r"\d{1,4}[./-]\d\d?[./-]\d{1,4}(?:[T, ][\d:.,+Z APM-]{1,30})?|\d{4}-\d\d|\d{4}(?=\]\s*[-–—])"
    rf"|(?:\d\d?\w{{0,2}}[. -]+)?{MONTH}[ -](?:\d\d?\w{{0,2}},? )?\d{{4}}|(?:date )?unknown(?: date)?|no date|n/a"
)
DATED = regex.compile(
    rf"(?:\[ ?(?P<at>{DATE}) ?\]\s*(?:[-–—:.]\s+)?|(?P<at>\d{{4}}-\d\d-\d\d)(?:\s+[-–—]|:)\s+)(?P<content>.*)",
    regex.IGNORECASE,
)


def read(text: str, hints: Hints) -> list[Entry]:
    lines = _unwrapped(text)
    fences = {number for number, line in lines.items() if FENCE.fullmatch(line)}
    numbered = [line for line in lines.values() if NUMBER.match(line)]
    # A lone "3. März" is no list.
    is_list = len(numbered) > 1 or any(line.startswith(("1.", "1)")) for line in numbered)
    left_out, found, in_block = {}, {}, False
    for number, line in lines.items():
        in_block ^= number in fences
        if number in fences or not regex.search(r"[^\s*_=#—–-]", line):
            continue
        if len(fences) > 1 and not in_block:
            left_out[number] = "It stands outside the code block."
        elif HEADING.fullmatch(line):
            left_out[number] = "It looks like a heading."
        else:
            line = BULLET.sub("", NUMBER.sub("", line) if is_list else line)
            found[number] = dated.groupdict() if (dated := DATED.fullmatch(line)) else {"content": line}
    return records.read_lines(found, left_out, hints)


def _unwrapped(text: str) -> dict[int, str]:
    """By line number. A line that is indented under a list item, and is no item itself, continues it."""
    lines: dict[int, list[str]] = {}
    item, item_indent = 0, 0
    for number, raw in enumerate(regex.split(r"[\n\v\f\u2028\u2029]", text), 1):
        line, indent = raw.strip(), len(raw) - len(raw.lstrip())
        if BULLET.match(line) or NUMBER.match(line):
            lines[number], item, item_indent = [line], number, indent
        elif item and line and indent > item_indent and not FENCE.fullmatch(line):
            lines[item].append(line)
        else:
            lines[number], item = [line], 0
    return {number: " ".join(pieces) for number, pieces in lines.items()}
