"""Capture with no LLM."""

from itertools import cycle

import pytest

from memories.models import Memory, Review


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("Had toast this morning. I'm allergic to sesame.", ["I'm allergic to sesame."]),
        ("btw I'm a paramedic, so what shoes would you suggest?", ["I'm a paramedic"]),
        ("I'm diabetic, dessert ideas?", ["I'm diabetic"]),
        ("I like tea", ["I like tea"]),
        ("My name is Ann", ["My name is Ann"]),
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
        "Give me a list of open-world games",
        "The EU bans bottom trawling in marine parks.",
        "Socket.io supports rooms and namespaces.",
        "Deliveries run Mon to Fri.",
        "Help me reply to this email from my landlord:\nI live in Malta now. My son is a plumber.",
        "I am a pilot and I have two sons.\n\nproofread the above",
        "I have 9 sweets and my brother has twice as many. How many has he?",
        "I own a castle in Wales. just kidding",
        "maybe I'll get a dog one day, who knows",
    ],
)
def test_nothing_else_is(owner, said):
    assert owner.say(said)["status"] == "done"
    assert not Memory.objects.exists()
    assert not Review.objects.exists()


def chat(*texts):
    """The last is the person's, and they take turns with the assistant."""
    roles = cycle(["user", "assistant"])
    return [{"role": next(roles), "content": text} for text in reversed(texts)][::-1]


def test_a_game_that_began_earlier_leaves_nothing(owner):
    owner.say(chat("Let's play a role-play game", "Yes!", "I am a blacksmith."))
    assert not Memory.objects.exists()


@pytest.mark.parametrize(
    ("question", "answer", "kept"),
    [
        ("Which town do you live in?", "Ålesund", ["Which town do you live in? Ålesund"]),
        ("What is your trade?", "I'm a stonemason", ["I'm a stonemason"]),
        (
            "Since you like hiking, where do you live?",
            "near Innsbruck",
            ["Where do you live? near Innsbruck"],
        ),
        ("Would you like a longer version?", "yes go on", []),
        ("What should the poem be about?", "a lighthouse", []),
        ("Of course. Paste the letter and I will check it.", "I am a baker in Ghent.", []),
        ("Here is your poem. Tell me if you want changes.", "I am a baker.", ["I am a baker."]),
    ],
)
def test_a_short_answer_is_kept_with_its_question(owner, question, answer, kept):
    owner.say(chat(question, answer))
    assert owner.contents() == kept


RAMBLE = [
    "The meeting dragged on.",
    "Nobody had read the agenda.",
    "Then the projector broke.",
    "It was raining by lunch.",
    "The queue was endless.",
]


@pytest.mark.parametrize(
    "before",
    [
        "Write a poem about autumn.",
        'Translate "the train leaves at nine from platform two" into Czech.',
        "Why does this fail?\n```\nprint(1 / 0)\n```\n",
        " ".join(RAMBLE * 9),
        " ".join(f"Step {number} went fine." for number in range(400)),
    ],
    ids=["a poem", "a quotation", "code", "45 sentences", "400 sentences"],
)
def test_a_fact_is_found_after_other_things(owner, before):
    owner.say(f"{before} I am allergic to sesame.")
    assert owner.contents() == ["I am allergic to sesame."]


def test_a_secret_does_not_take_the_fact_beside_it_along(owner):
    owner.say("I drive a Volvo estate and the garage password is not-a-real-pw-77")
    assert owner.contents() == ["I drive a Volvo estate"]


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
