"""Makes strict JSON of what programs and people write, and cuts strings such as pictures short."""

import re
from collections.abc import Callable

from memories import limits

CONTROL = re.compile(r"[\x00-\x1f]")
HIGH = r"\\u[dD][89abAB][0-9a-fA-F]{2}"
LOW = r"\\u[dD][c-fC-F][0-9a-fA-F]{2}"
LONE_SURROGATE = re.compile(rf"\\u[dD](?:[89abAB]\w\w(?!{LOW})|(?<!{HIGH}\\u[dD])[c-fC-F]\w\w)")
OPEN_ESCAPE = re.compile(rf"(?:{HIGH})?(?:\\(?:u\w{{0,3}})?)?\Z")
OPEN_WORD = re.compile(r"[-`A-Za-z]*\Z")
LONGEST_OPEN = 16
NO_NUMBER = re.compile(r"NaN|-?Infinity")
ENDLESS_NUMBER = re.compile(r"(?<![0-9])[0-9]{1000}")
FENCE = re.compile(r"```\w*")


class Mender:
    """Takes a file's text piece by piece, cut anywhere."""

    def __init__(self) -> None:
        self.in_string = False
        self._held = ""  # The start of an escape or a word, which the next piece completes.
        self._string_chars = 0
        self._string_end = ""

    def mend(self, text: str) -> str:
        # Spelled so, each quotation mark that is left opens or closes a string.
        text = (self._held + text).replace("\\\\", r"\u005c").replace('\\"', r"\u0022")
        parts = text.split('"')
        began_in_string = self.in_string
        quotation_marks = len(parts) - 1
        if quotation_marks % 2:
            self.in_string = not began_in_string
        parts[-1] = self._hold_back(parts[-1])
        strings = slice(int(not began_in_string), None, 2)
        between = slice(int(began_in_string), None, 2)
        parts[strings] = _each(parts[strings], _mend_strings)
        parts[between] = _each(parts[between], _mend_between)
        if began_in_string:
            parts[0] = self._shortened(parts[0], ends=len(parts) > 1)
        return '"'.join(parts)

    def rest(self) -> str:
        return _mend_between(self._held)

    def _hold_back(self, part: str) -> str:
        unfinished = OPEN_WORD
        if self.in_string:
            unfinished = OPEN_ESCAPE
        found = unfinished.search(part[-LONGEST_OPEN:])
        self._held = ""
        if found:
            self._held = found[0]
        return part.removesuffix(self._held)

    def _shortened(self, part: str, *, ends: bool) -> str:
        if ends:
            part = self._string_end + part
            self._string_chars = 0
            self._string_end = ""
            return part
        self._string_chars += len(part)
        if self._string_chars <= limits.IMPORT_STRING_CHARS:
            return part
        self._string_end = part or self._string_end
        return ""


def _each(parts: list[str], mend: Callable[[str], str]) -> list[str]:
    """All in one go, since a call for each would take ten times as long."""
    joined = '"'.join(parts)
    mended = mend(joined)
    if mended == joined:
        return parts
    return mended.split('"')


def _mend_strings(text: str) -> str:
    text = CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
    return LONE_SURROGATE.sub(r"\\ufffd", text)


def _mend_between(text: str) -> str:
    if ENDLESS_NUMBER.search(text):
        raise ValueError
    if "NaN" in text or "Infinity" in text:
        text = NO_NUMBER.sub("null", text)
    return FENCE.sub("", text).replace("\ufeff", "")
