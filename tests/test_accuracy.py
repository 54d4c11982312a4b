"""Guards the scores in docs/benchmarks.md."""

import uuid

import pytest

from memories.extraction import trial
from tests.benchmarks import accuracy, capture, handbook, instructions, requests
from tests.support import importing
from tests.support.people import Person

pytestmark = [pytest.mark.slow, pytest.mark.django_db]


def new_person():
    return Person.named(uuid.uuid4().hex)


def test_everyday_requests_recall_what_they_need_and_unrelated_ones_nothing():
    scores = accuracy.everyday(new_person, accuracy.load("everyday.json"))
    assert scores["recall"] >= 0.80
    assert scores["implied"] >= 0.60
    assert scores["silent"] >= 0.65


def test_a_chat_gets_what_it_needs_in_a_small_block():
    scores = accuracy.delivered(new_person, accuracy.load("realistic/everyday.json"))
    assert scores["delivered"] >= 0.92
    assert scores["silent"] >= 0.60
    assert scores["characters"] <= 2600


@pytest.mark.parametrize("path", ["handbook.json", "second/handbook.json"])
def test_a_handbook_answers_employees_and_keeps_out_of_other_chats(moderator, owner, path):
    data = accuracy.load(path)
    for name, text in data["files"].items():
        importing.bring(moderator, text, name, layer="public")
    scores = handbook.score(lambda text: owner.recall(text)["context"], data)
    assert scores["answered"] >= 0.70
    assert scores["silent"] >= 0.80


@pytest.mark.parametrize(("path", "merged"), [("pairs.json", 0.75), ("realistic/pairs.json", 0.45)])
def test_rewordings_merge_and_nothing_true_is_lost(path, merged):
    scores = accuracy.pairs(new_person, accuracy.load(path))
    assert scores["lost"] == []
    assert scores["merged"] >= merged


def test_with_no_llm_facts_are_kept_and_little_junk():
    scores = capture.chats(new_person, trial.read())
    assert scores["kept"] >= 0.52
    assert scores["junk"] <= 0.05


def test_with_no_llm_tidy_facts_are_kept():
    assert capture.chats(new_person, trial.read(accuracy.DATA / "capture.json"))["kept"] >= 0.75


def test_with_no_llm_ordinary_requests_leave_next_to_nothing():
    scores = capture.ordinary(new_person, accuracy.load("realistic/ordinary.json")[::2])
    assert scores["memories"] < 2
    assert scores["questions"] <= 5


def test_what_a_strong_model_finds_gets_through(llm):
    llm.default = capture.playing_back(accuracy.load("realistic/replies.json"))
    chats = capture.chats(new_person, [chat for chat in trial.read() if chat.keep])
    updates = capture.updates(new_person, accuracy.load("realistic/updates.json"))
    assert chats["kept"] >= 0.90
    assert updates["learnt"] >= 0.93
    assert updates["retired"] >= 0.80
    assert updates["lost"] == 0


def test_a_small_model_keeps_facts_and_loses_nothing(llm):
    llm.default = capture.playing_back(accuracy.load("realistic/small_replies.json"))
    chats = capture.chats(new_person, trial.read())
    updates = capture.updates(new_person, accuracy.load("realistic/updates.json"))
    assert chats["kept"] >= 0.60
    assert chats["junk"] <= 0.10
    assert updates["lost"] == 0


def test_outright_requests_are_honoured_and_no_look_alike_trashes():
    scores = requests.requests(new_person, accuracy.load("requests.json"))
    assert scores["wrongly_trashed"] == 0
    assert scores["trashed_or_asked"] >= 0.85
    assert scores["stored"] >= 0.80
    assert scores["leaked"] <= 0.15


def test_with_no_llm_instructions_are_learnt_and_look_alikes_are_not():
    scores = instructions.chats(new_person, accuracy.load("realistic/instructions.json"))
    assert scores["learnt"] >= 0.83
    assert scores["mistaken"] <= 0.04


def test_a_contradicted_instruction_is_replaced_and_a_compatible_one_stays():
    scores = instructions.pairs(new_person, accuracy.load("realistic/instruction_pairs.json"))
    assert scores["replaced"] >= 0.78
    assert scores["lost"] <= 0.03
