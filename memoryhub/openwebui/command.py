"""What `connect`, `disconnect` and `movein` share: signing in to Open WebUI as an admin."""

import sys
from getpass import getpass
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from memoryhub.environment import env
from memoryhub.openwebui.session import OpenWebUIError, Session


class OpenWebUICommand(BaseCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("url", help="Open WebUI's address, such as http://localhost:3000")
        parser.epilog = (
            "It asks for an admin's email and password, or token, unless MEMORYHUB_OPENWEBUI_EMAIL "
            "and MEMORYHUB_OPENWEBUI_PASSWORD, or MEMORYHUB_OPENWEBUI_TOKEN, are set. "
            "They are not stored."
        )

    def handle(self, *, url: str, **options: Any) -> None:
        try:
            session = Session.open(url)
            self._sign_in(session)
            self.run(session, **options)
        except OpenWebUIError as error:
            raise CommandError(str(error)) from None

    def run(self, session: Session, **options: Any) -> None:
        raise NotImplementedError

    def report(self, part: str, outcome: str) -> None:
        self.stdout.write(f"{part.capitalize():<12}{outcome}")

    def _sign_in(self, session: Session) -> None:
        if token := env.str("OPENWEBUI_TOKEN", ""):
            session.use_token(token)
            return
        email = env.str("OPENWEBUI_EMAIL", "")
        if not email:
            email = ask("Open WebUI admin's email (blank for a token): ")
        if email.strip():
            password = env.str("OPENWEBUI_PASSWORD", "") or ask("Password: ", secret=True)
            session.sign_in(email.strip(), password.rstrip("\r\n"))
        else:
            session.use_token(ask("Token (Settings > Account > API keys): ", secret=True))


def ask(prompt: str, *, secret: bool = False) -> str:
    try:
        if not sys.stdin.isatty():
            return input()
        if secret:
            return getpass(prompt)
        return input(prompt)
    except EOFError:
        raise CommandError(
            "Sign in as an admin of Open WebUI: run this in a terminal, or set "
            "MEMORYHUB_OPENWEBUI_EMAIL and MEMORYHUB_OPENWEBUI_PASSWORD, "
            "or MEMORYHUB_OPENWEBUI_TOKEN."
        ) from None
