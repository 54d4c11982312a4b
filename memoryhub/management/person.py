from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from memories.access import Caller
from memories.errors import RefusedError
from memoryhub.accounts.models import User
from policies.models import Layer


class PersonCommand(BaseCommand):
    """A command that acts as one person, on one of their layers."""

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--user",
            required=True,
            help="a username or, with --service, that service's id for them",
        )
        parser.add_argument(
            "--service", metavar="NAME", help="the program through which MemoryHub knows them"
        )
        parser.add_argument(
            "--layer", choices=Layer.values, default=Layer.PERSONAL, help="public takes a moderator"
        )

    def handle(self, *, user: str, service: str | None, **options: Any) -> None:
        if service:
            people = User.objects.filter(service__name=service, external_id=user)
        else:
            people = User.objects.filter(username=user)
        person = people.order_by("is_agent").first()
        if not person:
            raise CommandError(f"Nobody goes by {user!r}. The admin pages list the people.")
        try:
            self.run(Caller(person), **options)
        except RefusedError as error:
            raise CommandError(error) from error
        except OSError as error:
            raise CommandError(f"{error.filename or 'The file'}: {error.strerror}.") from error

    def run(self, caller: Caller, **options: Any) -> None:
        raise NotImplementedError
