"""A team, as its members, its service and an admin deal with it.

Its moderator also does to its memories all that the other acts do to any.
"""

from memories.models import Team
from tests.sequences import browsing, invariants
from tests.sequences.acts.base import accept, act, call, personal, said
from tests.sequences.acts.chatting import suggested
from tests.sequences.invariants import ANSWERED, require
from tests.sequences.model import CURRENT, TEAM_ID, Backer, Occasion


def _the_team(scene):
    return [scene.team]


def _members(scene):
    return scene.team.members


def _entries(*statuses, where=lambda scene: True):
    return lambda scene: scene.team.having(*statuses) if where(scene) else []


def _page(path=""):
    return f"/teams/{Team.objects.get().pk}{path}"


def _set_groups(scene, layer, groups):
    layer.keeper.by_service.call("put", "person", {"teams": groups})
    scene.touched.add(scene.team)
    scene.seen[scene.team].recalled = None


@act(on=lambda scene: [one for one in scene.personal if one not in _members(scene)], weight=2)
def join_the_team(scene, layer):
    _set_groups(scene, layer, [{"id": TEAM_ID, "name": "Crew"}])
    scene.team.members.append(layer)


def _authors(scene):
    authors = [memory.author for memory in scene.team.memories]
    return [layer for layer in _members(scene) if layer in authors]


@act(on=_authors)
def leave_the_team(scene, layer):
    """The model keeps what they wrote, and so must the product."""
    _set_groups(scene, layer, [])
    scene.team.members.remove(layer)


@act(on=_members, weight=2)
def add_to_the_team(scene, layer):
    text = scene.sentence(scene.team)
    scene.tell(f"  “{text}”")
    request = scene.team.named | {"items": [{"content": text}]}
    [result] = call(layer, "post", "memories", request)["results"]
    _given(scene, result, Backer(layer, text))


def _shareable(scene):
    is_in_use = personal(*CURRENT, where=lambda memory: not (memory.has_ended or memory.scope))
    return [memory for memory in is_in_use(scene) if memory.layer in _members(scene)]


@act(on=_shareable, weight=2)
def share_with_the_team(scene, memory):
    # Its very words. Left to itself, the product would put a name before them.
    request = {"team": TEAM_ID, "content": memory.text}
    if scene.one_in(2) or memory.text not in memory.layer.vocabulary.sentences:
        request["content"] = scene.sentence(scene.team)
    scene.tell(f"  {request}")
    result = call(memory.layer, "post", f"memories/{memory.id}/share", request)
    memory.touched = True
    backer = Backer(memory.layer, request["content"], memory)
    _given(scene, result, backer, local_only=memory.local_only, ends=memory.ends)
    scene.attend(memory)


def _given(scene, result, backer, **limits):
    """It is in use at once, unless the team has chosen approval."""
    team = scene.team
    known = team.find(result["id"])
    if known and known.author is not backer.layer:
        limits = {}  # They say nothing of what a colleague gave.
    if team.approval:
        entry = suggested(scene, result["id"], backer, team)
    else:
        occasion = Occasion(None, backer.words)
        if backer.origin:  # A copy is as old as its original.
            occasion.at = backer.origin.date
        entry = said(scene, team, result, occasion, **limits)
    if not known:
        vars(entry).update(limits, author=backer.layer)
    scene.touched.add(team)


def _as_a_member(scene, method, route, body=None, *, allowed, status=None):
    """Returns who did it, unless it was refused."""
    member = scene.pick(_members(scene))
    scene.tell(f"  {member}")
    reply = getattr(member.keeper.api, method)(f"/api/v1/{route}", body)
    detail = f"{method} {route} gave {reply.status_code} {reply.content[:200]}"
    if not allowed(member):
        require(reply.status_code == 403, ANSWERED, detail)
    elif status:
        require(reply.status_code == status, ANSWERED, detail)
    else:
        require(reply.status_code < 300, ANSWERED, detail)
    if reply.status_code < 300:
        return member
    return None


@act(on=_entries("active", where=_members))
def edit_as_a_member(scene, entry):
    team = scene.team
    text = scene.sentence(team)
    scene.tell(f"  to “{text}”")
    status = team.twin(text, besides=[entry]) and 409
    route = f"memories/{entry.id}"
    if member := _as_a_member(
        scene, "patch", route, {"content": text}, allowed=lambda _: not team.approval, status=status
    ):
        entry.reword(text, by=member)


@act(on=_entries("active", where=_members))
def delete_as_a_member(scene, entry):
    team = scene.team
    if _as_a_member(scene, "delete", f"memories/{entry.id}", allowed=lambda _: not team.approval):
        team.trash(entry)


@act(on=_entries("active", where=_members))
def erase_as_a_member(scene, entry):
    """Only what they wrote themselves, and no colleague's with it."""
    team = scene.team
    wholes = [whole for whole in team.memories if entry in whole.parts + whole.former_parts]

    def allowed(member):
        is_all_theirs = {entry.author, *entry.editors} == {member}
        return is_all_theirs and not (wholes or team.approval)

    if member := _as_a_member(scene, "post", "forget", {"memory_ids": [entry.id]}, allowed=allowed):
        member.overrule_waiting_turns(entry)
        team.erase([entry])


@act(on=_the_team)
def switch_approval(scene, team):
    team.approval = not team.approval
    scene.tell(f"  to {team.approval}")
    answer = {True: "on", False: "off"}[team.approval]
    browsing.post(team.keeper, _page("/approval"), {"approval": answer})


def _a_proposal(scene, member):
    """One seldom waits by chance. None if what they propose repeats an entry."""
    team = scene.team
    if not team.approval:
        switch_approval(scene, team)
    if not team.having("pending"):
        add_to_the_team(scene, member)
    scene.touched.add(team)
    scene.check()
    return next(iter(team.having("pending")), None)


@act(on=_members)
def have_a_proposal_approved(scene, member):
    if entry := _a_proposal(scene, member):
        call(scene.team, "post", f"moderation/candidates/{entry.id}/approve", {})
        accept(scene, entry)


@act(on=_members)
def have_a_proposal_rejected(scene, member):
    if entry := _a_proposal(scene, member):
        call(scene.team, "post", f"moderation/candidates/{entry.id}/reject", {"reason": "Not so."})
        entry.move("rejected")


def _a_team_in_use(scene):
    return [team for team in _the_team(scene) if team.memories]


@act(on=_a_team_in_use)
def close_and_reopen_the_team(scene, team):
    """Nobody reads it meanwhile, and all is there afterwards."""
    scene.ann.keeper.by_service.call("delete", f"teams/{TEAM_ID}")
    for layer in [*scene.personal, scene.public]:
        invariants.is_shut_out(scene, layer)
    request = {"action": "reopen", "_selected_action": Team.objects.get().pk}
    browsing.post(scene.admin, "/admin/memories/team/", request)
    scene.seen[team].recalled = None


@act(on=_a_team_in_use)
def wipe_the_team(scene, team):
    if scene.on_the_page():
        browsing.post(team.keeper, _page("/wipe"), {"word": "wipe"})
    else:
        wiper = scene.pick([team.keeper, scene.admin])
        wiper.call("post", "wipe", team.named | {"confirm": True})
    team.wipe()
