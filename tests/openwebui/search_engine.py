"""A web search engine on loopback, which answers as SearXNG does."""

import json
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs, urlsplit

from tests.support.loopback import LoopbackServer

SNIPPET = "Harbours are busiest in July."


class SearchEngine(LoopbackServer):
    def __init__(self):
        super().__init__(_Handler)
        self.server.engine = self
        self.url = f"http://127.0.0.1:{self.port}"
        self.queries = []


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        engine = self.server.engine
        engine.queries += parse_qs(urlsplit(self.path).query)["q"]
        result = {"url": f"{engine.url}/harbours", "title": "Harbours", "content": SNIPPET}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"results": [result]}).encode())

    def log_request(self, *arguments):
        pass
