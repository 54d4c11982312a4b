"""What the panel shows and does, through the routes that the plugins call."""

import json
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from memories.curate import briefings, groups, upkeep
from memories.models import Briefing, Memory, Progress, Source
from tests.support import dump
from tests.support.llm import Raw, fact, facts
from tests.support.people import work

TURN = "openwebui:m1"
KAYAK = "I keep my kayak in the garage behind the bakery."
ASKED = "Where is my kayak kept?"
NAME = "My name is Ada Quill."
BRIEFLY = "Always answer in one paragraph."
LISBON, PORTO = "I live in Lisbon.", "I live in Porto."
RECALLED, LEARNT, WAITING = (
    "Recalled for this answer",
    "From your message",
    "Waiting for your answer",
)


class Panel:
    def __init__(self, person, act=None, answer_id="a1", source_id=TURN):
        self.person = person
        asked = {"answer_id": answer_id, "source_id": source_id, "act": act}
        self.drawn = person.call("post", "openwebui/panel", asked)
        self.sections = {section["title"]: section for section in self.drawn["sections"]}

    def texts(self, title):
        return [line["text"] for line in self.sections[title]["lines"]]

    def line(self, text):
        lines = [line for section in self.drawn["sections"] for line in section["lines"]]
        return next(line for line in lines if text in line["text"])

    def offers(self, text):
        return {action["label"]: action for action in self.line(text)["actions"]}

    def press(self, line, label, **typed):
        return Panel(self.person, self.offers(line)[label]["act"] | typed)


def answered(person, text=ASKED, answer_id="a1", **options):
    """Recalls and records as the filter does."""
    recalled = person.briefing(text, brief=True, **options)
    record = {"answer_id": answer_id, "chat_id": "c1", "given": recalled["given"]}
    person.call("post", "openwebui/briefings", record | {"expects_turn": True})
    return recalled


def said(person, text):
    answered(person, text)
    person.say(text, id=TURN, chat_id="c1")
    return Panel(person)


def notices(person, source_id=TURN):
    return person.call("post", "openwebui/notices", {"source_id": source_id})["notices"]


@pytest.fixture
def kayak(guest):
    return guest.add(KAYAK, in_profile=False)["id"]


@pytest.fixture
def moved(guest, llm):
    guest.add(LISBON, at="2024-01-01T00:00:00Z")
    llm.say(facts(fact(PORTO, "I moved to Porto", action="replace", ids=[1])))
    return said(guest, "Big news, I moved to Porto")


def test_it_shows_what_the_answer_was_given_and_why(guest, kayak):
    guest.add(NAME, in_profile=True)
    guest.add(BRIEFLY, kind="instruction")
    guest.add("The boiler was serviced by Holt & Sons.", in_profile=False)
    assert answered(guest)["count"] == 1
    panel = Panel(guest)
    assert panel.texts(RECALLED) == [KAYAK]
    assert "shares words" in panel.line(KAYAK)["note"]
    assert panel.texts("Your profile") == [NAME]
    assert panel.texts("Your instructions") == [BRIEFLY]
    assert "boiler" not in json.dumps(panel.drawn)


def test_of_the_profile_what_the_message_called_for_is_listed_as_recalled(guest):
    guest.add(KAYAK, in_profile=True)
    answered(guest)
    panel = Panel(guest)
    assert panel.texts(RECALLED) == [KAYAK]
    assert "Not in my profile" in panel.offers(KAYAK)


def test_what_found_no_room_in_the_block_is_not_listed(guest, kayak):
    assert answered(guest, max_chars=50)["context"] == ""
    assert Panel(guest).texts(RECALLED) == []


def test_it_says_when_recall_is_off(guest, kayak):
    guest.call("patch", "settings", {"recall": False})
    answered(guest)
    assert "turned recall off" in Panel(guest).sections[RECALLED]["note"]


def test_what_was_replaced_since_is_told_from_what_was_given_as_past(guest, moved):
    assert moved.line(LISBON)["label"] == "Since replaced"
    Memory.objects.filter(content=LISBON).update(pinned=True)
    answered(guest, "Where did I live before?", answer_id="a2")
    line = Panel(guest, answer_id="a2").line(LISBON)
    assert (line["label"], line["note"][:24]) == ("Past", "You asked about the past")


def test_more_lines_take_no_more_queries(guest, support):
    guest.join(support)

    def queries(answer_id, count):
        items = [{"content": f"My locker at {answer_id} is number {n}."} for n in range(count)]
        ids = guest.add_all([item | {"scope": "folder:gym"} for item in items])
        for memory_id in ids:
            guest.call("patch", f"memories/{memory_id}", {"tags": ["changed"]})
        given = [{"id": memory_id, "version": 1, "why": "meaning"} for memory_id in ids]
        guest.call("post", "openwebui/briefings", {"answer_id": answer_id, "given": given})
        with CaptureQueriesContext(connection) as made:
            assert len(Panel(guest, answer_id=answer_id).texts(RECALLED)) == count
        return len(made)

    assert queries("school", 1) >= queries("work", 6)


def test_a_later_search_adds_to_the_record(guest, kayak):
    answered(guest, "Tell me a joke about penguins")
    found = [{"id": kayak, "version": 1, "why": "searched"}]
    guest.call("post", "openwebui/briefings", {"answer_id": "a1", "given": found})
    assert "searched" in Panel(guest).line(KAYAK)["note"]


def test_each_answer_has_its_own_record(guest, kayak):
    answered(guest)
    assert "no record" in Panel(guest, answer_id="a2").sections[RECALLED]["note"]


def test_the_record_holds_no_words_so_forgetting_reaches_it(guest, kayak):
    answered(guest)
    after = Panel(guest).press(KAYAK, "Forget")
    assert after.drawn["done"] == "Forgotten."
    assert after.texts(RECALLED) == []
    assert "1 memory that you have since forgotten" in after.sections[RECALLED]["note"]
    assert "kayak" not in dump.everything()


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("forget", {"chat_id": "c1"}),
        ("openwebui/chats/deleted", {"chat_ids": ["c1"]}),
        ("wipe", {"layer": "personal", "confirm": True}),
    ],
)
def test_the_record_goes_with_its_chat_and_with_a_wipe(guest, kayak, route, body):
    answered(guest)
    guest.call("post", route, body)
    assert not Briefing.objects.exists()


def test_the_record_is_kept_for_its_stated_time(guest, kayak):
    for answer_id, days in (("old", briefings.DAYS + 1), ("recent", briefings.DAYS - 1)):
        answered(guest, answer_id=answer_id)
        then = timezone.now() - timedelta(days=days)
        Briefing.objects.filter(answer_id=answer_id).update(created_at=then)
    upkeep.run()
    assert [briefing.answer_id for briefing in Briefing.objects.all()] == ["recent"]


def test_another_person_gets_nothing_of_it_whatever_ids_they_send(guest, outsider, kayak, moved):
    theirs = [{"id": kayak, "version": 1, "why": "meaning"}]
    outsider.call("post", "openwebui/briefings", {"answer_id": "a1", "given": theirs})
    acts = [action["act"] for action in moved.offers(PORTO).values()]
    before = dump.everything()
    for act in acts:
        panel = Panel(outsider, act | {"text": "Mine now."})
        assert panel.drawn["error"]
        assert not [section for section in panel.drawn["sections"] if section["lines"]]
    assert dump.everything() == before
    assert notices(outsider) == []


def test_it_says_that_the_message_is_being_read_and_then_fills_in(guest, llm):
    llm.say(facts(fact(PORTO, "I live in Porto")))
    answered(guest, PORTO)
    assert Panel(guest).drawn["reading"]
    guest.retain(PORTO, id=TURN)
    assert "Still reading" in Panel(guest).sections[LEARNT]["note"]
    work()
    panel = Panel(guest)
    assert not panel.drawn["reading"]
    assert (panel.texts(LEARNT), panel.line(PORTO)["label"]) == ([PORTO], "Added")
    assert notices(guest) == []


def test_it_stops_waiting_for_a_turn_that_never_came(guest):
    answered(guest)
    Briefing.objects.update(created_at=timezone.now() - timedelta(hours=1))
    panel = Panel(guest)
    assert not panel.drawn["reading"]
    assert "did not read" in panel.sections[LEARNT]["note"]


def test_it_says_when_learning_is_off(guest):
    guest.call("patch", "settings", {"capture": False})
    said(guest, PORTO)
    guest.call("patch", "settings", {"capture": True})
    assert "turned off" in Panel(guest).sections[LEARNT]["note"]


def test_a_replacement_shows_what_went_gives_notice_and_can_be_undone(guest, moved):
    line = moved.sections[LEARNT]["lines"][0]
    assert (line["label"], line["text"], line["before"]) == ("Replaced", PORTO, [LISBON])
    assert notices(guest) == [f"Memory replaced: “{LISBON}” is now “{PORTO}”"]
    after = moved.press(PORTO, "Undo")
    assert guest.contents() == [LISBON]
    assert after.line(PORTO)["label"] == "Undone"
    assert "Undo" not in after.offers(PORTO)
    assert LISBON in after.line(PORTO)["note"]
    line = after.press(LISBON, "Forget").line(PORTO)
    assert line["note"] == "This is no longer remembered."


def test_each_notice_is_given_once_even_if_a_later_answers_tool_adds_one(guest, moved):
    guest.add("I am allergic to peanuts.", at="2024-01-01T00:00:00Z")
    assert len(notices(guest)) == 1
    assert notices(guest) == []
    noted = {"content": "I have a peanut allergy.", "message_id": "m1"}
    guest.call("post", "openwebui/remember", noted)
    [notice] = notices(guest)
    assert notice.startswith("Memory reworded: “I am allergic to peanuts.”")


def test_taking_a_message_back_gives_notice_and_can_be_restored(guest, moved):
    chat = [
        {"role": "user", "content": "Big news, I moved to Porto"},
        {"role": "assistant", "content": "Congratulations!"},
        {"role": "user", "content": "Forget that"},
    ]
    guest.say(chat, id="openwebui:m2", chat_id="c1")
    assert notices(guest, "openwebui:m2") == [f"Memory removed: “{PORTO}”"]
    panel = Panel(guest, answer_id="a2", source_id="openwebui:m2")
    assert panel.line(PORTO)["label"] == "Removed"
    panel.press(PORTO, "Restore")
    assert PORTO in guest.contents()


def test_what_a_forgotten_memory_had_replaced_can_be_restored(guest, moved):
    moved.press(PORTO, "Forget").press(LISBON, "Restore")
    assert guest.contents() == [LISBON]


def test_a_change_says_what_has_since_become_of_its_memory(guest, moved):
    guest.call("delete", f"memories/{Memory.objects.get(content=PORTO).pk}")
    assert Panel(guest).line(PORTO)["label"] == "Replaced, since removed"


def test_a_merge_is_told_in_one_notice_and_its_parts_warn_of_the_whole(guest, llm):
    parts, whole = ["I have a dog.", "My dog is called Rex."], "I have a beagle called Rex."
    guest.add_all([{"content": part, "at": "2024-01-01T00:00:00Z"} for part in parts])
    llm.say(facts(fact(whole, "Rex is a beagle", action="merge", ids=[1, 2])))
    panel = said(guest, "My dog Rex is a beagle")
    [notice] = notices(guest)
    assert notice.endswith(f"are now “{whole}”")
    assert "merged into" in panel.offers(parts[0])["Forget"]["confirm"]
    panel.press(whole, "Undo").press(whole, "Forget")
    assert sorted(guest.contents()) == parts


def test_a_removal_gives_notice_and_can_be_undone(guest, kayak):
    panel = said(guest, "Forget that I keep my kayak in the garage behind the bakery")
    assert panel.sections[LEARNT]["lines"][0]["label"] == "Removed"
    assert notices(guest) == [f"Memory removed: “{KAYAK}”"]
    panel.press(KAYAK, "Undo")
    assert guest.contents() == [KAYAK]


def test_what_the_model_noted_counts_as_the_messages(guest):
    guest.call("post", "openwebui/remember", {"content": KAYAK, "message_id": "m1"})
    guest.call("post", "openwebui/remember", {"content": NAME, "message_id": "m10"})
    assert Panel(guest).texts(LEARNT) == [KAYAK]


def test_what_the_model_repeated_or_was_refused_is_shown(guest, kayak):
    for content in (KAYAK, "My password is hunter2-Xy99!"):
        guest.call("post", "openwebui/remember", {"content": content, "message_id": "m1"})
    lines = Panel(guest).sections[LEARNT]["lines"]
    assert [line["label"] for line in lines] == ["Already known", "Not kept"]


def test_a_suggestion_stays_listed_once_it_is_sent(guest, llm):
    claim = "Water boils at 100 C at sea level."
    llm.say(facts(fact(claim, claim, layer="public")))
    panel = said(guest, claim)
    assert panel.sections[LEARNT]["note"] == "Nothing changes until you answer."
    assert (
        panel.press(claim, "Send to the moderators").line(claim)["label"] == "With the moderators"
    )


def test_a_secret_in_an_edit_is_masked(guest, kayak):
    answered(guest)
    after = Panel(guest).press(KAYAK, "Edit", text=f"{KAYAK} My password is hunter2-Xy99!")
    assert after.line(KAYAK)["label"] == "Since reworded"
    assert "hunter2" not in json.dumps(after.drawn) + dump.everything()


def test_a_repeat_is_shown_as_known(guest, kayak):
    assert said(guest, f"Remember that {KAYAK}").line(KAYAK)["label"] == "Already known"


def test_an_edit_shows_beside_the_wording_that_the_answer_got(guest, kayak):
    answered(guest)
    stale = Panel(guest)
    after = stale.press(KAYAK, "Edit", text="I keep my kayak at the club.")
    assert after.line("the club")["before"] == [KAYAK]
    again = stale.press(KAYAK, "Edit", text="I sold my kayak.")
    assert "has changed since" in again.drawn["error"]
    assert guest.contents() == ["I keep my kayak at the club."]


@pytest.mark.parametrize("text", ["", "x" * 10_001])
def test_an_edit_that_is_refused_says_why_in_the_panel(guest, kayak, text):
    answered(guest)
    after = Panel(guest).press(KAYAK, "Edit", text=text)
    assert after.drawn["error"]
    assert after.texts(RECALLED) == [KAYAK]


@pytest.mark.parametrize(
    ("fields", "label", "changed", "way_back"),
    [
        ({}, "Pin", ("pinned", True), "Unpin"),
        ({"in_profile": True}, "Not in my profile", ("in_profile", False), "Allow in my profile"),
        ({"kind": "instruction"}, "Pause", ("status", "paused"), "Resume"),
    ],
)
def test_each_switch_has_a_way_back(guest, fields, label, changed, way_back):
    memory_id = guest.add(KAYAK, **fields)["id"]
    answered(guest)
    name, value = changed
    after = Panel(guest).press(KAYAK, label)
    assert guest.memory(memory_id)[name] == value
    after.press(KAYAK, way_back)
    assert guest.memory(memory_id)[name] != value


def test_never_remembering_a_topic_erases_that_memory_and_offers_the_others(guest, kayak):
    asthma, insulin = "I have asthma.", "I take insulin for my diabetes."
    guest.add_all([{"content": asthma}, {"content": insulin}])
    answered(guest, "Can I run with my asthma?")
    after = Panel(guest).press(asthma, "Never remember this topic", text="my health")
    assert guest.call("get", "settings")["never_remember"] == ["my health"]
    assert sorted(guest.contents()) == sorted([KAYAK, insulin])
    assert after.texts("Already known on “my health”")[0] == insulin
    after.press("Erase this memory too", "Erase")
    assert (guest.contents(), guest.namespace.new_topics) == ([KAYAK], [])


def test_the_others_on_a_topic_can_be_kept(guest):
    guest.add("I have asthma.")
    panel = said(guest, "Never remember anything about my health")
    assert "my health" in panel.line("“Never remember” list")["note"]
    elsewhere = Panel(guest, answer_id="a2", source_id="openwebui:m2")
    assert list(elsewhere.sections) == [LEARNT, RECALLED]
    after = panel.press("Erase this memory too", "Keep")
    assert not [title for title in after.sections if title.startswith("Already known")]
    assert guest.contents() == ["I have asthma."]


def test_without_a_topic_nothing_is_erased(guest, kayak):
    answered(guest)
    after = Panel(guest).press(KAYAK, "Never remember this topic", text=" ")
    assert "needs a word" in after.drawn["error"]
    assert guest.contents() == [KAYAK]


def test_a_team_gets_only_the_text_that_was_confirmed(guest, kayak, support, service):
    answered(guest)
    assert "Share with a team" not in Panel(guest).offers(KAYAK)
    guest.join(support)
    panel = Panel(guest)
    other = groups.named(service, "sales", "Sales")
    text = "The kayak is behind the bakery."
    assert panel.press(KAYAK, "Share with a team", text=text, choice=other.key).drawn["error"]
    assert panel.press(KAYAK, "Share with a team", text="", choice=support.key).drawn["error"]
    after = panel.press(KAYAK, "Share with a team", text=text, choice=support.key)
    assert after.drawn["done"] == "Shared with Support."
    shared = Memory.objects.exclude(namespace=guest.namespace)
    assert [(memory.namespace, memory.content) for memory in shared] == [(support, text)]


def test_a_teams_memory_can_be_edited_and_is_hidden_once_one_has_left(guest, support, colleague):
    memory_id = colleague.add("Refunds take five days.", team=support)["id"]
    answered(guest.join(support), "How long do refunds take?")
    panel = Panel(guest)
    assert panel.line("Refunds")["label"] == "Team: Support"
    assert list(panel.offers("Refunds")) == ["Edit for the team"]
    assert Panel(guest, {"do": "forget", "memory": memory_id}).drawn["error"]
    panel.press("Refunds", "Edit for the team", text="Refunds take three days.")
    assert colleague.memory(memory_id)["content"] == "Refunds take three days."
    support.memberships.filter(person=guest.user).delete()
    assert "Refunds" not in json.dumps(Panel(guest).drawn)


def test_a_public_memory_can_be_reported(guest, moderator):
    moderator.add("The office closes at six.", layer="public")
    answered(guest, "When does the office close?")
    Panel(guest).press("office", "Report", text="It is seven now.")
    [report] = moderator.call("get", "moderation/reports")["results"]
    assert report["note"] == "It is seven now."


def test_a_question_about_this_message_is_answered_there(guest, llm):
    guest.call("patch", "settings", {"ask_first": True})
    llm.say(facts(fact(NAME, "My name is Ada Quill")), facts(fact(PORTO, "I live in Porto")))
    guest.say(NAME)
    panel = said(guest, PORTO)
    assert panel.texts(WAITING) == [PORTO]
    after = panel.press(PORTO, "Keep")
    assert WAITING not in after.sections
    assert guest.contents() == [PORTO]
    assert after.texts(LEARNT) == [PORTO]
    assert "already been answered" in panel.press(PORTO, "Discard").drawn["error"]


def test_a_conflict_with_a_pinned_memory_is_settled_there(guest, llm):
    guest.add(LISBON, at="2024-01-01T00:00:00Z", pinned=True)
    llm.say(facts(fact(PORTO, "I moved to Porto", action="replace", ids=[1])))
    panel = said(guest, "Big news, I moved to Porto")
    assert LISBON in panel.line(PORTO)["note"]
    panel.press(PORTO, "Keep the newer")
    assert guest.contents() == [PORTO]


def test_a_request_to_share_is_confirmed_there(guest, support):
    chat = [{"role": "user", "content": "Remember for the support team that refunds take 5 days."}]
    guest.join(support).call("post", "openwebui/shares", {"id": TURN, "messages": chat})
    panel = Panel(guest)
    assert panel.line("Refunds")["label"] == "Share this with Support?"
    assert panel.press("Refunds", "Share").drawn["done"] == "Shared with Support."


def test_a_message_that_could_not_be_read_can_be_tried_again(guest, llm, settings):
    settings.LLM_RETRY_DELAYS = []
    llm.say(Raw(500))
    panel = said(guest, PORTO)
    assert Source.objects.get().status == Progress.FAILED
    assert panel.press("could not be read", "Try again").drawn["reading"]
    llm.say(Raw(500))
    work()
    after = panel.press("could not be read", "Dismiss")
    assert "you dismissed it" in after.sections[LEARNT]["note"]
