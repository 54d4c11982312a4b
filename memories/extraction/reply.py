"""Finds the proposals in an LLM's reply, among think blocks, prose and fences, even if cut off."""

import json
from contextlib import suppress
from datetime import date
from typing import Annotated, Any, Literal

import regex
from pydantic import BaseModel, BeforeValidator, ValidationError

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
GAP = regex.compile(r"[\s,]*")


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


def parse(reply: str) -> tuple[list[Proposal], bool]:
    """The proposals that are whole, and whether that was all of them."""
    text = THINKING.sub("", reply[:MAX_CHARS])
    if fence := FENCE.search(text):
        text = text[fence.end() :]
    opening = NAMED_LIST.search(text) or BARE_LIST.search(text)
    if not opening:
        raise ExtractionError("The LLM did not answer in the format asked for.")
    proposals: list[Proposal] = []
    sound = True
    position = _skip_gap(text, opening.end())
    while text.startswith("{", position) and len(proposals) < MAX_PROPOSALS:
        try:
            item, position = json.JSONDecoder(strict=False).raw_decode(text, position)
        except (ValueError, RecursionError):
            return proposals, False
        if proposal := _validated(item):
            proposals.append(proposal)
        else:
            sound = False
        position = _skip_gap(text, position)
    # A lone object has no bracket to close.
    is_lone_object = not opening[0]
    is_closed = is_lone_object or text.startswith("]", position)
    return proposals, sound and is_closed


def _skip_gap(text: str, position: int) -> int:
    if gap := GAP.match(text, position):
        return gap.end()
    return position


def _validated(item: dict[str, Any]) -> Proposal | None:
    with suppress(ValidationError):
        proposal = Proposal.model_validate(item)
        if proposal.content or proposal.quote:
            return proposal
    return None
