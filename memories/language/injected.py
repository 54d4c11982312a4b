"""Takes out of a message the blocks that a program put there. A mentioned tag stays."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import regex

TAG = "memoryhub"  # Of the block that recall gives a model.
# These wrap a model's reasoning and tool calls, but people write them too.
EVERYDAY_TAGS = ("details", "think", "thinking")
OPEN_WEBUI_TAGS = ("memory_context", "attached_files")
AGENT_TAGS = (
    *("system-reminder", "system_reminder", "task-notification", "user-prompt-submit-hook"),
    *("command-name", "command-message", "command-args", "user_shell_command"),
    *("local-command-caveat", "local-command-stdout", "local-command-stderr"),
    *("bash-input", "bash-stdout", "bash-stderr", "tool_result", "tool_response"),
    *("ide_opened_file", "ide_selection", "ide_diagnostics", "additional_data", "user_info"),
    *("environment_context", "environment_details", "user_instructions", "turn_aborted"),
    "relevant-memories",
)
# Open WebUI's passages of a document. HTML's tag of this name is never closed.
PASSAGE_TAG = "source"
MARK = regex.compile(
    r"^(?P<fence>```)|</(?P<closes>\L<tags>)>|<(?P<opens>\L<tags>)(?:>|\s[\w-]++=[^<>]*+(?:>|\Z))",
    regex.MULTILINE,
    tags=[TAG, *EVERYDAY_TAGS, *OPEN_WEBUI_TAGS, *AGENT_TAGS, PASSAGE_TAG],
)
# It goes even from a code fence: what it holds was recalled, and must not pass for said again.
OWN_BLOCK = regex.compile(rf"<{TAG}>[ \r]*+\n(?:(?!</?{TAG}>).)*+</{TAG}>", regex.DOTALL)
# Open WebUI's default prompt for answering from documents goes before the person's words.
DOCUMENT_PROMPT = "### Task:\nRespond to the user query using the provided context"
DOCUMENT_PROMPT_END = "</context>"
NEARBY_CHARS = 200

Mark = regex.Match[str]


def removed(text: str) -> str:
    text = _without_document_prompt(OWN_BLOCK.sub("", text))
    kept = []
    position = 0
    for start, end in _blocks(text):
        kept.append(text[position:start])
        position = end
    return "".join([*kept, text[position:]])


def _without_document_prompt(text: str) -> str:
    before, _, prompt = text.partition(DOCUMENT_PROMPT)
    _, end, after = prompt.rpartition(DOCUMENT_PROMPT_END)
    if not end:
        return text
    return before + after


def _blocks(text: str) -> Iterator[tuple[int, int]]:
    marks = list(MARK.finditer(text))
    closings = _closings(marks)
    position = 0
    for mark in marks:
        if mark.start() < position or mark["closes"]:
            continue
        closing = closings.get(mark.start())
        if mark["fence"]:
            position = (closing or mark).end()
        elif closing and not _is_a_mentioned_pair(mark, closing):
            position = closing.end()
            yield mark.start(), position
        elif not closing and _is_cut_off(mark):
            yield mark.start(), len(text)
            return


def _closings(marks: Sequence[Mark]) -> dict[int, Mark]:
    """The mark that closes each tag or code fence, by where that starts."""
    closings = {}
    unclosed: dict[str, list[int]] = defaultdict(list)
    for mark in marks:
        name = mark["closes"] or mark["fence"]
        if unclosed[name]:
            closings[unclosed[name].pop()] = mark
        if not mark["closes"]:
            unclosed[mark["opens"] or mark["fence"]].append(mark.start())
    return closings


def _is_a_mentioned_pair(opening: Mark, closing: Mark) -> bool:
    if _is_code(opening):
        return True
    if _is_everyday(opening) and _is_mid_sentence(opening):
        follower = _after(closing)[:1]
        return not (follower.isascii() and follower.isalpha())
    # As in "<think> and </think>".
    stand_as_words = _sentence_goes_on(opening) and _line_before(closing).endswith((" ", "`", "."))
    return stand_as_words and (_is_everyday(opening) or _is_mid_sentence(opening))


def _is_cut_off(opening: Mark) -> bool:
    if opening["opens"] == PASSAGE_TAG or _is_code(opening) or _sentence_goes_on(opening):
        return False
    if not _is_mid_sentence(opening):
        return True
    follower = _after(opening)[:1]
    has_content = follower.isascii() and follower not in ("", " ")
    return has_content and not _is_everyday(opening)


def _is_everyday(opening: Mark) -> bool:
    # Open WebUI gives its own a type.
    return opening["opens"] in EVERYDAY_TAGS and "type=" not in opening[0]


def _is_code(mark: Mark) -> bool:
    return _line_before(mark).count("`") % 2 == 1


def _is_mid_sentence(mark: Mark) -> bool:
    before = _line_before(mark).strip()
    return bool(before) and before[-1] not in ".!?。！？>"


def _sentence_goes_on(mark: Mark) -> bool:
    after = _after(mark)
    if after.startswith(" "):
        return after[1:].islower()
    return after.startswith(tuple(",.;:!?)/…\"'”’"))


def _line_before(mark: Mark) -> str:
    start = max(mark.start() - NEARBY_CHARS, 0)
    return mark.string[start : mark.start()].rpartition("\n")[2]


def _after(mark: Mark) -> str:
    return mark.string[mark.end() : mark.end() + 2]
