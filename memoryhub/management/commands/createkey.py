from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from memoryhub.accounts.models import Key, Service, User


class Command(BaseCommand):
    help = "Prints a new API key. It is stored hashed, so it can't be shown again."

    def add_arguments(self, parser: CommandParser) -> None:
        holder = parser.add_mutually_exclusive_group(required=True)
        holder.add_argument("--service", metavar="NAME", help="a program that acts for many people; made if new")
        holder.add_argument("--user", metavar="USERNAME", help="a person who has an account")
        parser.add_argument("--name", default="", help="what the key is for")

    def handle(self, *, service: str | None, user: str | None, name: str, **options: Any) -> None:
        holder: Service | User | None
        if service is None:
            if not (holder := User.objects.filter(username=user).first()):
                raise CommandError(f"Nobody has the username {user!r}. The admin pages list the people.")
        elif 0 < len(service.strip()) <= 100:
            holder, _ = Service.objects.get_or_create(name=service.strip())
        else:
            raise CommandError("A service's name takes 1 to 100 characters.")
        self.stdout.write(Key.objects.issue(holder, name[:100]))
