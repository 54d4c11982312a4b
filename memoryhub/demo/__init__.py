"""Invented people and memories to look around with, made by the same functions as real ones."""

import secrets
import tomllib
from importlib.resources import files

from django.contrib.auth.models import Group
from django.db import transaction

from memories.access import Caller
from memories.curate import erasure, teams
from memories.errors import ConflictError
from memories.models import AuditEntry, Memory, Namespace, Team
from memoryhub.accounts.models import User
from memoryhub.accounts.removal import delete_person
from memoryhub.demo import story

# Membership marks an account as the demo's, so a real one of the same name is never touched.
GROUP = "Demo accounts"
TEAM_ID = "memoryhub-demo"


@transaction.atomic
def load() -> dict[str, str]:
    """Replaces any earlier demo data. Returns the new passwords by username."""
    data = tomllib.loads(files(__name__).joinpath("data.toml").read_text(encoding="utf-8"))
    remove()
    taken = User.objects.filter(username__in=data["accounts"]).first()
    if taken:
        raise ConflictError(
            f"The demo needs the username {taken.username}, which a real account has."
        )
    passwords = {username: secrets.token_urlsafe(12) for username in data["accounts"]}
    people = {
        username: User.objects.create_user(username, password=passwords[username], **fields)
        for username, fields in data["accounts"].items()
    }
    Group.objects.create(name=GROUP).user_set.add(*people.values())
    people["demo-moderator"].groups.add(Group.objects.get(name="Moderators"))
    team = teams.create(Caller(people["demo-admin"]), "Design", TEAM_ID)
    for username in ("demo", "demo-colleague", "demo-moderator"):
        team.memberships.create(person=people[username], is_moderator=username == "demo-moderator")
    callers = {username: Caller(person) for username, person in people.items()}
    story.tell_personal(callers["demo"], data)
    story.tell_public(callers, data)
    story.tell_team(callers, team, data)
    return passwords


@transaction.atomic
def remove() -> bool:
    """Erases the demo accounts and all that they added. Tells whether there were any."""
    people = list(User.objects.filter(groups__name=GROUP))
    for team in Team.objects.filter(service=None, external_id=TEAM_ID):
        teams.erase(team)
    entries = Memory.objects.filter(author__in=people)
    AuditEntry.objects.filter(memory__in=entries).delete()
    erasure.begin_erasure(Namespace.objects.public())
    erasure.erase(entries)
    for person in people:
        delete_person(person)
    Group.objects.filter(name=GROUP).delete()
    return bool(people)
