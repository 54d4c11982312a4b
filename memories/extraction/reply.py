"""Finds the proposals in an LLM's reply, among think blocks, prose and fences, even if cut off."""

import json
import string
from contextlib import suppress
from datetime import date
from typing import Annotated, Any, Literal

import regex
from pydantic import BaseModel, BeforeValidator, ValidationError

from memories import aliases
from memories.extraction.findings import ExtractionError
from memories.language.messages import storable

MAX_PROPOSALS = 20
MAX_CHARS = 100_000

# Some servers drop the opening tag, and a cut-off reply lacks the closing one. One inside a JSON
# string is text.
THINKING = regex.compile(
    r"\A.*?</think(?:ing)?>(?![^\"\n{]*\"\s*[,}\]])|\A\s*<think(?:ing)?>.*", regex.DOTALL
)
FENCE = regex.compile(r"```(?:json)?\s*(?=\[\s*[{\]]|\{\s*\")", regex.IGNORECASE)
NAMED_LIST = regex.compile(r'"memories"\s*:\s*\[')
BARE_LIST = regex.compile(r"\[(?=\s*[{\]])|(?=\{\s*\")")
DECODER = json.JSONDecoder(strict=False)
WRONG_FORMAT = "The LLM did not answer in the format asked for."

__getattr__ = aliases.retired_names(__name__)


def _text(value: Any) -> str:
    if not isinstance(value, str):
        return ""
    return storable(value).strip()


def _listed(value: Any) -> list[str]:
    if isinstance(value, str):
        value = value.split(",")
    elif not isinstance(value, list):
        value = [value]
    return [_text(str(item)) for item in value if item not in (None, "")]


def _date(value: Any) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(str(value)[:10])
    return None


Text = Annotated[str, BeforeValidator(_text)]
Word = BeforeValidator(lambda value: str(value).strip().lower())
Words = Annotated[list[str], BeforeValidator(_listed)]


class Proposal(BaseModel):
    """As the LLM gave it: well-formed, but not yet believed."""

    quote: Text = ""
    action: Annotated[Literal["add", "replace", "merge", "retire"], Word] = "add"
    ids: Words = []
    layer: Annotated[Literal["personal", "public"], Word] = "personal"
    kind: Text = ""
    title: Text = ""
    content: Text = ""
    tags: Words = []
    expires: Annotated[date | None, BeforeValidator(_date)] = None

    def repeats(self, other: "Proposal") -> bool:
        """A model that loops may vary the title or the tags."""
        fields = ("quote", "action", "ids", "layer", "content")
        return all(getattr(self, name) == getattr(other, name) for name in fields)


def parse(reply: str) -> tuple[list[Proposal], bool]:
    """The distinct proposals that are whole, and whether asking again would give no more."""
    text = _answer(reply)
    opening = NAMED_LIST.search(text) or BARE_LIST.search(text)
    if not opening:
        raise ExtractionError(WRONG_FORMAT)
    # A lone object has no bracket to close.
    is_lone_object = not opening[0]
    proposals: list[Proposal] = []
    is_sound = True
    is_looping = False
    position = _skip_gap(text, opening.end())
    while text.startswith("{", position) and len(proposals) < MAX_PROPOSALS:
        try:
            item, position = DECODER.raw_decode(text, position)
        except (ValueError, RecursionError):
            return proposals, is_sound and is_looping
        if proposal := _validated(item):
            is_looping = any(proposal.repeats(earlier) for earlier in proposals)
            if not is_looping:
                proposals.append(proposal)
        elif not _only_names_the_message(item):
            is_sound = False
        position = _skip_gap(text, position)
    is_closed = is_lone_object or text.startswith("]", position)
    is_full = len(proposals) == MAX_PROPOSALS
    return proposals, is_full or (is_sound and (is_closed or is_looping))


def whole_part(reply: str) -> str:
    """A sound reply with what can be saved of a flawed one."""
    proposals, _ = parse(reply)
    if not proposals:
        raise ExtractionError(WRONG_FORMAT)
    memories = [proposal.model_dump(mode="json") for proposal in proposals]
    return json.dumps({"memories": memories})


def _answer(reply: str) -> str:
    text = THINKING.sub("", reply[:MAX_CHARS])
    if fence := FENCE.search(text):
        return text[fence.end() :]
    return text


def _only_names_the_message(item: dict[str, Any]) -> bool:
    """With nothing to list, a model that no schema binds may leave the list out."""
    return item.keys() - {"memories"} == {"message"} and not item.get("memories")


def _skip_gap(text: str, position: int) -> int:
    return len(text) - len(text[position:].lstrip(f"{string.whitespace},"))


def _validated(item: dict[str, Any]) -> Proposal | None:
    with suppress(ValidationError):
        proposal = Proposal.model_validate(item)
        if proposal.content or proposal.quote:
            return proposal
    return None
