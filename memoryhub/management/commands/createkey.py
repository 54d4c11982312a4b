from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from memoryhub.accounts.models import Key, Service, User
from memoryhub.management.person import person_called


class Command(BaseCommand):
    help = "Prints a new API key. It is stored hashed, so it can't be shown again."

    def add_arguments(self, parser: CommandParser) -> None:
        holder = parser.add_mutually_exclusive_group(required=True)
        holder.add_argument(
            "--service", metavar="NAME", help="a program that acts for many people; made if new"
        )
        holder.add_argument("--user", metavar="USERNAME", help="a person's username or email")
        parser.add_argument("--name", default="", help="what the key is for")

    def handle(self, *, service: str | None, user: str | None, name: str, **options: Any) -> None:
        self.stdout.write(Key.objects.issue(_holder(service, user), name[:100]))


def _holder(service: str | None, user: str | None) -> Service | User:
    if service is None:
        return person_called(user or "")
    return _service_called(service.strip())


def _service_called(name: str) -> Service:
    if not 0 < len(name) <= 100:
        raise CommandError("A service's name takes 1 to 100 characters.")
    service, _ = Service.objects.get_or_create(name=name)
    return service
