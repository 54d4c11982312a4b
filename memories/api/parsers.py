import json
import re
from typing import IO, Any

from rest_framework.exceptions import ParseError
from rest_framework.parsers import BaseParser
from rest_framework.utils.json import strict_constant

from memories import limits
from memories.errors import TooLargeError
from memories.language.messages import storable

# The closing quote is optional, so that an unclosed string is read once, not once for each quote
# in it.
STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)


class StrictJSONParser(BaseParser):
    """JSON within the stated limits, with only text that Postgres can hold."""

    media_type = "application/json"

    def parse(
        self, stream: IO[bytes], media_type: str | None = None, parser_context: Any = None
    ) -> Any:
        # `body`, unlike the stream, enforces DATA_UPLOAD_MAX_MEMORY_SIZE.
        body = parser_context["request"]._request.body
        try:
            text = body.decode("utf-8-sig")
            _refuse_too_many_values(text)
            value = json.loads(text, parse_constant=strict_constant)
            return _cleaned(value, limits.JSON_DEPTH)
        except RecursionError:
            problem = f"The JSON is nested more than {limits.JSON_DEPTH} levels deep."
            raise ParseError(problem) from None
        except ValueError as error:
            raise ParseError(f"The body is not valid JSON: {error}") from None


def _refuse_too_many_values(text: str) -> None:
    """Before parsing, which makes of each value an object some 30 times its size."""
    structure = STRING.sub("", text, count=2 * limits.JSON_VALUES)
    if sum(map(structure.count, ",[{")) > limits.JSON_VALUES:
        raise TooLargeError(f"A request holds up to {limits.JSON_VALUES:,} values.")


def _cleaned(value: Any, depth: int) -> Any:
    if depth < 0:
        raise RecursionError
    if isinstance(value, dict):
        return {storable(key): _cleaned(inner, depth - 1) for key, inner in value.items()}
    if isinstance(value, list):
        return [_cleaned(inner, depth - 1) for inner in value]
    if isinstance(value, str):
        return storable(value)
    return value
