import pytest

from tests.support.curation import keep
from tests.support.dump import everything


@pytest.fixture
def person(guest):
    """Whom a service acts for, as the filter does."""
    keep(guest, "I am allergic to walnuts.", "I live in Leeds.")
    guest.call("patch", "settings", {"capture": False})
    return guest


def test_a_request_to_forget_is_honoured_and_nothing_else_is_kept(person, llm):
    said = "Forget that I am allergic to walnuts. Remember that I breed axolotls."
    job = person.retain(said, chat_id="chat", places={"folder:clinic": "Clinic"})
    assert [result["outcome"] for result in person.status(job)["results"]] == ["retired"]
    assert person.contents() == ["I live in Leeds."]
    assert not llm.requests
    assert ("axolotl" in everything(), "clinic" in everything()) == (False, False)


def test_a_turn_that_is_sent_again_forgets_nothing_that_was_restored(person):
    person.retain("Forget that I live in Leeds.", id="turn")
    [trashed] = person.call("get", "memories", {"status": "trashed"})["results"]
    person.call("post", f"memories/{trashed['id']}/restore")
    person.retain("Forget that I live in Leeds.", id="turn")
    assert "I live in Leeds." in person.contents()


def test_a_topic_never_to_remember_is_listed(person):
    person.retain("Never remember anything about my health.")
    assert person.namespace.never_remember == ["my health"]


@pytest.mark.parametrize(
    "said", ["I moved to Porto.", "Remember that I row.", "Forget the intro, just show the code."]
)
def test_any_other_turn_leaves_only_its_id(person, said):
    person.say(said, chat_id="private-chat")
    assert len(person.contents()) == 2
    assert (said in everything(), "private-chat" in everything()) == (False, False)
