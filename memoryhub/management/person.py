from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from memories.access import Caller
from memories.errors import RefusedError
from memoryhub.accounts import people
from memoryhub.accounts.models import User
from policies.models import Layer


def person_called(name: str, service: str | None = None) -> User:
    """By what is theirs alone or, failing that, by their email."""
    if service:
        among = User.objects.filter(service__name=service)
        named = among.filter(external_id=name)
    else:
        among = User.objects.all()
        named = among.filter(username=name)
    if person := named.order_by("is_agent").first():
        return person
    found = people.with_email(among, name)
    if not found:
        raise CommandError(f"Nobody goes by {name!r}. The admin pages list the people.")
    if len(found) > 1:
        choices = "; ".join(f"{person.username} for {person.full_label}" for person in found)
        raise CommandError(f"Several people have this email. Give a username: {choices}.")
    return found[0]


class PersonCommand(BaseCommand):
    """A command that acts as one person, on one of their layers."""

    default_layer = Layer.PERSONAL

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--user",
            required=True,
            help="a username, an email or, with --service, that service's id for them",
        )
        parser.add_argument(
            "--service", metavar="NAME", help="the program through which MemoryHub knows them"
        )
        parser.add_argument(
            "--layer",
            choices=Layer.values,
            help=f"{self.default_layer}, unless there is a --team; public takes a moderator",
        )
        parser.add_argument("--team", metavar="ID", help="one of their teams")

    def handle(self, *, user: str, service: str | None, **options: Any) -> None:
        caller = Caller(person_called(user, service))
        try:
            options["layer"] = self._layer(caller, options["layer"], options.pop("team"))
            self.run(caller, **options)
        except RefusedError as error:
            raise CommandError(error) from error
        except OSError as error:
            raise CommandError(f"{error.filename or 'The file'}: {error.strerror}.") from error

    def _layer(self, caller: Caller, layer: str | None, team_id: str | None) -> str:
        # Not even an empty id, as from a variable that is unset, may fall back on another layer.
        if team_id is None and layer != Layer.TEAM:
            return layer or self.default_layer
        if not team_id or layer not in (None, Layer.TEAM):
            raise CommandError("Give a team as --team ID, with no other --layer.")
        return caller.team(team_id).key

    def run(self, caller: Caller, **options: Any) -> None:
        raise NotImplementedError
