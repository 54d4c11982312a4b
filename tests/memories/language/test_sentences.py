import pytest

from memories.language import clauses, sentences


@pytest.mark.parametrize(
    "text",
    [
        "I'm off",
        "That was fun.I live here",
        "call me.",
        "Eu moro aqui",
        "Mon chien dort",
        "c'est ma sœur",
        "io lavoro qui",
        "mi hija tiene tos",
        "мой кот спит",
        "我的狗叫团子",
    ],
)
def test_the_first_person_is_found(text):
    assert sentences.is_first_person(text)


@pytest.mark.parametrize(
    "text",
    [
        "The EU bans plastic straws",
        "Socket.io has rooms",
        "Open Mon to Fri",
        "Closed on Mon mornings",
        "An MA takes a year",
        "Mia runs the help desk",
        "The depot is 5 mi away",
        "Soy sauce contains wheat",
        "Disk I/O is slow, i.e. the queue is full",
        "Run sed -i on my_file, then read a[i]",
        "See about.me/help",
        "World War I ended in 1918",
        "Die Meinung zählt",
        "моет посуду",
        "我国人口众多",
    ],
)
def test_names_abbreviations_and_code_are_not_the_first_person(text):
    assert not sentences.is_first_person(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("oh and btw im vegan what should i cook", ["im vegan", "what should i cook"]),
        ("I row, and my wife sails. Ok.", ["I row", "my wife sails."]),
        ("we owe 1,200 by 9:30", ["we owe 1,200 by 9:30"]),
        ("我对花生过敏，帮我推荐零食", ["我对花生过敏", "帮我推荐零食"]),
        (", ; …", []),
    ],
)
def test_clauses_know_their_places(text, expected):
    found = clauses.split(text)
    assert [clause.text for clause in found] == expected
    assert [text[clause.start : clause.end] for clause in found] == expected
