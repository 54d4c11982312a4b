"""An OpenAI-compatible server on loopback that says what a test tells it to."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler

from tests.support.loopback import LoopbackServer


def facts(*proposals):
    """A well-formed extraction reply."""
    return json.dumps({"memories": list(proposals)})


def fact(content, quote, **fields):
    return {
        "quote": quote,
        "action": "add",
        "layer": "personal",
        "kind": "fact",
        "content": content,
    } | fields


@dataclass
class Raw:
    """A reply that is sent as it stands, such as an error."""

    status: int = 200
    body: str = "{}"
    headers: dict = field(default_factory=dict)


@dataclass
class Trickle:
    """The bytes of a response, from its status line on, sent as they come."""

    chunks: Iterator[bytes]


def completion(finish_reason="stop", **message):
    choice = {"message": {"role": "assistant"} | message, "finish_reason": finish_reason}
    return Raw(body=json.dumps({"choices": [choice]}))


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        return json.dumps(self.body, ensure_ascii=False)

    @property
    def turn(self):
        """What an extraction request says about the turn, or None for any other request."""
        content = self.body["messages"][-1]["content"]
        return (
            json.loads(content)
            if isinstance(content, str) and content.startswith('{"said_on"')
            else None
        )


class ScriptedLLM(LoopbackServer):
    """Gives the `script`'s replies in order, then `default`.

    A reply is the assistant's text, a whole message as a dict, a `Raw`, a `Trickle`, or a
    function from the `Request` to one.
    """

    def __init__(self, models=("scripted",)):
        self.models = models
        super().__init__(_Handler)
        self.server.llm = self
        self.url = f"http://127.0.0.1:{self.port}/v1"
        self.reset()

    def reset(self):
        self.script, self.default, self.requests = [], facts(), []

    def say(self, *replies):
        self.script += replies

    def reply_to(self, request):
        self.requests.append(request)
        reply = self.script.pop(0) if self.script else self.default
        reply = reply(request) if callable(reply) else reply
        if isinstance(reply, Raw | Trickle):
            return reply
        message = {"role": "assistant"} | (reply if isinstance(reply, dict) else {"content": reply})
        head = {"id": "scripted", "created": 0, "model": request.body.get("model")}
        finish = "tool_calls" if "tool_calls" in message else "stop"
        if not request.body.get("stream"):
            choice = {"index": 0, "message": message, "finish_reason": finish}
            return Raw(body=json.dumps(head | {"object": "chat.completion", "choices": [choice]}))
        choices = [
            {"index": 0, "delta": message},
            {"index": 0, "delta": {}, "finish_reason": finish},
        ]
        events = [
            json.dumps(head | {"object": "chat.completion.chunk", "choices": [choice]})
            for choice in choices
        ]
        body = "".join(f"data: {event}\n\n" for event in [*events, "[DONE]"])
        return Raw(body=body, headers={"Content-Type": "text/event-stream"})


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        models = [{"id": name, "object": "model"} for name in self.server.llm.models]
        self._send(Raw(body=json.dumps({"object": "list", "data": models})))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.llm.reply_to(Request(self.path, headers, body))
        with suppress(ConnectionError):  # The client may have given up.
            if isinstance(reply, Trickle):
                self.wfile.writelines(reply.chunks)
            else:
                self._send(reply)

    def _send(self, reply):
        body = reply.body.encode()
        self.send_response(reply.status)
        for name, value in (
            {"Content-Type": "application/json", "Content-Length": len(body)} | reply.headers
        ).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass
