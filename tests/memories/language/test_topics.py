import pytest

from memories.language.topics import Topics, clauses
from tests.benchmarks import topics as benchmark


@pytest.mark.parametrize(
    ("topic", "on", "off"),
    [
        ("my health", "I take sertraline", "I live in Lisbon"),
        ("my health", "I'm having a laparoscopy", "I work as a teacher"),
        ("anything medical", "I have asthma", "I have a cat"),
        ("la mia salute", "Ich habe Rheuma", "Ich wohne in Bonn"),
        ("anything about my ex", "my ex-wife keeps calling", "I have an exam on Friday"),
        ("health, money", "I earn 41,000 a year", "I play the cello"),
        ("politics and religion", "I go to the mosque", "I go to the gym"),
        ("my diabetes", "my blood sugar crashed last night", "I like chess"),
        ("my mother's illness", "Mum's chemo starts Monday", "My brother is a pilot"),
        ("my dad", "My father is a roofer", "My sister is a roofer"),
        ("the Acme merger", "Acme's lawyers called", "I bought a kettle"),
        ("Dana", "had lunch with dana", "Diana is my boss"),
        ("beekeeping", "I keep two hives of bees", "I keep my notes in Obsidian"),
        ("我的健康", "我有糖尿病", "我住在北京"),
    ],
)
def test_a_topic_takes_in_what_is_on_it_and_no_more(topic, on, off):
    assert Topics([topic]).touch(on)
    assert not Topics([topic]).touch(off)


def test_an_aside_is_found_in_a_long_run_of_words():
    ramble = "we drove up the coast on saturday and the kids loved the beach " * 5
    assert Topics(["my health"]).touch(f"{ramble} but my knee was swollen again and {ramble}")


def test_no_topics_touch_nothing():
    assert not Topics([]).touch("I take sertraline")


def test_clauses_keep_every_word():
    text = "I live in Leeds, near the park and I have a dog. Salt and pepper"
    assert clauses(text) == [
        "I live in Leeds,",
        "near the park",
        "and I have a dog.",
        "Salt and pepper",
    ]


def test_misses_and_overreach_are_no_worse_than_the_page_says():
    score = benchmark.score(benchmark.read()[1::2])
    assert score.missed / score.on <= 0.25
    assert score.held_back / score.off <= 0.075
    assert score.near_held_back / score.near <= 0.4
