"""A person's teams."""

from inspect import signature

from open_webui.models.groups import Groups

from memoryhub.openwebui.plugins.parts.shapes import Json


async def teams_of(person: str) -> list[Json]:
    """Their groups, with those above them. Groups nest since Open WebUI 0.12."""
    options = {}
    if "include_inherited" in signature(Groups.get_groups_by_member_id).parameters:
        options["include_inherited"] = True
    groups = await Groups.get_groups_by_member_id(person, **options)
    return [{"id": group.id, "name": group.name} for group in groups]
