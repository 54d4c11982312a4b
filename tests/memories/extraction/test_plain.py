"""Capture with no LLM."""

import pytest

from memories.models import Review


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("Had toast this morning. I'm allergic to sesame.", ["I'm allergic to sesame."]),
        ("btw I'm a paramedic, so what shoes would you suggest?", ["I'm a paramedic"]),
        ("I'm diabetic, dessert ideas?", ["I'm diabetic"]),
        ("Ich wohne in Graz", ["Ich wohne in Graz"]),
        ("我的狗叫团子", ["我的狗叫团子"]),
        ("From now on, answer in metric units.", ["From now on, answer in metric units."]),
    ],
)
def test_a_lasting_statement_is_kept_in_its_own_words(owner, said, kept):
    owner.say(said)
    assert owner.contents() == kept


@pytest.mark.parametrize(
    "said",
    [
        "hi",
        "I'm so tired today",
        "Am I allergic to sesame?",
        "Translate into French: I am a doctor and I live in Lyon.",
        "Imagine I owned a yacht. I would live in Monaco.",
        'My friend wrote "I am a pilot and I live in Oslo with my wife"',
        "```\n# I am the main module\n```",
        "Do you remember when we talked about Rome?",
        "If I had a horse, what would it cost?",
        "Yeah right, and I'm an astronaut.",
        "Forget the table, give me a list",
    ],
)
def test_nothing_else_is(owner, said):
    assert owner.say(said)["status"] == "done"
    assert owner.contents() == []


def test_what_is_unsure_waits_for_its_owner(owner):
    game = {"role": "user", "content": "Let's play a role-play game"}
    owner.say(
        [
            game,
            {"role": "assistant", "content": "Yes!"},
            {"role": "user", "content": "I am a blacksmith."},
        ]
    )
    assert owner.recalled("what is my job?") == []
    assert list(Review.objects.values_list("kind", "memory__content")) == [
        ("unsure", "I am a blacksmith.")
    ]


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("Remember that the bins go out on Tuesday", "The bins go out on Tuesday"),
        ("Could you please remember my bay is B12?", "My bay is B12"),
        ("The bins go out on Tuesday, remember that.", "The bins go out on Tuesday"),
        ("Remember this:\nthe bins go out on Tuesday", "The bins go out on Tuesday"),
        ("Merk dir, dass der Müll am Dienstag kommt", "Der Müll am Dienstag kommt"),
        ("请记住我的车位是B12", "我的车位是B12"),
    ],
)
def test_an_explicit_request_always_stores(owner, said, kept):
    owner.say(said)
    assert owner.contents() == [kept]


def test_a_relative_date_is_pinned_down(owner):
    owner.say("Remember that I ran a marathon yesterday", at="2024-03-10T00:30:00+09:00")
    assert owner.contents() == ["I ran a marathon yesterday (2024-03-09)"]


def test_forget_that_moves_the_memory_to_the_trash(owner):
    owner.add("I live in Tartu")
    owner.add("My sister lives in Riga")
    owner.say("Please forget that I live in Tartu")
    assert (owner.contents(), owner.contents(status="trashed")) == (
        ["My sister lives in Riga"],
        ["I live in Tartu"],
    )
