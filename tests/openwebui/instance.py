"""A real Open WebUI, offline and on loopback, and its users as its HTTP API meets them."""

import os
import subprocess
import time
import uuid
from contextlib import contextmanager, suppress

import httpx2

from memoryhub.openwebui.plugin import EVERYONE
from tests.support.server import ROOT, free_port, wait_for

PROGRAM = ROOT / ".cache/openwebui/bin/open-webui"
ADMIN_EMAIL, PASSWORD = "admin@example.com", "correct horse battery"
SCIM_TOKEN = "for-the-tests-of-scim"
NO_KEEP_ALIVE = httpx2.Limits(max_keepalive_connections=0)
OFF = """
    ENABLE_VERSION_UPDATE_CHECK ENABLE_COMMUNITY_SHARING ANONYMIZED_TELEMETRY ENABLE_OTEL
    ENABLE_PIP_INSTALL_FRONTMATTER_REQUIREMENTS RAG_EMBEDDING_MODEL_AUTO_UPDATE
    RAG_RERANKING_MODEL_AUTO_UPDATE WHISPER_MODEL_AUTO_UPDATE ENABLE_TITLE_GENERATION
    ENABLE_TAGS_GENERATION ENABLE_FOLLOW_UP_GENERATION ENABLE_EVALUATION_ARENA_MODELS
    ENABLE_SEARCH_QUERY_GENERATION
"""
ON = """
    OFFLINE_MODE DO_NOT_TRACK ENABLE_SUBAGENTS ENABLE_WEB_SEARCH BYPASS_WEB_SEARCH_WEB_LOADER
    BYPASS_WEB_SEARCH_EMBEDDING_AND_RETRIEVAL USER_PERMISSIONS_FOLDERS_ALLOW_SHARING
    USER_PERMISSIONS_NOTES_ALLOW_SHARING ENABLE_SCIM
"""


class OpenWebUI:
    def __init__(self, folder, openai_url, ollama_url, search_url):
        self.folder, self.port = folder, free_port()
        self.url, self.log = f"http://127.0.0.1:{self.port}", folder / "log"
        self.http = httpx2.Client(
            base_url=self.url, timeout=120, trust_env=False, limits=NO_KEEP_ALIVE
        )
        switches = dict.fromkeys(OFF.split(), "false") | dict.fromkeys(ON.split(), "true")
        self.variables = switches | {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "DATA_DIR": str(folder),
            "WEBUI_SECRET_KEY": "for tests only, and long enough to sign a token",
            "WEBUI_URL": self.url,
            "CORS_ALLOW_ORIGIN": self.url,
            "WEBUI_ADMIN_EMAIL": ADMIN_EMAIL,
            "WEBUI_ADMIN_PASSWORD": PASSWORD,
            "SCIM_TOKEN": SCIM_TOKEN,
            "SCIM_AUTH_PROVIDER": "oidc",
            "HF_HUB_OFFLINE": "1",
            "ORT_DISABLE_TELEMETRY": "1",
            "DEFAULT_MODELS": "cloud",
            "WEB_SEARCH_ENGINE": "searxng",
            "SEARXNG_QUERY_URL": search_url,
            "OLLAMA_BASE_URL": ollama_url,
            "OPENAI_API_BASE_URL": openai_url,
            "OPENAI_API_KEY": "provider-key",
            "RAG_EMBEDDING_ENGINE": "openai",
            "RAG_EMBEDDING_MODEL": "embedder",
            "RAG_OPENAI_API_BASE_URL": openai_url,
            "RAG_OPENAI_API_KEY": "provider-key",
        }

    def __enter__(self):
        assert PROGRAM.exists(), "`make e2e` installs Open WebUI."
        self.launch()
        return self

    def __exit__(self, *exception):
        self.stop()

    def launch(self):
        with self.log.open("a") as log:
            command = [PROGRAM, "serve", "--host", "127.0.0.1", "--port", str(self.port)]
            self.process = subprocess.Popen(
                command, env=self.variables, cwd=self.folder, stdout=log, stderr=log
            )

    def stop(self):
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(15)
        self.process.kill()

    def wait(self):
        def is_up():
            assert self.process.poll() is None, self.log.read_text()
            with suppress(httpx2.TransportError):
                return self.http.get("/health").is_success

        wait_for(is_up, 600)
        signed_in = self.http.post(
            "/api/v1/auths/signin", json={"email": ADMIN_EMAIL, "password": PASSWORD}
        )
        self.admin = Account(self, signed_in.json())

    def add_model(self, name, grants=EVERYONE, **fields):
        model = {"id": name, "name": name, "meta": {}, "params": {}, "access_grants": grants}
        self.admin.post("/api/v1/models/create", model | fields)
        self.admin.get("/api/models")

    def add_user(self, name):
        form = {
            "name": name,
            "email": f"{uuid.uuid4().hex}@example.com",
            "password": PASSWORD,
            "role": "user",
        }
        return Account(self, self.admin.post("/api/v1/auths/add", form))

    @contextmanager
    def changed(self, read, write, **changes):
        """Changes some of an admin's settings, for a while."""
        before = self.admin.get(read)
        self.admin.post(write, before | changes)
        try:
            yield
        finally:
            self.admin.post(write, before)

    def valves(self, function="memoryhub", **changes):
        route = f"/api/v1/functions/id/{function}/valves"
        return self.changed(route, f"{route}/update", **changes)


class Account:
    def __init__(self, webui, details):
        self.webui = webui
        self.id, self.email, self.token = details["id"], details["email"], details["token"]

    def request(self, method, route, body=None, **options):
        self.webui.http.cookies.clear()
        headers = {"Authorization": f"Bearer {self.token}"}
        return self.webui.http.request(method, route, json=body, headers=headers, **options)

    def call(self, method, route, body=None):
        reply = self.request(method, route, body)
        assert reply.is_success, (route, reply.status_code, reply.text)
        return reply.json()

    def get(self, route):
        return self.call("GET", route)

    def post(self, route, body=None):
        return self.call("POST", route, body)

    def switch_memory(self, on):
        self.post("/api/v1/users/user/settings/update", {"ui": {"memory": on}})

    def complete(self, text, model="cloud", **fields):
        """A call to the API, as a program makes it."""
        form = {"model": model, "messages": [{"role": "user", "content": text}]} | fields
        return self.post("/api/chat/completions", form)["choices"][0]["message"]

    def chat(self, text, model="cloud", **fields):
        return Chat(self, model, **fields).send(text)

    def grants(self, *permissions):
        """What shares a thing with this account."""
        person = {"principal_type": "user", "principal_id": self.id}
        return [person | {"permission": permission} for permission in ("read", *permissions)]

    def add_folder(self, name, parent=None):
        return self.post("/api/v1/folders/", {"name": name, "parent_id": parent})["id"]


class Chat:
    """Sends what the web app sends."""

    def __init__(self, account, model="cloud", **fields):
        self.account, self.models, self.fields = (
            account,
            [model] if isinstance(model, str) else model,
            fields,
        )
        self.id, self.answer_id = fields.pop("chat_id", None), None

    def send(self, text, wait=True):
        self.message = {
            "id": str(uuid.uuid4()),
            "parentId": self.answer_id,
            "role": "user",
            "content": text,
        }
        self.message["timestamp"] = int(time.time())
        return self.regenerate(wait)

    def regenerate(self, wait=True, **fields):
        answers = [{"model_id": model, "message_id": str(uuid.uuid4())} for model in self.models]
        self.answer_id = fields.get("assistant_message_id") or answers[0]["message_id"]
        answers[0]["message_id"] = self.answer_id
        form = {
            "model": self.models[0],
            "stream": True,
            "messages": [{"role": "user", "content": self.message["content"]}],
            "features": {"memory": True},
            "session_id": "no-browser",
            "chat_id": self.id,
            "parent_id": self.message["parentId"],
            "user_message": self.message,
            "message_ids": answers,
        }
        self.id = self.account.post("/api/chat/completions", form | self.fields | fields)["chat_id"]
        if wait:
            wait_for(lambda: not self.account.get(f"/api/tasks/chat/{self.id}")["task_ids"])
        return self

    def joined_by(self, account):
        """The same chat, in another person's hands."""
        theirs = Chat(account, self.models, chat_id=self.id)
        theirs.message, theirs.answer_id = self.message, self.answer_id
        return theirs

    @property
    def saved(self):
        return self.account.get(f"/api/v1/chats/{self.id}")

    @property
    def answer(self):
        return self.saved["chat"]["history"]["messages"][self.answer_id]

    @property
    def statuses(self):
        return [status["description"] for status in self.answer.get("statusHistory", [])]
