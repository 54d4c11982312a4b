"""What MemoryHub should know of everyone who has an account."""

from inspect import signature
from typing import Any

from open_webui.models.groups import Groups
from open_webui.models.users import Users

from memoryhub.openwebui.plugins.parts.batching import IDS_AT_ONCE, batches
from memoryhub.openwebui.plugins.parts.shapes import Json

ROLES_LET_IN = ("user", "admin")


async def everyone() -> dict[str, Json]:
    """What MemoryHub should know of each person, by their id."""
    users = {user.id: user for user in (await Users.get_users())["users"]}
    found: dict[str, Json] = {}
    for ids in batches(list(users), IDS_AT_ONCE):
        teams = await teams_of_each(ids)
        found |= {person: details(users[person], teams[person]) for person in ids}
    return found


async def teams_of(person: str) -> list[Json]:
    return (await teams_of_each([person]))[person]


async def teams_of_each(people: list[str]) -> dict[str, list[Json]]:
    """Their groups, with those above them. Groups nest since Open WebUI 0.12."""
    options = {}
    if "include_inherited" in signature(Groups.get_groups_by_member_ids).parameters:
        options["include_inherited"] = True
    groups = await Groups.get_groups_by_member_ids(people, **options)
    return {
        person: [{"id": group.id, "name": group.name} for group in groups.get(person, [])]
        for person in people
    }


def details(user: Any, teams: list[Json]) -> Json:
    """SCIM switches someone off by making them "pending"."""
    is_active = user.role in ROLES_LET_IN
    return {"name": user.name, "email": user.email, "active": is_active, "teams": teams}


def is_outdated(known: Json, now: Json) -> bool:
    if set(known["teams"]) != {team["id"] for team in now["teams"]}:
        return True
    return any(known[field] != now[field] for field in ("name", "email", "active"))
