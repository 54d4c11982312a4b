from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import IntegrityError, connection, transaction

from memories.models import Decision, Link, Memory, Review
from tests.support.dump import everything


def test_a_rewording_adds_its_tags_and_source(owner):
    first = owner.add("I like otters", tags=["animals"])
    again = owner.add("i like otters.", tags=["Otters"])
    reworded = owner.add("Otters are an animal I like", tags=["likes"])

    assert [result["outcome"] for result in (first, again, reworded)] == [
        "stored",
        "duplicate",
        "duplicate",
    ]
    assert first["id"] == again["id"] == reworded["id"]
    memory = owner.memory(first["id"])
    assert memory["content"] == "Otters are an animal I like"
    assert memory["tags"] == ["animals", "otters", "likes"]
    assert sorted(source["quote"] for source in memory["sources"]) == [
        "",
        "",
        "Otters are an animal I like",
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I'm a vegetarian", "User is a vegetarian."),
        ("User was born in Valparaíso.", "User's birthplace is Valparaíso."),
        ("Ich habe einen Hund.", "Ich besitze einen Hund."),
        ("Пользователь работает врачом.", "Пользователь работает как врач."),
    ],
)
def test_the_same_thing_in_other_words_is_one_memory(owner, old, new):
    owner.add(old)
    assert owner.add(new)["outcome"] == "duplicate"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("My locker is 214", "My locker is 241"),
        ("I love olives", "I don't love olives"),
        ("My manager is Anna", "My manager is Anne"),
        ("Tom owes Ana money", "Ana owes Tom money"),
        ("I take 5 mg a day", "I take 0.5 mg a day"),
        ("The freezer is set to -18", "The freezer is set to 18"),
        ("I have a dog", "I have a dog that is afraid of thunder"),
        ("I run on Mondays", "I run on Tuesdays"),
        ("Ich trinke gern Kaffee.", "Ich trinke nicht gern Kaffee."),
        ("Я люблю оливки.", "Я не люблю оливки."),
        ("我的狗叫团子", "我的猫叫团子"),
        ("Words " * 120 + "yes", "Words " * 120 + "no"),
        # Something has ended or begun.
        ("User has borrowed Ansel's tent.", "User has given Ansel the tent back."),
        ("I live in Oslo.", "User lived in Oslo."),
        ("I will live in Oslo.", "I live in Oslo."),
        ("User is a nurse.", "User was a nurse."),
        ("I have a dog.", "I had a dog."),
        ("I drive a van.", "I drove a van."),
        ("User is reading Ulysses.", "User has read Ulysses."),
        ("I was born in Oslo and live in Bergen.", "I was born in Oslo and lived in Bergen."),
        ("Ich bin Lehrer.", "Ich war Lehrer."),
        ("Ich wohne in Bonn.", "Ich habe in Bonn gewohnt."),
        ("Tengo un perro.", "Tenía un perro."),
        ("Я работаю врачом.", "Я работал врачом."),
    ],
)
def test_similar_is_not_the_same(owner, old, new):
    owner.add(old)
    assert owner.add(new)["outcome"] == "stored"
    assert set(owner.contents()) == {old, new}


@pytest.mark.parametrize(
    ("old", "new", "flagged"),
    [
        ("My locker is 214", "My locker is 241", True),
        ("I live in Tartu", "I've moved to Ghent", True),
        ("I drink coffee", "I no longer drink coffee", True),
        ("My dentist is Dr Aho", "My sister's dentist is Dr Bell", False),
        ("I am allergic to sesame", "I am allergic to cats", False),
    ],
)
def test_a_likely_conflict_keeps_both_and_asks(owner, old, new, flagged):
    owner.add(old)
    owner.add(new)
    assert set(owner.contents()) == {old, new}
    questions = Review.objects.filter(kind="conflict").values_list(
        "other__content", "memory__content"
    )
    assert list(questions) == ([(old, new)] if flagged else [])


@pytest.mark.django_db(transaction=True)
def test_simultaneous_writes_leave_one_memory(owner):
    def add(text):
        try:
            return owner.add(text)["outcome"]
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as threads:
        outcomes = list(threads.map(add, ["I play the oboe", "User plays the oboe"] * 4))
    assert sorted(outcomes) == ["duplicate"] * 7 + ["stored"]
    assert Memory.objects.get().evidence.count() == 8


def test_a_batch_is_judged_in_order_and_against_itself(owner):
    items = [
        {"content": "I play the oboe"},
        {"content": "x", "kind": "claim"},
        {"content": "User plays the oboe"},
    ]
    first, refused, repeat = owner.call("post", "memories", {"items": items})["results"]
    assert (first["outcome"], refused["outcome"], repeat["outcome"]) == (
        "stored",
        "rejected",
        "duplicate",
    )
    assert "only these kinds: fact, preference" in refused["reason"]
    assert repeat["id"] == first["id"]


def test_related_memories_are_linked_unless_their_tags_already_say_so(owner):
    owner.add("My dog Bruno is a beagle", tags=["dog"])
    owner.add("The spare key is under the mat")
    owner.add("My dog Bruno is four years old", tags=["age"])
    assert list(Link.objects.values_list("target__content", "kind")) == [
        ("My dog Bruno is a beagle", "related")
    ]

    latest = owner.add("My dog Bruno is afraid of thunder", tags=["dog"])["id"]
    assert not Link.objects.filter(
        origin=latest, target__content="My dog Bruno is a beagle"
    ).exists()


def test_the_database_refuses_a_link_across_people(owner, outsider):
    mine, theirs = owner.add("I row")["id"], outsider.add("I sail")["id"]
    with pytest.raises(IntegrityError), transaction.atomic():  # noqa: PT012
        Link.objects.create(namespace=owner.namespace, origin_id=mine, target_id=theirs)
        connection.check_constraints()


def test_only_what_comes_unasked_must_be_novel(owner):
    policy = owner.namespace.policy
    policy.novelty_min = 1
    policy.save()
    owner.add("I work as a vet")

    [result] = owner.say("I am allergic to sesame.")["results"]
    assert (result["outcome"], result["reason"]) == (
        "skipped",
        "It adds too little to what is already remembered.",
    )
    assert owner.say("Remember that I am allergic to sesame.")["results"][0]["outcome"] == "stored"


def test_each_decision_is_logged_with_its_scores(owner):
    owner.add("I like otters")
    owner.add("Otters are an animal I like")
    decision = Decision.objects.get(outcome="duplicate")
    assert "already remembered" in decision.reason
    assert decision.scores["similarity"] > 0.8
    assert decision.scores["entailment"] > 0.5


def test_secrets_reach_no_table_no_log_and_no_llm(owner, llm, caplog):
    owner.retain("Remember my DB is postgres://tova:not-a-real-pw@db.example/app")
    assert "not-a-real-pw" not in everything()
    owner.say("Remember that I take a risk-based approach to task-management")
    owner.add(
        "The staging password is hunter2-x for the billing server", title="password: hunter2-x"
    )

    assert set(owner.contents()) == {
        "My DB is postgres://tova:[secret]@db.example/app",
        "I take a risk-based approach to task-management",
        "The staging password is [secret] for the billing server",
    }
    seen = everything() + caplog.text + "".join(request.text for request in llm.requests)
    assert "not-a-real-pw" not in seen
    assert "hunter2" not in seen


def test_a_secret_alone_is_turned_away(owner):
    assert owner.add("My wifi password is hunter2-x")["outcome"] == "rejected"


def test_the_same_words_can_stand_in_two_scopes(owner):
    assert [owner.add("We use Postgres", scope=scope)["outcome"] for scope in ("a", "b")] == [
        "stored",
        "stored",
    ]
