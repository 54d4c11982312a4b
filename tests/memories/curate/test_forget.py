import pytest
from django.utils import timezone

from memories.curate import editing, merge, moderation
from memories.models import ForgottenChat, Memory, Source
from tests.support import dump
from tests.support.llm import Raw, fact, facts
from tests.support.people import work


def forget(person, **what):
    person.call("post", "forget", what, 204)


def wipe(person, layer="personal", status=204):
    person.call("post", "wipe", {"layer": layer, "confirm": True}, status)


def stored(word):
    return word.lower() in dump.everything().lower()


def chat(*texts):
    return [{"role": "user", "content": text} for text in texts]


def test_a_forgotten_memory_leaves_no_wording_quote_or_tag(owner):
    [result] = owner.say("Remember that I play the oboe")["results"]
    owner.call(
        "patch", f"memories/{result['id']}", {"content": "I play the bassoon", "tags": ["woodwind"]}
    )
    owner.add("I play the drums on Fridays")
    assert all(map(stored, ["oboe", "bassoon", "woodwind"]))
    forget(owner, memory_ids=[result["id"]])
    assert not any(map(stored, ["oboe", "bassoon", "woodwind"]))
    assert stored("drums")


def test_a_quote_that_two_memories_share_goes_with_either(owner, llm):
    said = "I play the oboe and I live in Tartu"
    llm.say(facts(fact("User plays the oboe", said), fact("User lives in Tartu", said)))
    oboe, _ = owner.say(said)["results"]
    forget(owner, memory_ids=[oboe["id"]])
    assert not stored("oboe")
    assert owner.contents() == ["User lives in Tartu"]


def test_a_separate_quote_from_the_same_turn_stays(owner):
    oboe, tartu = owner.say("Remember that I play the oboe. Remember that I live in Tartu.")[
        "results"
    ]
    forget(owner, memory_ids=[oboe["id"]])
    assert "Tartu" in owner.memory(tartu["id"])["sources"][0]["quote"]


def test_it_stays_gone_when_the_chat_is_sent_again_with_a_new_turn(owner):
    [result] = owner.say("Remember that I play the oboe", id="1", chat_id="c")["results"]
    forget(owner, memory_ids=[result["id"]])
    owner.say("Remember that I play the oboe", id="1", chat_id="c")
    owner.say(chat("Remember that I play the oboe", "Thanks!"), id="2", chat_id="c")
    assert not stored("oboe")


def test_a_memory_goes_with_its_last_source(owner):
    for turn in ("1", "2"):
        owner.say("Remember that I play the oboe", id=turn)
    forget(owner, source_ids=["1"])
    assert owner.contents() == ["I play the oboe"]
    forget(owner, source_ids=["2"])
    assert not stored("oboe")


def test_a_source_that_is_forgotten_before_it_arrives_is_ignored(owner):
    forget(owner, source_ids=["late"])
    assert owner.say("Remember that I play the oboe", id="late")["status"] == "forgotten"
    assert not stored("oboe")


def test_forgetting_a_chat_takes_its_done_waiting_and_late_turns(owner):
    before = timezone.now()
    owner.say("Remember that I play the oboe", chat_id="c")
    owner.say("Remember that I live in Tartu", chat_id="other")
    owner.retain("Remember that I keep bees", chat_id="c")
    forget(owner, chat_id="c")
    owner.say("Remember that I like otters", chat_id="c", at=before)
    assert not any(map(stored, ["oboe", "keep bees", "otters"]))
    assert owner.contents() == ["I live in Tartu"]


def test_a_forgotten_chat_can_go_on(owner):
    forget(owner, chat_id="c")
    owner.say("Remember that I play the oboe", chat_id="c")
    assert owner.contents() == ["I play the oboe"]


def test_a_turn_that_slipped_in_while_its_chat_was_being_forgotten_is_dropped(owner):
    job = owner.retain("Remember that I play the oboe", chat_id="c")
    ForgottenChat.objects.create(namespace=owner.namespace, chat_id="c", at=timezone.now())
    work()
    assert owner.status(job)["status"] == "forgotten"
    assert not stored("oboe")


def test_a_waiting_turn_loses_the_forgotten_words_from_its_context(owner):
    [result] = owner.say("Remember that I play the oboe", chat_id="c")["results"]
    owner.retain(
        chat("Remember that I play the oboe", "Remember that I live in Tartu"), chat_id="c"
    )
    forget(owner, memory_ids=[result["id"]])
    assert not stored("oboe")
    work()
    assert owner.contents() == ["I live in Tartu"]


def test_a_half_failed_turn_cannot_bring_its_memory_back(owner, llm):
    llm.default = Raw(401)
    status = owner.say("Remember that I play the oboe")
    assert status["status"] == "failed"
    forget(owner, memory_ids=[status["results"][0]["id"]])
    assert owner.status(status)["status"] == "forgotten"
    assert not stored("oboe")


class TestMerged:
    @pytest.fixture(autouse=True)
    def _merged(self, owner):
        self.parts = [owner.add(text)["id"] for text in ("I play the oboe", "I live in Tartu")]
        self.whole = merge.merge(owner.caller, self.parts).pk

    def test_forgetting_the_whole_takes_its_parts(self, owner):
        forget(owner, memory_ids=[self.whole])
        assert not Memory.objects.exists()

    def test_forgetting_a_part_takes_the_whole_and_frees_the_rest(self, owner):
        forget(owner, memory_ids=self.parts[:1])
        assert not stored("oboe")
        assert owner.contents() == ["I live in Tartu"]

    def test_forgetting_a_part_takes_the_whole_even_after_an_undo(self, owner):
        merge.unmerge(owner.caller, self.whole)
        forget(owner, memory_ids=self.parts[:1])
        assert not stored("oboe")
        assert owner.contents() == ["I live in Tartu"]


def test_someone_elses_ids_are_ignored_without_a_word(owner, outsider):
    [result] = owner.say("Remember that I play the oboe", id="1", chat_id="c")["results"]
    forget(outsider, memory_ids=[result["id"]], source_ids=["1"], chat_id="c")
    wipe(outsider)
    assert owner.memory(result["id"])["sources"][0]["quote"]


def test_only_a_moderator_erases_an_approved_memory_and_a_refusal_erases_nothing(owner, moderator):
    public, own = (
        owner.add("The office closes at six", "public")["id"],
        owner.add("I play the oboe")["id"],
    )
    moderation.approve(moderator.caller, public)
    owner.call("post", "forget", {"memory_ids": [public, own]}, 403)
    assert Memory.objects.count() == 2
    forget(moderator, memory_ids=[public])
    assert not stored("closes at six")


def test_an_empty_request_is_refused_rather_than_taken_for_everything(owner):
    owner.say("Remember that I play the oboe")
    for body in ({}, {"chat_id": ""}, {"memory_ids": [], "source_ids": []}):
        owner.call("post", "forget", body, 400)
    for body in ({"layer": "personal"}, {"layer": "personal", "confirm": False}):
        owner.call("post", "wipe", body, 400)
    assert owner.contents() == ["I play the oboe"]


def test_after_a_wipe_no_table_holds_any_of_the_persons_text(owner, outsider, moderator, llm):
    outsider.add("I collect stamps")
    edited = owner.add("I play the oboe", title="Marmot", tags=["quince"])["id"]
    editing.edit(owner.caller, edited, content="I play the bassoon")
    editing.trash(owner.caller, owner.add("I fear wasps")["id"])
    merge.merge(owner.caller, [owner.add(text)["id"] for text in ("I grow leeks", "I own a kayak")])
    owner.add("The canteen serves goulash", "public")
    moderation.reject(
        moderator.caller, owner.add("The lift is haunted", "public")["id"], "It is not."
    )
    moderation.report(
        owner.caller, moderator.add("The office closes at six", "public")["id"], "Balderdash"
    )
    llm.say(facts(fact("User lives in Tartu", "I live in Tartu")), Raw(401))
    owner.say("I live in Tartu", places={"folder:1": "Divorce"})
    owner.say("I have gout")
    owner.retain("I dislike marzipan")
    words = [
        "oboe",
        "marmot",
        "quince",
        "bassoon",
        "wasps",
        "leeks",
        "kayak",
        "goulash",
        "haunted",
        "balderdash",
        "tartu",
        "divorce",
        "gout",
        "marzipan",
    ]
    assert [word for word in words if not stored(word)] == []
    wipe(owner)
    work()
    assert list(filter(stored, words)) == []
    assert outsider.contents() == ["I collect stamps"]


def test_a_wipe_keeps_tombstones_and_what_was_approved(owner, moderator):
    owner.say("Remember that I play the oboe", id="1")
    moderation.approve(moderator.caller, owner.add("The office closes at six", "public")["id"])
    wipe(owner)
    assert owner.say("Remember that I play the oboe", id="1")["status"] == "forgotten"
    assert Source.objects.count() == 1
    assert owner.contents(layer="public") == ["The office closes at six"]


def test_only_an_admin_wipes_the_public_layer(owner, moderator, admin):
    owner.add("I play the oboe")
    moderator.add("The office closes at six", "public")
    wipe(owner, "public", 403)
    wipe(moderator, "public", 403)
    wipe(admin, "public")
    assert not stored("closes at six")
    assert stored("oboe")


@pytest.mark.parametrize("is_still_open", [True, False])
def test_erased_words_leave_a_question_about_a_memory_that_is_only_alike(owner, is_still_open):
    named = owner.add("My locker is 214.")["id"]
    owner.call("delete", f"memories/{named}")
    alike = owner.add("My locker is 352.")["id"]
    owner.say("Forget that my locker is 214.")
    [question] = owner.call("get", "reviews")["results"]
    assert question["note"] == "Forget that my locker is 214."
    if not is_still_open:
        owner.call("delete", f"memories/{alike}")
    owner.call("post", "forget", {"memory_ids": [named]})
    assert "locker is 214" not in dump.everything()
