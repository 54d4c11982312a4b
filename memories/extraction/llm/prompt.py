"""What the LLM is sent: instructions, example turns, and the turn."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from string import Template
from typing import Any

from memories.language.messages import Message
from policies.models import KINDS, Layer

FOLDER = Path(__file__).parent
INSTRUCTIONS = Template((FOLDER / "prompt.txt").read_text(encoding="utf-8"))
EXAMPLES = json.loads((FOLDER / "prompt_turns.json").read_text(encoding="utf-8"))
EXAMPLE_DAY = date(2025, 3, 4)
# Of the instructions and examples, by Granite's tokenizer, which needs more than most.
FIXED_TOKENS = 1_830

KINDS_OF_MESSAGE = ["personal", "general", "pasted", "fiction", "passing"]


@dataclass(frozen=True)
class Known:
    content: str
    day: date


@dataclass(frozen=True)
class Input:
    day: date
    latest: str
    earlier: Sequence[Message] = ()
    known: Sequence[Known] = ()
    never_remember: Sequence[str] = ()

    def as_data(self) -> dict[str, Any]:
        data: dict[str, Any] = {"said_on": f"{self.day:%A} {self.day}"}
        if self.never_remember:
            data["never_remember"] = list(self.never_remember)
        data["known_memories"] = [
            {"id": str(number), "date": str(known.day), "content": known.content}
            for number, known in enumerate(self.known, 1)
        ]
        data["earlier_messages"] = list(self.earlier)
        data["latest_message"] = self.latest
        return data


def messages(turn: Input, kinds: Sequence[str]) -> list[Message]:
    """All but the last are the same from turn to turn, so that a server can cache them."""
    instructions = INSTRUCTIONS.substitute(
        personal_kinds=", ".join(kinds), public_kinds=", ".join(KINDS[Layer.PUBLIC])
    )
    chat: list[Message] = [{"role": "system", "content": instructions}]
    for example in EXAMPLES:
        chat.append({"role": "user", "content": _compact(_input_of(example).as_data())})
        chat.append({"role": "assistant", "content": _reply_to(example)})
    # As JSON, nothing that a person types can pass for part of the instructions. It has spaces,
    # unlike a reply, or a small model copies `memories":[]` from an empty list of known ones.
    data = json.dumps(turn.as_data(), ensure_ascii=False)
    return [*chat, {"role": "user", "content": data}]


def schema(kinds: Sequence[str]) -> dict[str, Any]:
    """The order matters: a small model that has named the message invents far fewer facts."""
    text = {"type": "string"}
    texts = {"type": "array", "items": text}
    proposal = _record(
        quote=text,
        content=text,
        action=text | {"enum": ["add", "replace", "merge", "retire"]},
        ids=texts,
        kind=text | {"enum": list(dict.fromkeys([*kinds, *KINDS[Layer.PUBLIC]]))},
        layer=text | {"enum": [Layer.PERSONAL.value, Layer.PUBLIC.value]},
        tags=texts,
        expires={"type": ["string", "null"]},
    )
    return _record(
        message=text | {"enum": KINDS_OF_MESSAGE}, memories={"type": "array", "items": proposal}
    )


def _record(**fields: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def _input_of(example: dict[str, Any]) -> Input:
    earlier: list[Message] = []
    if "asked" in example:
        earlier.append({"role": "assistant", "content": example["asked"]})
    long_ago = EXAMPLE_DAY - timedelta(days=90)
    known = [Known(content, long_ago) for content in example.get("known", [])]
    return Input(EXAMPLE_DAY, example["says"], earlier, known)


def _reply_to(example: dict[str, Any]) -> str:
    usual: dict[str, Any] = {
        "quote": "",
        "content": "",
        "action": "add",
        "ids": [],
        "kind": "fact",
        "layer": "personal",
        "tags": [],
        "expires": None,
    }
    proposals = [usual | proposal for proposal in example.get("memories", [])]
    return _compact({"message": example["message"], "memories": proposals})


def _compact(data: dict[str, Any]) -> str:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))
