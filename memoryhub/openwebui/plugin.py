"""The four plugins, and putting one into Open WebUI or taking it out."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memoryhub.openwebui.session import OpenWebUIError, Session

EVERYONE = [{"principal_type": "user", "principal_id": "*", "permission": "read"}]


@dataclass(frozen=True)
class Plugin:
    name: str
    id: str
    collection: str = "functions"

    @property
    def source(self) -> str:
        return (Path(__file__).parent / "plugins" / f"{self.name}.py").read_text(encoding="utf-8")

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
        return (self.find(session) and session.call("GET", f"{self.route}/valves")) or {}

    def install(self, session: Session, valves: dict[str, str]) -> str:
        """Says what it changed. The admin's other valves, and their choice of models and people, are kept."""
        changes = []
        if not (found := self.find(session)):
            session.call("POST", f"/api/v1/{self.collection}/create", self._form() | {"access_grants": EVERYONE})
        elif found.get("content") != self.source:
            session.call("POST", f"{self.route}/update", self._form())
            changes.append("code updated")
        if self.set_valves(session, valves):
            changes.append("valves updated")
        if self._switch_on(session):
            changes.append("switched on")
        return (", ".join(changes) or "unchanged") if found else "installed"

    def set_valves(self, session: Session, valves: dict[str, str]) -> bool:
        current = self.valves(session)
        if changed := current | valves != current:
            session.call("POST", f"{self.route}/valves/update", current | valves)
        return changed

    def remove(self, session: Session) -> str:
        if not self.find(session):
            return "not installed"
        session.call("DELETE", f"{self.route}/delete")
        return "removed"

    def _switch_on(self, session: Session) -> bool:
        function = session.call("GET", self.route)
        if function.get("is_active", True):  # Tools have no switch.
            return False
        if function["type"] != "event" and not function["is_global"]:
            session.call("POST", f"{self.route}/toggle/global")
        session.call("POST", f"{self.route}/toggle")
        return True

    def _form(self) -> dict[str, Any]:
        header = dict(line.split(": ", 1) for line in self.source.split('"""')[1].strip().splitlines())
        meta = {"description": header["description"]}
        return {"id": self.id, "name": header["title"], "content": self.source, "meta": meta}


EVENTS = Plugin("events", "memoryhub_events")
TOOLS = Plugin("tools", "memoryhub_tools", "tools")
ACTION = Plugin("action", "memoryhub_action")
FILTER = Plugin("filter", "memoryhub")
PLUGINS = (EVENTS, TOOLS, ACTION, FILTER)
