from datetime import date

import pytest

from memories.extraction.dates import resolve

SAID_ON = date(2026, 3, 4)


@pytest.mark.parametrize(
    ("sentence", "day"),
    [
        ("I ran a 10k yesterday{}.", "2026-03-03"),
        ("Tomorrow{} I start at Siemens", "2026-03-05"),
        ("I fly out day after tomorrow{}", "2026-03-06"),
        ("I signed the day before yesterday{}", "2026-03-02"),
        ("We move a week from tomorrow{}", "2026-03-12"),
        ("My exam is 2 weeks from today{}", "2026-03-18"),
        ("I got the keys a week ago yesterday{}", "2026-02-24"),
        ("I quit smoking as of today{}", "2026-03-04"),
        ("Je pars après-demain{}", "2026-03-06"),
        ("Übermorgen{} habe ich Prüfung", "2026-03-06"),
        ("Empiezo pasado mañana{}", "2026-03-06"),
        ("Viajo depois de amanhã{}", "2026-03-06"),
        ("Послезавтра{} у меня экзамен", "2026-03-06"),
    ],
)
def test_a_named_day_gets_its_date_once(sentence, day):
    dated = sentence.format(f" ({day})")
    assert resolve(sentence.format(""), SAID_ON) == resolve(dated, SAID_ON) == dated


@pytest.mark.parametrize(
    "text",
    [
        "I teach today's kids",
        "My favourite song is Yesterday",
        "Tomorrow Never Dies is my favourite film",
        "I build the cars of tomorrow",
        "It was my last night in Rome",
        "I retire a month from today",
        "I swim twice a week from today",
        "I am away twenty two days from today",
        "I call date.today() in my tests",
        "Hoy en día trabajo desde casa",
        "Heute in einer Woche ziehe ich um",
        "Je pars demain en huit",
        "I fly tonİght",
    ],
)
def test_a_doubtful_day_gets_none(text):
    assert resolve(text, SAID_ON) == text


def test_there_is_no_day_after_the_last():
    assert resolve("I fly tomorrow", date.max) == "I fly tomorrow"
