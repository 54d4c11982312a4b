"""How a passage's section is written, and the line of headings that starts its content."""

from os.path import commonprefix

from memories import limits

SEPARATOR = " › "
LONG_HEADINGS_CHARS = 25  # A shorter label, such as "Blood type:", is part of the statement.


def name(headings: list[str]) -> str:
    """The title and the headings in one line. The longest are shortened until it fits."""
    room = limits.TITLE_CHARS
    shown = [heading.rstrip(":：") for heading in headings]
    while len(SEPARATOR.join(shown)) > limits.SECTION_CHARS:
        room -= 5
        shown = [shortened(heading, room) for heading in shown]
    return SEPARATOR.join(shown)


def shortened(heading: str, room: int) -> str:
    if len(heading) <= room:
        return heading
    return f"{heading[: room - 1]}…"


def headed(headings: list[str], body: str) -> str:
    line = SEPARATOR.join(heading.rstrip(":：") for heading in headings)
    if not line or not body:
        return line or body
    if line.endswith(("?", "？", ".", "!")):
        return f"{line}\n{body}"
    return f"{line}:\n{body}"


def without_shared_headings(first: str, second: str) -> tuple[str, str]:
    """Long headings in front make two imported notes look alike, whatever they say."""
    shared = commonprefix([first, second])  # noqa: RUF071
    end = max(shared.rfind(mark) + len(mark) for mark in (": ", SEPARATOR))
    if end < LONG_HEADINGS_CHARS:
        return first, second
    return first[end:], second[end:]


def body(content: str, section: str) -> str:
    """The content without its line of headings, if the section says all that the line does."""
    first, _, rest = content.partition("\n")
    if rest and f"{SEPARATOR}{section}".endswith(SEPARATOR + first.removesuffix(":")):
        return rest
    return content


def whole(content: str, section: str) -> str:
    """What a passage is found by."""
    return f"{section}:\n{body(content, section)}"
