"""The scripted models behind Open WebUI: one server speaks OpenAI's API, and one Ollama's."""

import json
from http.server import BaseHTTPRequestHandler

from tests.support.llm import Raw, Request, ScriptedLLM, fact, facts

ANSWER = "Noted, thank you."


def tool_call(name, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {
        "content": "",
        "tool_calls": [
            {"index": 0, "id": f"call_{name}", "type": "function", "function": function}
        ],
    }


class Provider(ScriptedLLM):
    """The script is for chats alone. In extraction, a message that starts with "I " is a fact."""

    def reset(self):
        super().reset()
        self.answers, self.default = [], self._reply
        self.extract = _statement

    def say(self, *replies):
        self.answers += replies

    def _reply(self, request):
        if request.path.endswith("/embeddings"):
            return Raw(body=json.dumps({"data": [{"index": 0, "embedding": [1.0, 0.0]}]}))
        reply = self.extract if request.turn else self.answers.pop(0) if self.answers else ANSWER
        return reply(request) if callable(reply) else reply

    @property
    def chats(self):
        return [
            request for request in self.requests if "messages" in request.body and not request.turn
        ]

    @property
    def extractions(self):
        return [request for request in self.requests if "messages" in request.body and request.turn]

    @property
    def prompt(self):
        """The messages of the latest chat request, as text."""
        return json.dumps(self.chats[-1].body["messages"], ensure_ascii=False)


class Ollama(Provider):
    def __init__(self, models):
        super().__init__(models)
        self.server.RequestHandlerClass = _OllamaHandler
        self.url = self.url.removesuffix("/v1")


class _OllamaHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._answer(
            {
                "version": "0.12.0",
                "models": [{"name": name, "model": name} for name in self.server.llm.models],
            }
        )

    def do_POST(self):
        request = Request(
            self.path, {}, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        )
        self.server.llm.requests.append(request)
        message = {"role": "assistant", "content": self.server.llm.default(request)}
        self._answer(
            {
                "model": request.body["model"],
                "message": message,
                "done": True,
                "done_reason": "stop",
            }
        )

    def _answer(self, body):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode() + b"\n")

    def log_request(self, *arguments):
        pass


def _statement(request):
    said = request.turn["latest_message"]
    return facts(fact(said, said)) if said.startswith("I ") else facts()
