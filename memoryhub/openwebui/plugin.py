"""The four plugins, and putting one into Open WebUI or taking it out."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memoryhub.openwebui.session import OpenWebUIError, Session

EVERYONE = [{"principal_type": "user", "principal_id": "*", "permission": "read"}]
FOLDER = Path(__file__).parent / "plugins"
INCLUDE = re.compile(r'"include ([\w.]+)"')
PART = re.compile(
    r"^from memoryhub\.openwebui\.plugins\.parts\.(\w+) import (?:\([^)]*\)|.*)\n", re.MULTILINE
)


@dataclass(frozen=True)
class Plugin:
    name: str
    id: str
    collection: str = "functions"

    @property
    def source(self) -> str:
        """Open WebUI takes a plugin as one file, so its parts, script and style go into it."""
        code = _with_parts(f"{self.name}.py", included=set())
        return INCLUDE.sub(lambda found: f'r"""{_read(found[1])}"""', code)

    @property
    def header(self) -> dict[str, str]:
        """The lines of the docstring, which Open WebUI reads too."""
        lines = self.source.split('"""')[1].strip().splitlines()
        return dict(line.split(": ", 1) for line in lines)

    @property
    def version(self) -> str:
        return self.header["version"]

    @property
    def route(self) -> str:
        return f"/api/v1/{self.collection}/id/{self.id}"

    def find(self, session: Session) -> dict[str, Any] | None:
        try:
            return session.call("GET", self.route)
        except OpenWebUIError as error:
            # A missing function is a 401.
            if error.answer in (401, 404):
                return None
            raise

    def valves(self, session: Session) -> dict[str, Any]:
        if not self.find(session):
            return {}
        return session.call("GET", f"{self.route}/valves") or {}

    def install(self, session: Session, valves: dict[str, str]) -> str:
        """Says what it changed. The admin's other valves, and who may use it, are kept."""
        changes = []
        found = self.find(session)
        if not found:
            form = self._form() | {"access_grants": EVERYONE}
            session.call("POST", f"/api/v1/{self.collection}/create", form)
        elif found.get("content") != self.source:
            session.call("POST", f"{self.route}/update", self._form())
            changes.append("code updated")
        if self.set_valves(session, valves):
            changes.append("valves updated")
        if self._switch_on(session, is_new=not found):
            changes.append("switched on")
        if not found:
            return "installed"
        return ", ".join(changes) or "unchanged"

    def set_valves(self, session: Session, valves: dict[str, str]) -> bool:
        current = self.valves(session)
        wanted = current | valves
        if wanted == current:
            return False
        session.call("POST", f"{self.route}/valves/update", wanted)
        return True

    def remove(self, session: Session) -> str:
        if not self.find(session):
            return "not installed"
        session.call("DELETE", f"{self.route}/delete")
        return "removed"

    def _switch_on(self, session: Session, *, is_new: bool) -> bool:
        function = session.call("GET", self.route)
        if function.get("is_active", True):  # Tools have no switch.
            return False
        could_be_global = function["type"] != "event" and not function["is_global"]
        if could_be_global and (is_new or not self._is_on_chosen_models(session)):
            session.call("POST", f"{self.route}/toggle/global")
        session.call("POST", f"{self.route}/toggle")
        return True

    def _is_on_chosen_models(self, session: Session) -> bool:
        for model in session.call("GET", "/api/models")["data"]:
            meta = (model.get("info") or {}).get("meta") or {}
            if self.id in (meta.get(f"{self.name}Ids") or []):  # filterIds or actionIds.
                return True
        return False

    def _form(self) -> dict[str, Any]:
        meta = {"description": self.header["description"]}
        return {"id": self.id, "name": self.header["title"], "content": self.source, "meta": meta}


EVENTS = Plugin("events", "memoryhub_events")
TOOLS = Plugin("tools", "memoryhub_tools", "tools")
ACTION = Plugin("action", "memoryhub_action")
FILTER = Plugin("filter", "memoryhub")
# In the order of installing. Chats go on meanwhile, and new tools need the new filter.
PLUGINS = (EVENTS, FILTER, TOOLS, ACTION)


def require_recent_open_webui(session: Session) -> None:
    """An older one never runs the hook in which the filter adds memories."""
    found = session.version()
    needed = FILTER.header["required_open_webui_version"]
    if numbers(found) < numbers(needed):
        raise OpenWebUIError(
            f"This is Open WebUI {found}, and MemoryHub needs {needed} or later. Upgrade it first."
        )


def _with_parts(name: str, included: set[str]) -> str:
    """The code of each part stands in the place of the first line that imports it."""

    def code_of(found: re.Match[str]) -> str:
        part = found[1]
        if part in included:
            return ""
        included.add(part)
        return _with_parts(f"parts/{part}.py", included) + "\n\n"

    return PART.sub(code_of, _read(name))


def _read(name: str) -> str:
    return (FOLDER / name).read_text(encoding="utf-8")


def numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]
