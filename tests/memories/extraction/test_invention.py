import pytest

from memories.extraction.verify import invention


@pytest.mark.parametrize(
    ("said", "content"),
    [
        ("we have forty two goats", "User has 42 goats."),
        ("tengo catorce gallinas", "El usuario tiene 14 gallinas."),
        ("我有三只猫", "用户有3只猫。"),
        ("budget is 8k", "User's budget is 8,000."),
        ("i started last week", "User started on 2026-03-02."),
        ("i start next month", "User starts on 1 April 2026."),
        ("i live in edinbrugh", "User lives in Edinburgh."),
        ("we use postgres", "User uses PostgreSQL."),
        ("moved to nz", "User moved to New Zealand."),
        ("im off fri", "User is off on Fridays."),
        ("hab nen köter", "Der Nutzer hat einen Hund."),
    ],
)
def test_what_was_said_in_another_form_is_not_invented(said, content):
    assert invention.found_in(content, said) == ""


@pytest.mark.parametrize(
    ("said", "content", "invented"),
    [
        ("I have two cats", "User has 3 cats.", "a number"),
        ("I pay a lot of rent", "User pays 1,400 a month.", "a number"),
        ("I work at a bank", "User works at Barclays.", "a name"),
        ("ich arbeite bei einer bank", "Der Nutzer arbeitet bei Siemens.", "a name"),
        ("my key is [secret]", f"User's key is ghp_{'a1B2' * 9}.", "a secret"),
    ],
)
def test_what_nobody_said_is_invented(said, content, invented):
    assert invention.found_in(content, said) == invented
