"""A web search engine on loopback, which answers as SearXNG does."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

SNIPPET = "Harbours are busiest in July."


class SearchEngine:
    def __init__(self):
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self.server.engine = self
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        self.queries = []

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.server.shutdown()
        self.server.server_close()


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
