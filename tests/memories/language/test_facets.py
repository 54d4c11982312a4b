import pytest

from memories.language import codes, embedder, facets

DEFINING = [
    ("User's name is Wanjiru Kamau.", "name"),
    ("my name is Piet", "name"),
    ("Mein Name ist Holger Brandt.", "name"),
    ("I live in Gdańsk.", "home"),
    ("La usuaria vive en Rosario.", "home"),
    ("我住在南京。", "home"),
    ("User works as a bus mechanic.", "work"),
    ("Je travaille comme comptable.", "work"),
    ("I live with my wife and our three boys.", "household"),
    ("У меня двое детей.", "household"),
    ("My son is allergic to walnuts.", "household"),
    ("I moved to Tartu.", "home"),
    ("User is allergic to wasp venom.", "health"),
    ("I take 1000 mg of metformin for diabetes.", "health"),
    ("Ich habe Asthma.", "health"),
    ("I don't eat meat or fish.", "diet"),
    ("Sou vegano.", "diet"),
    ("My laptop runs openSUSE.", "tools"),
]
INCIDENTAL = [
    "My colleague Ines lives in Gdańsk.",
    "User's cousin is a bus mechanic.",
    "My sister is allergic to walnuts.",
    "My colleague uses a Mac.",
    "I used to live in Turin.",
    "User is going to Bergen on Thursday.",
    "I love lemon tart.",
    "User plays darts on Fridays.",
    "Meine Tante wohnt in Ulm.",
    "The quarterly report is in the shared folder.",
]


def place(text):
    models = {model.id: model for model in (embedder.current(), embedder.for_recall())}
    return facets.place(text, *(model.documents([text])[0] for model in models.values()))


@pytest.fixture(params=["two embedders", "one embedder"])
def embedders(request, settings):
    if request.param == "one embedder":
        settings.RECALL_EMBEDDER = settings.EMBEDDER


def test_what_defines_a_person_gets_its_facet(embedders):
    assert [(text, place(text).facet) for text, _ in DEFINING] == DEFINING


def test_what_is_incidental_gets_none(embedders):
    assert [text for text in INCIDENTAL if place(text).facet] == []


@pytest.mark.parametrize(
    ("more", "less"),
    [
        ("User's name is Wanjiru Kamau.", "User is 47."),
        ("I live in Gdańsk.", "I drive a Fiat Panda."),
        ("I'm allergic to walnuts.", "My brother is allergic to walnuts."),
        ("User is a baker.", "User was a baker until 2011."),
    ],
)
def test_the_more_defining_ranks_higher(more, less):
    assert place(more).rank > place(less).rank


def test_a_long_text_or_one_with_a_code_gets_none():
    assert place("I live in Gdańsk" + ", by the old harbour" * 10) == facets.Place()
    assert place("I live in Gdańsk, and the gate opens with 7731.") == facets.Place()


@pytest.mark.parametrize(
    "text",
    [
        "I'm diabetic, patient no. 448-120-77.",
        "I work at Acme as employee AB-20931.",
        "My flat's keypad is 2580.",
        "I live upstairs, door code 1984.",
        "The bike lock's combination is 417.",
        "Meine Versichertennummer ist 912.",
        "My booking is K7Q2X9.",
        "I'm Ana, on 06 12 34 56 78.",
        "I'm Ana, ana@example.org.",
        "My card ends 2019 2020.",
        "My laptop's password is [secret].",
        "我的门禁是８８２１",
    ],
)
def test_codes_are_spotted(text):
    assert codes.has_code(text)


@pytest.mark.parametrize(
    "text",
    [
        "I was born on 1984-07-21.",
        "Ich bin am 21.07.1984 geboren.",
        "I've been vegan since 2015.",
        "I was born on 21 July 1984.",
        "I was born on July 21 1984.",
        "我1984年出生。",
        "I live in a 1920s bungalow.",
        "I take 1000 mg of B12.",
        "My kids are 4, 7 and 12.",
        "My ThinkPad T480 runs Ubuntu 24.04.",
    ],
)
def test_dates_doses_and_models_are_no_codes(text):
    assert not codes.has_code(text)
