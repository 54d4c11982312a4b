from datetime import datetime
from html import escape
from zoneinfo import ZoneInfo

from django.utils import timezone

from memories.models import Memory, SiteSettings, Usage
from memories.pages.base import ZONE_COOKIE
from memories.pages.preview import AN_INSTRUCTION, IN_THE_PROFILE, NO_ROOM, OBSTACLES, PINNED
from memories.recall import usage
from tests.support.curation import keep

QUESTION = "Which instrument do I play?"
OBOE, METRIC, NAME = "I play the oboe.", "Always answer in metric units.", "My name is Ada."


def preview(person, message=QUESTION, **fields):
    return person.browser.post("/preview", {"message": message, **fields}).context


def verdicts(context, group):
    return {verdict.match.memory.content: verdict.why for verdict in context[group]}


def note(person, *contents, in_profile=False, **fields):
    """Memories that are in the profile only if that is asked for."""
    memories = keep(person, *contents, **fields)
    Memory.objects.filter(pk__in=[each.pk for each in memories]).update(in_profile=in_profile)
    return memories


def pause(person, *memories):
    for memory in memories:
        person.call("patch", f"memories/{memory.pk}", {"status": "paused"})


def test_the_preview_is_the_two_blocks_that_the_filter_gets_and_counts_as_no_recall(owner):
    note(owner, OBOE, "My landlord is Mr Aho.")
    note(owner, "The gate code is 4471.", pinned=True)
    note(owner, NAME, in_profile=True)
    owner.add(METRIC, kind="instruction")
    page = owner.browser.post("/preview", {"message": QUESTION})
    usage.flush()
    assert not Usage.objects.exists()
    sent = owner.recall(QUESTION, standing=True)
    for block in ("pinned_context", "relevant_context"):
        assert f"<pre>{escape(sent[block])}</pre>" in page.text
    assert verdicts(page.context, "recalled") == {
        METRIC: AN_INSTRUCTION,
        "The gate code is 4471.": PINNED,
        NAME: IN_THE_PROFILE,
        OBOE: "Shares words with your message",
    }
    assert verdicts(page.context, "missed") == {"My landlord is Mr Aho.": "Not close enough"}


def test_a_memory_that_matches_and_is_in_the_profile_is_listed_once(owner):
    note(owner, OBOE, in_profile=True)
    context = preview(owner)
    assert [verdict.why for verdict in context["recalled"]] == [IN_THE_PROFILE]
    assert context["missed"] == []


def test_a_match_by_meaning_alone_says_so(owner):
    note(owner, "I am an oboist.")
    assert verdicts(preview(owner), "recalled") == {
        "I am an oboist.": "Among the closest in meaning"
    }


def test_an_event_is_there_for_its_date_on_the_persons_own_calendar(owner):
    [dentist] = note(owner, "I see the dentist.")
    # At any moment, one of the two has another day than UTC.
    for zone in ("Pacific/Kiritimati", "Etc/GMT+12"):
        today = datetime.now(ZoneInfo(zone)).date()
        Memory.objects.update(event_from=today, event_until=today)
        owner.browser.cookies[ZONE_COOKIE] = zone
        context = preview(owner, "What's on today?")
        assert "Its date is in the time" in verdicts(context, "recalled")[dentist.content]
        assert today.isoformat() in context["found"].relevant_context


def test_a_replaced_memory_is_there_as_past(owner):
    [tartu] = note(owner, "I live in Tartu.")
    note(owner, "I live in Ghent.", replaces=[tartu.pk])
    why = verdicts(preview(owner, "Which city is it that I used to live in?"), "recalled")
    assert why[tartu.content] == "No longer true, but you ask about the past"


def test_what_does_not_fit_in_its_block_is_a_near_miss(owner):
    [long] = note(owner, "I play the oboe. " * 200, pinned=True)
    [wordy] = note(owner, "Always answer in verse. " * 200, kind="instruction")
    assert verdicts(preview(owner), "missed") == {long.content: NO_ROOM, wordy.content: NO_ROOM}
    sent = owner.recall(QUESTION, standing=True)
    assert str(long.pk) in sent["no_room"]


def test_a_full_first_block_leaves_room_in_the_second(owner):
    note(owner, "Water the ferns. " * 105, pinned=True)
    note(owner, "I play the oboe, " + "and I play it well, " * 10)
    context = preview(owner)
    assert (len(context["recalled"]), context["missed"]) == (2, [])


def test_a_paused_match_or_instruction_says_so(owner):
    pause(owner, *note(owner, OBOE, "My landlord is Mr Aho."))
    pause(owner, *note(owner, METRIC, kind="instruction"))
    page = owner.browser.post("/preview", {"message": QUESTION})
    assert verdicts(page.context, "kept_away") == {OBOE: "Paused", METRIC: "Paused"}
    assert "It would be given nothing" in page.text
    assert "No memory is close enough" not in page.text


def test_a_paused_event_says_so(owner):
    pause(owner, *note(owner, "I see the dentist."))
    Memory.objects.update(event_from=timezone.localdate(), event_until=timezone.localdate())
    away = verdicts(preview(owner, "What's on today?"), "kept_away")
    assert away == {"I see the dentist.": "Paused"}


def test_nothing_of_anothers_and_nothing_trashed_is_shown_as_held_back(owner, outsider):
    pause(outsider, *note(outsider, OBOE))
    [bassoon] = note(owner, "I play the bassoon.", pinned=True, local_only=True)
    owner.call("delete", f"memories/{bassoon.pk}")
    assert preview(owner)["kept_away"] == []


def test_a_scope_and_a_trusted_model_can_be_tried(owner):
    SiteSettings.objects.update(trusted_models=["llama"])
    note(owner, OBOE, scope="folder:1", local_only=True)
    for fields, why in [
        ({}, f"{OBSTACLES['scope']} · {OBSTACLES['local_only']}"),
        ({"scope": "folder:1"}, OBSTACLES["local_only"]),
        ({"model": "llama"}, OBSTACLES["scope"]),
    ]:
        context = preview(owner, **fields)
        assert (context["recalled"], verdicts(context, "kept_away")) == ([], {OBOE: why})
    context = preview(owner, scope="folder:1", model="llama")
    assert (len(context["recalled"]), context["kept_away"]) == (1, [])


def test_the_preview_says_when_recall_is_off(owner):
    owner.call("patch", "settings", {"recall": False})
    assert "you have turned off" in owner.browser.get("/preview").text
