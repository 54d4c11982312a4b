"""An admin's session with Open WebUI's REST API."""

from functools import partial
from typing import Any, Self

import httpx2

from memories.errors import RefusedError
from memories.outside.lines import Line, NoAnswerError

LINE = Line(seats=2, usual_seconds=1)  # For the check that the admin's overview asks for.


class OpenWebUIError(RefusedError):
    def __init__(self, message: str, answer: int | None = None) -> None:
        """`answer` is the status that Open WebUI replied with, if it did."""
        super().__init__(message)
        self.answer = answer


def clean_url(text: str) -> str:
    """As people type or paste it: with or without the scheme and the last slash."""
    text = text.strip()
    address = text
    if "://" not in address:
        address = f"http://{address}"
    try:
        url = httpx2.URL(address)
    except httpx2.InvalidURL as error:
        raise OpenWebUIError(f"{text!r} is not an address: {error}") from None
    if url.scheme not in ("http", "https") or not url.host or url.userinfo:
        raise OpenWebUIError("An address looks like http://localhost:3000, and holds no password.")
    return str(url.copy_with(query=None, fragment=None)).rstrip("/")


class Session:
    def __init__(self, url: str, token: str = "", seconds: float = 120) -> None:
        self.url = url
        self.token = token
        self.seconds = seconds

    @classmethod
    def open(cls, url: str) -> Self:
        session = cls(clean_url(url))
        session.version()
        return session

    def version(self) -> str:
        try:
            return str(self.call("GET", "/api/version")["version"])
        except (OpenWebUIError, LookupError, TypeError) as error:
            if isinstance(error, OpenWebUIError) and error.answer is None:
                raise
            message = f"{self.url} is not an Open WebUI. Give the address of its home page."
            raise OpenWebUIError(message) from None

    def sign_in(self, email: str, password: str) -> None:
        reply = self.call("POST", "/api/v1/auths/signin", {"email": email, "password": password})
        if not reply.get("token"):
            raise OpenWebUIError(
                "This account needs a second step to sign in. Use a token instead."
            )
        self.use_token(reply["token"])

    def use_token(self, token: str) -> None:
        self.token = token.strip().strip("\"'").removeprefix("Bearer ")
        if not (self.token.isascii() and self.token.isprintable() and self.token):
            raise OpenWebUIError(
                "That is not a token. Copy it from Settings > Account > API keys in Open WebUI."
            )
        try:
            role = self.call("GET", "/api/v1/auths/")["role"]
        except OpenWebUIError as error:
            if error.answer == 401:
                raise OpenWebUIError(
                    "Open WebUI does not accept that token. It may have expired."
                ) from None
            raise
        if role != "admin":
            raise OpenWebUIError("That account is not an admin of Open WebUI.")

    def call(self, method: str, route: str, body: Any = None) -> Any:
        reply = self._send(method, self.url + route, body)
        status = reply.status_code
        if reply.has_redirect_location:
            target = reply.headers["Location"]
            raise OpenWebUIError(f"{self.url} redirects to {target}. Give its final address.")
        try:
            answer = reply.json()
        except ValueError:
            raise OpenWebUIError(f"{reply.url} answered {status}, not JSON.", status) from None
        if not reply.is_success:
            raise OpenWebUIError(f"Open WebUI refused {route}: {_detail(answer)}", status)
        return answer

    def _send(self, method: str, url: str, body: Any) -> httpx2.Response:
        headers = {}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        send = partial(httpx2.request, method, url, json=body, headers=headers)
        try:
            return LINE.call(partial(send, timeout=self.seconds), self.seconds)
        except NoAnswerError:
            raise OpenWebUIError(f"Open WebUI at {self.url} does not answer in time.") from None
        except httpx2.TransportError as error:
            raise OpenWebUIError(f"Can't reach Open WebUI at {self.url}: {error}") from None


def _detail(answer: Any) -> Any:
    if isinstance(answer, dict):
        return answer.get("detail", answer)
    return answer
