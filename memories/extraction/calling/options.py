"""What a request holds besides its messages, and what each option falls back to."""

from dataclasses import dataclass, replace
from typing import Any

Schema = dict[str, Any]

# This fits beside the prompt in a context of 4,096 tokens.
MAX_TOKENS = 1_000
ROOMY_TOKENS = 8_000

# Each option's values, best first. None leaves it out.
CHOICES: dict[str, tuple[Any, ...]] = {
    "format": ("schema", "basic schema", "any JSON", None),
    # Ollama ignores the newer name without a word, while OpenAI refuses the older one outright.
    "cap_name": ("max_tokens", "max_completion_tokens", None),
    "temperature": (0, None),
}
BASIC_KEYWORDS = ("type", "properties", "items", "required", "enum", "additionalProperties")


@dataclass(frozen=True)
class Options:
    format: str | None = "schema"
    cap_name: str | None = "max_tokens"
    temperature: int | None = 0
    cap: int = MAX_TOKENS

    @property
    def is_roomy(self) -> bool:
        return self.cap > MAX_TOKENS

    def but(self, **changes: Any) -> "Options":
        return replace(self, **changes)

    def fields(self, schema: Schema | None) -> dict[str, Any]:
        """As they go into a request."""
        fields: dict[str, Any] = {}
        if self.temperature is not None:
            fields["temperature"] = self.temperature
        if self.cap_name:
            fields[self.cap_name] = self.cap
        if schema and self.format:
            fields["response_format"] = _response_format(self.format, schema)
        return fields

    def fallbacks(self, option: str, schema: Schema | None) -> list[Any]:
        """The option's later values, but for those that would change nothing in the request."""
        choices = CHOICES[option]
        later = choices[choices.index(getattr(self, option)) + 1 :]
        sent = self.fields(schema)
        return [value for value in later if self.but(**{option: value}).fields(schema) != sent]


def _response_format(format: str, schema: Schema) -> dict[str, Any]:
    if format == "any JSON":
        return {"type": "json_object"}
    if format == "basic schema":
        schema = _basic(schema)
    return {
        "type": "json_schema",
        "json_schema": {"name": "memories", "strict": True, "schema": schema},
    }


def _basic(schema: Schema) -> Schema:
    """Claude refuses limits such as maxItems, and Gemini can refuse a list of types."""
    basic = {keyword: value for keyword, value in schema.items() if keyword in BASIC_KEYWORDS}
    if isinstance(basic.get("type"), list):
        basic["type"] = basic["type"][0]
    if "items" in basic:
        basic["items"] = _basic(basic["items"])
    if "properties" in basic:
        basic["properties"] = {name: _basic(part) for name, part in basic["properties"].items()}
    return basic
