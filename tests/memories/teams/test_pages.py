"""A team's pages, and the admin's."""

from django.urls import reverse

from memories.models import Memory, Team
from tests.support.curation import told, undo
from tests.support.forms import Form

ROTA = "The support rota changes every Monday at nine."
REFUNDS = "Refunds above 200 euros need a second signature."
IN_SUPPORT = {"layer": "team", "team": "support"}


def test_an_entry_is_added_approved_and_wiped_on_the_teams_pages(member, lead, support):
    home = f"/teams/{support.pk}"
    lead.browser.post(f"{home}/approval", {"approval": "on"})
    reply = Form.open(member, f"{home}/add", "main form").save(content=ROTA)
    assert reply.url == f"{home}/suggestions"
    assert ROTA not in member.browser.get(home).text
    assert "1 to decide" in lead.browser.get("/teams").text
    Form.open(lead, f"{home}/moderation", "form[action$=approve]").save()
    assert ROTA in member.browser.get(home).text
    wipe = Form.open(lead, f"{home}/members", "form[action$=wipe]")
    wipe.save(word="no")
    assert Memory.objects.exists()
    wipe.save(word="Wipe")
    assert not Memory.objects.exists()


def test_all_of_a_teams_entries_are_chosen_and_none_of_ones_own(member, support):
    member.add(ROTA)
    member.add(ROTA, team=support)
    Form.open(member, f"/teams/{support.pk}", "#bulk").save(action="trash", everything=1)
    assert (member.contents(), member.contents(**IN_SUPPORT)) == ([ROTA], [])
    Form.open(member, f"/teams/{support.pk}", ".toast form").save()
    assert member.contents(**IN_SUPPORT) == [ROTA]


def test_the_policy_page_tunes_the_team_and_not_its_moderator(lead, support):
    page = f"/teams/{support.pk}/policy"
    Form.open(lead, page, "#policy").save(recall_k=4)
    assert (Team.objects.get().policy.recall_k, lead.namespace.policy.recall_k) == (4, 30)
    undone = Form.open(lead, page, "form[action*=undo]").save()
    assert Team.objects.get().policy.recall_k == 30
    undo(lead, undone)
    assert Team.objects.get().policy.recall_k == 4
    assert str(told(undo(lead, undone))).startswith("Nothing changed")
    reset = Form.open(lead, page, "#reset").save()
    assert str(told(reset)).startswith(f"{support} follows the shared profile")
    assert Team.objects.get().policy.is_default


def test_sharing_and_suggesting_can_be_undone(member, support):
    own = member.add(ROTA)["id"]
    undo(member, Form.open(member, f"/memories/{own}/share", "main form").save())
    undo(member, Form.open(member, f"/memories/{own}/suggest", "main form").save())
    assert set(Memory.objects.exclude(pk=own).values_list("namespace", "status")) == {
        (support.pk, "trashed")
    }
    assert member.contents() == [ROTA]


def test_an_admin_who_is_a_member_counts_as_a_moderator(admin, member, support):
    members = f"/teams/{support.pk}/members"
    support.memberships.update(is_moderator=False)
    assert "has no moderator" in member.browser.get(members).text
    support.memberships.create(person=admin.user)
    assert "has no moderator" not in member.browser.get(members).text
    assert "You moderate it" in admin.browser.get("/teams").text


def test_the_import_page_speaks_of_documents_when_a_team_leads_to_it(member, support):
    assert "Bring in a handbook" in member.browser.get(f"/import?layer={support.key}").text
    assert "Bring in a handbook" not in member.browser.get("/import").text


def test_an_admin_makes_a_team_by_hand(admin, owner):
    form = Form.open(admin, reverse("admin:memories_team_add"), "#team_form")
    first = {"memberships-0-person": owner.user.pk, "memberships-0-is_moderator": "on"}
    form.save(name="Fire wardens", approval="on", **first, **{"memberships-TOTAL_FORMS": 1})
    assert owner.call("get", "teams")["results"] == [
        {
            "id": "fire-wardens",
            "name": "Fire wardens",
            "role": "moderator",
            "service": None,
            "approval": True,
        }
    ]
    assert "Another team has this id." in form.save(name="Two", external_id="fire-wardens").text


def test_an_admin_appoints_a_groups_moderator_and_cannot_join_it(admin, member, support):
    member.add(REFUNDS, team=support)
    form = Form.open(admin, reverse("admin:memories_team_change", args=[support.pk]), "#team_form")
    assert REFUNDS not in form.reply.text
    form.save(**{"memberships-0-is_moderator": "on"})
    assert member.call("get", "teams")["results"][0]["role"] == "moderator"
    form.save(**{"memberships-TOTAL_FORMS": 2, "memberships-1-person": admin.user.pk})
    assert admin.call("get", "teams")["results"] == []


def test_an_old_tab_gives_back_neither_a_role_nor_a_membership(admin, lead, support):
    form = Form.open(admin, reverse("admin:memories_team_change", args=[support.pk]), "#team_form")
    support.memberships.update(is_moderator=False)
    form.save()
    assert lead.call("get", "teams")["results"][0]["role"] == "member"
    support.memberships.all().delete()
    form.save()
    assert lead.call("get", "teams")["results"] == []


def test_the_overview_leads_to_a_closed_team_which_an_admin_opens(admin, guest, member, support):
    member.add(ROTA, team=support)
    guest.call("delete", "teams/support")
    assert "1 team has lost its group" in admin.browser.get("/admin/").text
    chosen = {"action": "reopen", "_selected_action": support.pk}
    page = admin.browser.post(reverse("admin:memories_team_changelist"), chosen, follow=True).text
    assert (f"Opened “{support}”." in page, ">Closed</a>" in page) == (True, True)
    assert member.contents(**IN_SUPPORT) == [ROTA]
