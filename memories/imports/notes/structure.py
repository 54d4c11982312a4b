"""Tells text whose lines depend on each other from a plain list, with one memory a line."""

import regex

from memories.imports import lines
from memories.imports.markdown import titles
from memories.imports.notes import headings, noting

FENCED_ANSWER = regex.compile(
    r"^[ \t]*(?P<fence>```|~~~)(?:text|txt|plaintext|markdown|md)?[ \t]*\n(?P<list>.*?)"
    r"^[ \t]*(?P=fence)[ \t]*$",
    regex.MULTILINE | regex.DOTALL,
)
FENCE = regex.compile(r"^[ \t]*(?:```|~~~)", regex.MULTILINE)
HEADING = regex.compile(r"#{1,6}\s.*|\*\*[^*]+(?<![.!?])\*\*:?")
ENTRY_MARK_OR_TABLE = regex.compile(r"§|(?=.*\|)(?=.*--)[|:\s-]+|={3,}")
WORDS = regex.compile(r"[\p{Lu}\p{Lo}][^=;{}<>$\\|]*")


def listed_in(text: str) -> str:
    """The list in an assistant's answer, which has it in code blocks between remarks.

    Its lines keep their numbers. Blank if the text is no such answer.
    """
    blocks = list(FENCED_ANSWER.finditer(text))
    if not blocks or len(FENCE.findall(text)) != 2 * len(blocks):
        return ""
    listed = ""
    end = 0
    for block in blocks:
        listed += "\n" * text.count("\n", end, block.start("list")) + block["list"]
        end = block.end("list")
    inside = _filled(listed)
    around = _filled(FENCED_ANSWER.sub("", text))
    marked = [line for line in around if _is_item(line) or HEADING.fullmatch(line)]
    is_offered = headings.offers(text[: blocks[0].start()]) and len(marked) < len(inside)
    is_said = not marked and sum(map(_is_said, inside)) * 2 > len(inside)
    if is_offered or is_said:
        return listed
    return ""


def has_headings(text: str) -> bool:
    return any(HEADING.fullmatch(line) for line in _filled(text))


def is_needed(text: str) -> bool:
    """Whether reading it line by line would lose some of its meaning, or store its marks."""
    has_marks = FENCE.search(text) or noting.CLAUDES_MARK.search(text)
    if has_marks or titles.FRONT_MATTER.match(text):
        return True
    above = ""
    is_sorted = False  # Under a heading that only a whole sentence can do without.
    for line in filter(str.strip, text.split("\n")):
        if _rules(above, line):
            return True
        if _heads(above.strip(), line.strip()):
            is_sorted = not headings.only_frames(above)
        is_a_memory = not lines.HEADING.fullmatch(line.strip())
        if is_sorted and is_a_memory and not noting.stands_alone(_unmarked(line)):
            return True
        is_wrapped = _is_item(above.strip()) and line[0].isspace() and not _is_item(line.strip())
        if not is_wrapped:
            above = line
    return False


def _rules(above: str, line: str) -> bool:
    is_deeper = len(line) - len(line.lstrip()) > len(above) - len(above.lstrip()) + 1
    above, line = above.strip(), line.strip()
    if ENTRY_MARK_OR_TABLE.fullmatch(line):
        return True
    if _is_item(above):
        return _is_item(line) and is_deeper
    if headings.is_an_assistants(above) and not (_is_item(line) or lines.DATED.match(line)):
        return True
    return _heads(above, line) and not headings.only_sorts(above)


def _heads(above: str, line: str) -> bool:
    if _is_item(above) or lines.RULE_OR_BLANK.fullmatch(above) or lines.DATED.match(above):
        return False
    is_underlined = line.startswith("-" * max(len(above), 4))
    opens_a_list = lines.BULLET.match(line) or line.startswith(("1. ", "1) "))
    return bool(lines.HEADING.fullmatch(above) or is_underlined or opens_a_list)


def _unmarked(line: str) -> str:
    return lines.BULLET.sub("", lines.NUMBER.sub("", line.strip()))


def _filled(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]


def _is_item(line: str) -> bool:
    return bool(lines.BULLET.match(line) or lines.NUMBER.match(line))


def _is_said(line: str) -> bool:
    is_marked = _is_item(line) or lines.DATED.match(line) or line.startswith("**")
    return bool(is_marked or WORDS.fullmatch(line))
