"""A personal memory reaches a team only as a copy that its owner sends."""

from datetime import timedelta

import pytest
from django.utils import timezone

from memories.curate import groups
from memories.models import Memory, SiteSettings
from tests.support import importing
from tests.support.forms import Form

PRINTER = "The printer on the third floor only takes A4 paper."
ASKED = "which paper does the third floor printer take?"
IN_SUPPORT = {"layer": "team", "team": "support"}


def share(person, memory_id, status=None, **words):
    return person.call("post", f"memories/{memory_id}/share", {"team": "support", **words}, status)


def test_the_team_gets_the_text_and_nothing_around_it(member, colleague):
    member.say("Please remember that my boss jams the printer with A3", chat_id="private-chat")
    own = member.namespace.memories.get(content__contains="printer")
    member.call("patch", f"memories/{own.pk}", {"title": "Gripe", "tags": ["boss"], "pinned": True})
    copy = share(member, own.pk, content=PRINTER)["id"]
    seen = colleague.memory(copy)
    assert (seen["content"], seen["pinned"], seen["sources"]) == (PRINTER, False, [])
    everything = [
        seen,
        colleague.call("get", f"memories/{copy}/revisions"),
        colleague.browser.get(f"/memories/{copy}").text,
    ]
    for private in ("boss", "Gripe", "private-chat", str(own.pk)):
        assert private not in str(everything)


def test_the_copy_outlives_the_original(member, colleague):
    own = member.add(PRINTER)["id"]
    share(member, own)
    member.call("post", "forget", {"memory_ids": [own]})
    assert colleague.recalled(ASKED) == [PRINTER]


def test_sharing_twice_makes_one_copy(member, colleague):
    own = member.add(PRINTER)["id"]
    assert [share(member, own)["outcome"] for _ in range(2)] == ["stored", "duplicate"]
    assert colleague.contents(**IN_SUPPORT) == [PRINTER]


@pytest.mark.parametrize(
    ("limit", "within"),
    [({"local_only": True}, {"model": "llama"}), ({"scope": "model:it"}, {"scopes": ["model:it"]})],
)
def test_the_copy_keeps_the_originals_limit(member, colleague, limit, within):
    SiteSettings.objects.update(trusted_models=["llama"])
    share(member, member.add(PRINTER, **limit)["id"])
    assert colleague.recalled(ASKED, model="cloud") == []
    assert colleague.recalled(ASKED, **within) == [PRINTER]


@pytest.mark.parametrize("lifted", [{"local_only": False}, {"scope": ""}, {"scope": "model:other"}])
def test_a_colleague_cannot_lift_the_limit(member, colleague, lead, lifted):
    copy = share(member, member.add(PRINTER, local_only=True, scope="model:it")["id"])["id"]
    colleague.call("patch", f"memories/{copy}", lifted, status=403)
    colleague.call("patch", f"memories/{copy}", {"tags": ["printer"]})
    member.call("patch", f"memories/{copy}", lifted)
    lead.call("patch", f"memories/{copy}", {"local_only": False, "scope": ""})
    assert colleague.recalled(ASKED) == [PRINTER]


def test_sharing_what_a_colleague_said_puts_no_limit_on_their_entry(member, colleague, support):
    entry = colleague.add(PRINTER, team=support)["id"]
    soon = (timezone.now() + timedelta(days=3)).isoformat()
    share(member, member.add(PRINTER, local_only=True, expires_at=soon)["id"])
    kept = colleague.memory(entry)
    assert (kept["local_only"], kept["expires_at"]) == (False, None)


def test_what_is_shared_outlives_a_passage_that_said_the_same(member, colleague):
    job = importing.bring(colleague, PRINTER, "printers.md", **IN_SUPPORT)
    reworded = "The third floor printer only takes A4 paper."
    share(member, member.add(reworded)["id"])
    importing.undo(colleague, job)
    assert colleague.contents(**IN_SUPPORT) == [reworded]


def test_the_copy_ends_when_the_original_does(member):
    own = member.add(PRINTER, expires_at=(timezone.now() + timedelta(days=3)).isoformat())["id"]
    copy = share(member, own)["id"]
    assert member.memory(copy)["expires_at"] == member.memory(own)["expires_at"]


def test_an_instruction_is_shared_as_a_note(member, colleague):
    copy = share(member, member.add("Always answer in French.", kind="instruction")["id"])["id"]
    assert colleague.memory(copy)["kind"] == "fact"
    assert colleague.briefing("hello")["standing"] == []


def test_only_a_member_shares_and_only_their_own_live_memory(member, colleague, outsider):
    own = member.add(PRINTER)["id"]
    share(colleague, own, status=404)
    share(outsider, outsider.add(PRINTER)["id"], status=404)
    member.call("delete", f"memories/{own}")
    share(member, own, status=409)
    assert not Memory.objects.filter(namespace__layer="team").exists()


def test_the_page_picks_no_team_of_several_and_keeps_what_was_typed(member, service, support):
    member.join(groups.named(service, "sales", "Sales"))
    own = member.add(PRINTER)["id"]
    form = Form.open(member, f"/memories/{own}/share", "main form")
    assert form.refused(content="A4 only.").values["content"] == ["A4 only."]
    form.save(team=support.key)
    assert member.contents(**IN_SUPPORT) == [PRINTER]
    assert "” with Support." in member.browser.get(f"/memories/{own}").text


def test_an_i_gets_its_name(member):
    share(member, member.add("I am allergic to cats.")["id"])
    assert member.contents(**IN_SUPPORT) == ["member: I am allergic to cats."]
    form = Form.open(
        member, f"/memories/{member.add('I am on call in May.')['id']}/share", "main form"
    )
    assert form.values["content"] == ["member: I am on call in May."]


def test_the_page_says_so_when_one_has_left_meanwhile(member, service):
    form = Form.open(member, f"/memories/{member.add(PRINTER)['id']}/share", "main form")
    groups.follow(service, member.user, {})
    assert "You are no longer in this team." in form.save().text
    assert Memory.objects.count() == 1
