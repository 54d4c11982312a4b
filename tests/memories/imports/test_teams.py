"""Imports into a team's layer, and exports out of it."""

import io
import json

import pytest
from django.core.management import CommandError, call_command

from memories.curate import groups
from memories.models import Import
from tests.support import dump, importing
from tests.support.documents import (
    FIRST,
    SECOND,
    bring,
    by_heading,
    counts,
    into,
    listed,
    passages,
    send,
    texts,
)

RULE = "Refunds need a ticket number."


@pytest.fixture
def approval(support):
    support.approval = True
    support.save()


def test_a_members_rows_are_the_teams_at_once_and_can_be_undone(member, colleague, support):
    sheet = f"content,local_only,scope\n{RULE},,\nThe safe is upstairs.,yes,\nAsk Bo.,,folder:1"
    report = bring(member, sheet, "rules.csv", support)
    assert (report["team"], report["stored"], report["rejected"]) == ("support", 1, 2)
    assert colleague.contents(**into(support)) == [RULE]
    importing.undo(member, report)
    assert not support.memories.exists()


def test_nobody_else_imports_exports_or_lists(member, outsider, admin, support):
    [document] = bring(member, FIRST, team=support)["documents"]
    for stranger in (outsider, admin):
        send(stranger, FIRST, team=support, status=404)
        for route in ("export", "documents"):
            stranger.call("get", route, into(support), 404)
            assert stranger.browser.get(f"/{route}?layer={support.key}").status_code == 404
        for route in ("", "/passages"):
            stranger.call("get", f"documents/{document['id']}{route}", status=404)
        stranger.call("delete", f"documents/{document['id']}", status=404)
        assert stranger.browser.get(f"/documents/{document['id']}").status_code == 404
        pasted = {"text": RULE, "layer": support.key}
        assert stranger.browser.post("/import", pasted).status_code == 404
    with pytest.raises(CommandError, match="no such team"):
        call_command("exportmemories", "--user", "admin", "--team", "support")
    out = io.StringIO()
    call_command("exportmemories", "--user", "member", "--team", "support", stdout=out)
    assert len(json.loads(out.getvalue())["memories"]) == 3


@pytest.mark.parametrize("is_closed", [False, True])
def test_whoever_loses_the_team_loses_their_imports_into_it(member, support, service, is_closed):
    jobs = [bring(member, FIRST, team=support), send(member, SECOND, team=support, preview=True)]
    jobs.append(send(member, RULE, "rules.txt", support))
    if is_closed:
        groups.close(service, "support")
    else:
        support.memberships.all().delete()
    importing.work()
    assert member.call("get", "imports")["results"] == []
    assert "leave.md" not in member.browser.get("/import").text
    for job in jobs:
        for method, route in (("get", ""), ("get", "/rows"), ("post", "/start"), ("post", "/undo")):
            member.call(method, f"imports/{job['id']}{route}", status=404)
        assert member.browser.get(f"/import/{job['id']}").status_code == 404
    assert json.loads(importing.exported(member))["memories"] == []
    member.call("post", "wipe", {"layer": "personal", "confirm": True})
    assert support.memories.filter(status="active").count() == 3


def test_with_approval_rows_wait_and_change_nothing(member, lead, colleague, support, approval):
    entry = lead.add(RULE, team=support)["id"]
    before = lead.memory(entry)
    sheet = f"content,tags,pinned\n{RULE},money,yes\nCalls end at five.,,yes"
    report = bring(member, sheet, "rules.csv", support)
    assert (report["pending"], report["duplicates"], lead.memory(entry)) == (1, 1, before)
    assert colleague.contents(**into(support)) == [RULE]
    importing.undo(member, report)
    assert [str(memory.pk) for memory in support.memories.all()] == [entry]


def test_a_members_version_of_a_document_is_suggested(member, lead, colleague, support, approval):
    bring(lead, FIRST, team=support)
    before = (passages(colleague, team=support), listed(colleague, support))
    for option in ("overwrite", "remove_missing"):
        send(member, SECOND, team=support, status=403, **{option: True})
    member.call("delete", f"documents/{before[1]['leave.md']['id']}", status=403)
    preview = bring(member, SECOND, team=support, preview=True)
    assert "your file lacks stays" in member.browser.get(f"/import/{preview['id']}").text
    importing.undo(member, bring(member, SECOND, team=support))
    assert support.memories.count() == 3
    assert bring(member, SECOND, team=support)["pending"] == 2
    assert counts(bring(member, SECOND, team=support)) == {"unchanged": 3}
    assert (passages(colleague, team=support), listed(colleague, support)) == before
    suggestion = support.memories.get(content__contains="28 days")
    lead.call("post", f"moderation/candidates/{suggestion.pk}/approve")
    holidays = [text for _, text in texts(colleague, team=support) if "Holidays" in text]
    assert holidays == [suggestion.content]
    assert next(iter(by_heading(colleague, team=support))) == "Holidays"
    assert counts(bring(lead, SECOND, team=support)) == {"new": 1, "gone": 1, "unchanged": 2}
    assert list(by_heading(colleague, team=support)) == ["Jury duty", "Sickness", "Holidays"]


def test_a_member_sees_nothing_that_is_not_approved(member, lead, colleague, support, approval):
    bring(colleague, "Quokkas get a day off.", "quokka.md", support)
    bring(colleague, "Quokkas are welcome.", "a.txt", support)
    bring(lead, FIRST.replace("sixteen", "quokka").replace("25", "quokka"), team=support)
    bring(lead, FIRST.replace("25", "quokka"), team=support)
    lead.call("delete", f"memories/{by_heading(lead, team=support)['Holidays']['id']}")
    assert list(listed(member, support)) == ["leave.md"]
    jobs = [bring(member, "QUOKKAS ARE WELCOME", "a.txt", support)]
    jobs.append(send(member, SECOND, team=support, preview=True))
    shown = [member.browser.get(f"/import/{job['id']}").text for job in jobs]
    export = importing.exported(member, **into(support))
    assert len(json.loads(export)["memories"]) == 2
    assert "uokka" not in "".join([*shown, export.decode()])
    assert importing.bring(member, export, "export.json")["stored"] == 2


def test_what_was_sent_before_approval_was_chosen_is_held_to_it(member, support):
    done = bring(member, FIRST, team=support)
    export = importing.exported(member, **into(support))
    jobs = [send(member, SECOND, team=support, overwrite=True)]
    jobs.append(send(member, export, "export.json", support))
    before = texts(member, team=support)
    support.approval = True
    support.save()
    importing.work()
    assert [member.status(job)["status"] for job in jobs] == ["done", "failed"]
    member.call("post", f"imports/{done['id']}/undo", status=403)
    active = support.memories.filter(status="active")
    assert {(str(memory.pk), memory.content) for memory in active} == set(before)


def test_only_its_own_export_brings_a_team_a_past(member, support, service):
    sales = groups.named(service, "sales", "Sales")
    member.join(sales).say("Remember that I keep a quokka.")
    member.call("patch", f"memories/{member.namespace.memories.get().pk}", {"content": RULE})
    bring(member, importing.exported(member), "mine.json", support)
    assert b"quokka" not in importing.exported(member, **into(support))
    member.call("delete", f"memories/{member.add('Ask Bo.', team=support)['id']}")
    export = importing.exported(member, **into(support))
    assert bring(member, export, "theirs.json", sales)["rejected"] == 1
    assert bring(member, export, "theirs.json", support)["duplicates"] == 2


def test_a_wipe_takes_the_teams_documents_and_waiting_imports(member, lead, support):
    bring(member, "Quokkas get a day off.", "quokka.md", support)
    send(member, "Quokkas are welcome.", "quokka.txt", support)
    importing.send(member, RULE)
    lead.call("post", "wipe", into(support) | {"confirm": True})
    assert "quokka" not in dump.everything().lower()
    assert Import.objects.get().layer == "personal"
