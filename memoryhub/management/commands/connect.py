from typing import Any

from django.core.management import CommandError, CommandParser

from memories import limits
from memories.extraction import endpoints
from memoryhub.openwebui import bridge, connection, movein
from memoryhub.openwebui.command import OpenWebUICommand
from memoryhub.openwebui.session import Session


class Command(OpenWebUICommand):
    help = (
        "Installs MemoryHub's plugins in an Open WebUI, or brings them up to date, "
        "and checks that they reach it."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--address", default="", help="MemoryHub's address, as Open WebUI reaches it"
        )
        parser.add_argument(
            "--model", help="the Open WebUI model that extracts facts; '' for each chat's own"
        )
        parser.add_argument(
            "--service", default="", metavar="NAME", help="tells a second Open WebUI from the first"
        )

    def run(self, session: Session, **options: Any) -> None:
        model = options["model"]
        name = options["service"].strip()
        if len(name) > 100 or len(model or "") > limits.ID_CHARS:
            raise CommandError(
                f"A service's name takes up to 100 characters, and a model's {limits.ID_CHARS}."
            )
        if model:
            _require_model(session, model)
        steps = connection.connect(
            session, address=options["address"], service_name=name, model=model
        )
        for step in steps:
            self.report(*step)
        self.report("extraction", _who_extracts(session))
        count = len(movein.built_in_memories(session))
        if count:
            self.report(
                "next", f"memoryhub movein {session.url}  (built-in memories there: {count})"
            )


def _require_model(session: Session, model: str) -> None:
    known = [each["id"] for each in session.call("GET", "/api/models")["data"]]
    if model not in known:
        raise CommandError(f"Open WebUI has no model {model!r}. It has: {', '.join(known)}")


def _who_extracts(session: Session) -> str:
    site = endpoints.for_site()
    if site:
        return f"by {site.model}: MemoryHub's own LLM setting comes first"
    lent = bridge.connections().filter(url=session.url + bridge.PREFIX)[0]
    model = lent.model or "each chat's own model"
    return f"by {model}, through Open WebUI"
