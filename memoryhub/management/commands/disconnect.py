from typing import Any

from memoryhub.openwebui import connection
from memoryhub.openwebui.command import OpenWebUICommand
from memoryhub.openwebui.session import Session


class Command(OpenWebUICommand):
    help = (
        "Removes MemoryHub's plugins from an Open WebUI, and revokes their key. "
        "People's memories stay."
    )

    def run(self, session: Session, **options: Any) -> None:
        for step in connection.disconnect(session):
            self.report(*step)
