"""Invented people and memories to look around with, made by the same functions as real ones."""

import secrets
import tomllib
from importlib.resources import files
from pathlib import Path

from django.contrib.auth.models import Group
from django.db import transaction

from memories.access import Caller
from memories.curate import erasure, teams
from memories.errors import ConflictError
from memories.imports.documents import folders
from memories.imports.documents.receiving import Choices
from memories.models import AuditEntry, Memory, Namespace, Team
from memoryhub.accounts.models import User
from memoryhub.accounts.removal import delete_person
from memoryhub.demo import story
from policies.models import Layer

# Membership marks an account as the demo's, so a real one of the same name is never touched.
GROUP = "Demo accounts"
NAME = "memoryhub-demo"  # Its team's id, and its documents' folder.
HANDBOOK = Path(__file__).with_name("handbook")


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
    team = teams.create(Caller(people["demo-admin"]), "Design", NAME)
    for username in ("demo", "demo-colleague", "demo-moderator"):
        team.memberships.create(person=people[username], is_moderator=username == "demo-moderator")
    callers = {username: Caller(person) for username, person in people.items()}
    story.tell_personal(callers["demo"], data)
    story.tell_public(callers, data)
    story.tell_team(callers, team, data)
    # In a folder of its own, so that it can't be taken for a new version of a real document.
    folders.load(callers["demo-moderator"], HANDBOOK, Layer.PUBLIC, Choices(folder=NAME))
    return passwords


@transaction.atomic
def remove() -> bool:
    """Erases the demo accounts and all that they added. Tells whether there were any."""
    people = list(User.objects.filter(groups__name=GROUP))
    for team in Team.objects.filter(service=None, external_id=NAME):
        teams.erase(team)
    entries = Memory.objects.filter(author__in=people)
    AuditEntry.objects.filter(memory__in=entries).delete()
    erasure.begin_erasure(Namespace.objects.public())
    erasure.erase(entries)
    for person in people:
        delete_person(person)
    Group.objects.filter(name=GROUP).delete()
    return bool(people)
