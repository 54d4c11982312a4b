"""What an endpoint's error is about. Its words are never passed on: they may quote the person."""

import httpx2

from memories.extraction.findings import ExtractionError

MAX_WAIT_SECONDS = 300
INVALID_REQUEST = (400, 422)
TOO_LARGE = 413
HINTS = {
    401: " Check its key.",
    402: " Check its credit.",
    403: " Check its key.",
    404: " Check its URL and the model's name.",
    405: " Check its URL. If that is Open WebUI's, restart it.",
} | dict.fromkeys(INVALID_REQUEST, " Check the model's name and the key.")

FILTERED = ("content filter", "content policy", "content management", "moderation", "flagged")
TOO_LONG = (
    "context length",
    "context size",
    "context window",
    "max model len",
    "max new tokens",
    "maximum model length",
    "maximum number of tokens",
    "maximum prompt length",
    "model token limit",
    "prompt is too long",
    "input is too long",
    "reduce the length of the messages",
)
OVERFLOW = "This turn is too long for the LLM's context, which should hold at least 4,096 tokens."
OUTPUT = ("max tokens", "max new tokens", "completion", "output tokens")
# Groq checks the format only once the model has written its reply.
MISWRITTEN = ("json validate failed",)
OPTION_NAMES = {
    "format": ("response format", "json object", "schema", "grammar", "structured output"),
    "cap_name": ("max tokens", "max completion tokens", "max output tokens"),
    "temperature": ("temperature",),
}


class InvalidRequestError(ExtractionError):
    """Another request might be accepted. `option` is the one to blame, if the endpoint says."""

    def __init__(self, message: str, option: str = "", *, is_lasting: bool = True) -> None:
        super().__init__(message, retry=False)
        self.option = option
        self.is_lasting = is_lasting  # Otherwise it is so only with this message.


def explain(status: int, text: str, headers: httpx2.Headers) -> ExtractionError:
    words = text.lower().replace("_", " ")
    if status in (403, *INVALID_REQUEST) and _mentions(words, FILTERED):
        return ExtractionError("The LLM's content filter refused this message.", retry=False)
    message = f"The LLM answered with status {status}.{HINTS.get(status, '')}"
    if status in INVALID_REQUEST:
        return _explain_invalid(message, words)
    if status == TOO_LARGE:
        # Groq counts the cap against its tokens a minute.
        message = "The LLM's provider allows no request as large as this turn's."
        return InvalidRequestError(message, "cap_name", is_lasting=False)
    if status >= 500 and _mentions(words, TOO_LONG):
        # In llama.cpp, requests that run together share the context, so a later try may fit.
        return ExtractionError(OVERFLOW)
    is_passing = status in (405, 408, 429) or status >= 500
    return ExtractionError(message, retry=is_passing, wait=_seconds_to_wait(headers))


def _explain_invalid(message: str, words: str) -> ExtractionError:
    if _mentions(words, MISWRITTEN):
        return InvalidRequestError(message, "format", is_lasting=False)
    if _mentions(words, TOO_LONG):
        if _mentions(words, OUTPUT):
            # vLLM counts the cap in. With none, it allows whatever room is left.
            return InvalidRequestError(OVERFLOW, "cap_name", is_lasting=False)
        return ExtractionError(OVERFLOW, retry=False)
    named = [option for option, names in OPTION_NAMES.items() if _mentions(words, names)]
    # An error that names several may just be repeating the request.
    if len(named) == 1:
        return InvalidRequestError(message, named[0])
    return InvalidRequestError(message)


def _mentions(words: str, phrases: tuple[str, ...]) -> bool:
    return any(phrase in words for phrase in phrases)


def _seconds_to_wait(headers: httpx2.Headers) -> int:
    asked = headers.get("Retry-After", "")
    if not asked.isdecimal():
        return 0
    return int(min(float(asked), MAX_WAIT_SECONDS))
