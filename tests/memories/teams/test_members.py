"""What members, moderators and others can do with a team's memories."""

import pytest

from memories.curate import groups, teams
from memories.models import AuditEntry, Memory, Team
from memoryhub.accounts.models import Key, Service
from memoryhub.accounts.removal import delete_person
from tests.support.people import Person

ROTA = "The support rota changes every Monday at nine."
REFUNDS = "Refunds above 200 euros need a second signature."
IN_SUPPORT = {"layer": "team", "team": "support"}
QUERY = "?layer=team&team=support"


@pytest.fixture
def approval(support):
    Team.objects.filter(pk=support.pk).update(approval=True)


def test_a_members_entry_is_active_at_once_for_members_alone(member, colleague, outsider, support):
    added = member.add(ROTA, team=support)
    assert added["outcome"] == "stored"
    seen = colleague.memory(added["id"])
    assert (seen["layer"], seen["team"], seen["kind"]) == ("team", "support", "fact")
    assert colleague.recalled("when does the rota change?") == [ROTA]
    assert outsider.recalled("when does the rota change?") == []
    outsider.call("get", f"memories/{added['id']}", status=404)


def test_a_team_that_one_is_not_in_is_like_one_that_does_not_exist(outsider, support):
    replies = [
        outsider.call("get", "memories", {"layer": "team", "team": team}, status=404)
        for team in ("support", "chat/support", "nothing")
    ]
    assert replies == [replies[0]] * 3


@pytest.mark.parametrize("layer", [{"layer": "team"}, {"team": "support"}])
def test_half_an_address_is_refused_and_stores_nothing(member, layer):
    reply = member.call("post", "memories", {**layer, "items": [{"content": ROTA}]}, status=400)
    assert "team" in str(reply)
    assert not Memory.objects.exists()


def test_nobody_gives_a_team_an_instruction(member, support):
    added = member.add("Always answer in French.", team=support, kind="instruction")
    assert added["outcome"] == "rejected"


def test_teams_are_listed_with_the_role(lead, member, outsider):
    team = {"id": "support", "name": "Support", "service": "chat", "approval": False}
    assert lead.call("get", "teams")["results"] == [team | {"role": "moderator"}]
    assert member.call("get", "teams")["results"] == [team | {"role": "member"}]
    assert outsider.call("get", "teams")["results"] == []


def test_a_member_corrects_and_trashes_a_colleagues_entry_but_cannot_erase_it(
    member, colleague, lead, support
):
    entry = member.add(ROTA, team=support)["id"]
    colleague.call("patch", f"memories/{entry}", {"content": ROTA.replace("nine", "ten")})
    colleague.call("delete", f"memories/{entry}")
    colleague.call("post", "forget", {"memory_ids": [entry]}, status=403)
    assert member.call("post", f"memories/{entry}/restore")["status"] == "active"
    lead.call("post", "forget", {"memory_ids": [entry]})
    assert not Memory.objects.exists()


def test_an_author_erases_their_entry_until_a_colleague_has_written_in_it(
    member, colleague, support
):
    tagged, rewritten = (member.add(text, team=support)["id"] for text in (ROTA, REFUNDS))
    colleague.call("patch", f"memories/{tagged}", {"tags": ["rota"]})
    colleague.call("patch", f"memories/{rewritten}", {"content": "Refunds need no signature."})
    member.call("delete", f"memories/{rewritten}")
    member.call("post", "forget", {"memory_ids": [tagged]})
    member.call("post", "forget", {"memory_ids": [rewritten]}, status=403)
    assert str(Memory.objects.get().pk) == rewritten


def test_merging_does_not_make_a_colleagues_words_ones_own_to_erase(member, colleague, support):
    own = member.add(ROTA, team=support)["id"]
    theirs = colleague.add(REFUNDS, team=support)["id"]
    whole = member.call("post", "memories/merge", {"ids": [own, theirs]})["id"]
    member.call("post", "forget", {"memory_ids": [whole]}, status=403)
    member.call("post", f"memories/{whole}/unmerge")
    member.call("post", "forget", {"memory_ids": [own]})
    assert colleague.contents(**IN_SUPPORT) == [REFUNDS]


def test_a_teams_memory_cannot_be_passed_on(member, support, service):
    member.join(groups.named(service, "sales", "Sales"))
    entry = member.add(ROTA, team=support)["id"]
    member.call("post", f"memories/{entry}/suggest", status=403)
    member.call("post", f"memories/{entry}/share", {"team": "sales"}, status=400)
    assert Memory.objects.count() == 1


@pytest.mark.usefixtures("approval")
def test_with_approval_an_entry_waits_for_the_teams_own_moderator(
    member, colleague, lead, moderator, admin, support
):
    added = member.add(ROTA, team=support)
    approve = f"moderation/candidates/{added['id']}/approve"
    assert added["outcome"] == "pending"
    assert colleague.contents(**IN_SUPPORT, status="pending") == []
    for other in (moderator, admin):
        assert other.call("get", "moderation/candidates")["results"] == []
        other.call("post", approve, status=404)
    member.call("post", approve, status=403)
    [waiting] = lead.call("get", f"moderation/candidates{QUERY}")["results"]
    assert waiting["content"] == ROTA
    lead.call("post", approve)
    assert colleague.contents(**IN_SUPPORT) == [ROTA]
    colleague.call("delete", f"memories/{added['id']}", status=403)


@pytest.mark.usefixtures("approval")
def test_a_suggestion_to_a_team_is_withdrawn_or_goes_with_a_wipe(member, support):
    first = member.add(ROTA, team=support)["id"]
    member.add(REFUNDS, team=support)
    assert member.call("get", "suggestions")["count"] == 0
    assert member.call("get", f"suggestions{QUERY}")["count"] == 2
    member.call("delete", f"suggestions/{first}")
    assert Memory.objects.get().content == REFUNDS
    member.call("post", "wipe", {"layer": "personal", "confirm": True})
    assert not Memory.objects.exists()


def test_reports_and_the_audit_trail_stay_in_the_team(member, lead, admin, support):
    entry = member.add(ROTA, team=support)["id"]
    member.call("post", f"memories/{entry}/report", {"reason": "It is Tuesday now."})
    assert admin.call("get", "moderation/reports")["count"] == 0
    assert admin.call("get", "moderation/audit")["count"] == 0
    [report] = lead.call("get", f"moderation/reports{QUERY}")["results"]
    lead.call("post", f"moderation/reports/{report['id']}/answer", {"answer": "discard"})
    trail = lead.call("get", f"moderation/audit{QUERY}")["results"]
    assert [row["action"] for row in trail][-2:] == ["reported", "created"]
    assert member.contents(**IN_SUPPORT) == []


@pytest.mark.parametrize(
    ("who", "status"), [("lead", 204), ("admin", 204), ("member", 403), ("moderator", 404)]
)
def test_who_may_wipe(request, colleague, support, who, status):
    colleague.add(ROTA, team=support)
    request.getfixturevalue(who).call("post", "wipe", IN_SUPPORT | {"confirm": True}, status)
    assert Memory.objects.exists() == (status != 204)


def test_an_admin_must_say_which_of_two_teams_to_wipe(admin, member, support):
    member.add(ROTA, team=support)
    teams.create(admin.caller, "Support")
    reply = admin.call("post", "wipe", IN_SUPPORT | {"confirm": True}, status=400)
    assert "/support, chat/support" in str(reply)
    admin.call("post", "wipe", {"layer": "team", "team": "/support", "confirm": True})
    assert member.contents(**IN_SUPPORT) == [ROTA]


def test_two_services_teams_of_one_id_are_two_teams(guest, service, support):
    other = Service.objects.create(name="other chat")
    stranger = Person(other.person("guest"), Key.objects.issue(other))
    groups.follow(service, guest.user, {"support": "Support"})
    groups.follow(other, stranger.user, {"support": "Support"})
    guest.add(ROTA, team=support)
    stranger.add(REFUNDS, team=support)
    assert guest.contents(**IN_SUPPORT) == [ROTA]
    assert stranger.contents(**IN_SUPPORT) == [REFUNDS]
    stranger.call("delete", "teams/support")
    assert guest.contents(**IN_SUPPORT) == [ROTA]


def test_a_leaver_loses_access_and_what_they_wrote_stays(member, colleague, service, support):
    entry = member.add(ROTA, team=support)["id"]
    groups.follow(service, member.user, {})
    member.call("get", f"memories/{entry}", status=404)
    member.call("post", "forget", {"memory_ids": [entry]})
    member.call("post", "wipe", {"layer": "personal", "confirm": True})
    delete_person(member.user)
    assert colleague.contents(**IN_SUPPORT) == [ROTA]


def test_a_moderator_who_leaves_comes_back_as_a_member(lead, service):
    groups.follow(service, lead.user, {"support": "Support", "sales": "Sales"})
    assert [team["role"] for team in lead.call("get", "teams")["results"]] == [
        "member",
        "moderator",
    ]
    groups.follow(service, lead.user, {})
    groups.follow(service, lead.user, {"support": "Support"})
    assert [team["role"] for team in lead.call("get", "teams")["results"]] == ["member"]


def test_a_service_leaves_alone_the_teams_that_are_kept_by_hand(admin, guest, service):
    guest.join(teams.create(admin.caller, "Fire wardens"))
    groups.follow(service, guest.user, {})
    assert [team["id"] for team in guest.call("get", "teams")["results"]] == ["fire-wardens"]


def test_only_a_service_renames_or_closes_its_team(guest, lead, admin, support):
    for person in (lead, admin):
        person.call("put", "teams/support", {"name": "Mine"}, status=403)
        person.call("delete", "teams/support", status=403)
    guest.call("delete", "teams/a%00b", status=400)
    guest.call("put", "teams/support", {"name": " Customer\ncare "})
    assert lead.call("get", "teams")["results"][0]["name"] == "Customer care"


def test_a_deleted_groups_team_is_closed_until_an_admin_opens_it(
    guest, member, admin, service, support
):
    member.add(ROTA, team=support)
    guest.call("delete", "teams/support")
    groups.follow(service, member.user, {})
    groups.follow(service, guest.user, {"support": "Support"})  # It was on its way.
    for person in (member, guest):
        person.call("get", "memories", IN_SUPPORT, status=404)
        assert person.recalled("when does the rota change?") == []
    teams.reopen(admin.caller, Team.objects.get(), by_hand=True)
    groups.follow(service, member.user, {})
    assert member.contents(**IN_SUPPORT) == [ROTA]


def test_a_teams_moderator_tunes_its_policy_and_no_other(lead, member, admin, service, support):
    sales = groups.named(service, "sales", "Sales")
    member.join(sales)
    only_decisions = {"allowed_kinds": ["decision"]}
    member.call("patch", f"policies/mine{QUERY}", only_decisions, status=403)
    lead.call("patch", f"policies/mine{QUERY}", only_decisions)
    assert member.add(ROTA, team=support)["outcome"] == "rejected"
    assert member.add(ROTA, team=sales)["outcome"] == "stored"
    assert lead.add(ROTA)["outcome"] == "stored"
    lead.call("post", f"policies/mine/reset{QUERY}")
    assert member.add(ROTA, team=support)["outcome"] == "stored"


def test_deleting_a_team_leaves_nothing_of_it(lead, admin, support):
    lead.add(ROTA, team=support)
    lead.call("patch", f"policies/mine{QUERY}", {"recall_k": 3})
    team = Team.objects.get()
    own_policy = type(team.policy).objects.filter(pk=team.policy_id)
    teams.delete(admin.caller, team)
    assert not any(rows.exists() for rows in (Memory.objects, AuditEntry.objects, own_policy))
    assert lead.call("get", "teams")["results"] == []
