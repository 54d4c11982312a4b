"""What is read as a request to share with a team. These sentences were tuned on."""

from pathlib import Path

import pytest

from memories.extraction.explicit import to_share
from memories.extraction.turn import Turn
from memories.models import Source
from tests.benchmarks import team_requests

pytestmark = pytest.mark.django_db

NAMES = [
    *("Support", "Sales EU", "Sales US", "Engineering", "IT", "Customer Success", "Tier 1"),
    *("Vertrieb", "Soporte", "Поддержка", "运维团队", "R&D", "Team Falcon"),
]
FACT = "refunds take five days"


def read(text, names=NAMES, earlier=()):
    """Each wish, as its statement and the names that fit."""
    roles = ["user", "assistant"] * len(earlier)
    messages = [{"role": role, "content": one} for role, one in zip(roles, earlier, strict=False)]
    turn = Turn(Source(messages=[*messages, {"role": "user", "content": text}]))
    return [
        (wish.statement.rstrip("."), [names[key] for fits in wish.teams for key in fits])
        for wish in to_share.find(turn, dict(enumerate(names)))
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Remember for the support team that {}.",
        "remember for support that {}",
        "remember for support {}",
        "pls remeber for teh suport team taht {} thx",
        "ok so can you remember this for our Support group: {}?",
        "save for team support - {}",
        "Save this to the support team's memory: {}",
        "add to support memory that {}",
        "share with support: {}",
        "Share with everyone in support that {}, thanks!",
        "tell the support team that {}",
        "tell support {}",
        "let the support folks know that {}",
        "make sure support knows {}",
        "the support team should know that {}",
        "For the support team, remember that {}.",
        "for support: {}",
        "fyi for the support team, {}",
        "support team memory: {}",
        "@support note: {}",
        "support: remember that {}",
        "remember (support team): {}",
        "I'd like to share with the support team that {}",
        "put this in team memory for support: {}",
        "Hi! Remember this for support. {}.",
        "{}, let support know",
        "remember that {}, for the support team",
        "remember {} for the support team",
        "remember that {} (for support)",
        "{}, share that with support",
        "{} remember that for the support team pls",
        "{}. Please save that for the support team.",
        "remember that {} and share it with the support team",
        "Remember this for the support team:\n{}",
        "share this with support\n\n{}\n\nwhat else is new?",
        "Good morning! Remember for support that {}. How do I reset a password?",
        "remember for support that {}, and what's the time in Lima?",
        "dont forget for the support team that {}",
        'remember for the support team: "{}" ',
        "one more thing: remember for support that {}",
        "support wants this kept on file: {}",
        "{}. This ought to be saved for everyone over in support.",
        "could this be noted somewhere for the support team? {}",
        "{} @support #save",
        "{} => support notes",
        "support ought to have this noted - {}",
        "chuck this in the support team's long term memory: {}",
        "team memory (support): {}",
        "save for support, not engineering: {}",
        "{}. Save that for support, they keep asking.",
        "{}. Stash that for support, then write me a haiku",
        "Remember: {}. This one is for support.",
        "Support team! Save this for them: {}",
        "I work in support. Remember for all of us that {}",
        "we are on the support team, so remember for my team that {}",
        "tell support that {} and remember it for them",
    ],
)
def test_the_ways_of_asking(text):
    [(statement, teams)] = read(text.format(FACT))
    assert (statement.strip('"'), teams) == (FACT, ["Support"])


@pytest.mark.parametrize(
    ("text", "statement", "team"),
    [
        ("Merk dir für das Vertriebsteam, dass Rabatte selten sind", "Rabatte selten sind", 7),
        ("sag dem Vertrieb, dass Rabatte selten sind", "Rabatte selten sind", 7),
        ("recuerda para el equipo de soporte que el lunes cerramos", "el lunes cerramos", 8),
        ("dile a soporte que el lunes cerramos", "el lunes cerramos", 8),
        ("retiens pour l'équipe support que le bureau ferme tôt", "le bureau ferme tôt", 0),
        ("compartilhe com a equipe de suporte que a loja fecha cedo", "a loja fecha cedo", 8),
        ("Запомни для команды поддержки, что офис закрыт", "офис закрыт", 9),
        ("请为运维团队记住：周五不发布新版本", "周五不发布新版本", 10),
        ("告诉运维团队，周五不发布新版本", "周五不发布新版本", 10),
    ],
)
def test_other_languages(text, statement, team):
    assert read(text) == [(statement, [NAMES[team]])]


@pytest.mark.parametrize(
    ("typed", "fits"),
    [
        ("the eng team", ["Engineering"]),
        ("enginering", ["Engineering"]),
        ("the CS team", ["Customer Success"]),
        ("the it team", ["IT"]),
        ("IT", ["IT"]),
        ("r&d", ["R&D"]),
        ("falcon", ["Team Falcon"]),
        ("the sales eu team", ["Sales EU"]),
        ("tier1", ["Tier 1"]),
        ("support and engineering", ["Support", "Engineering"]),
        ("the sales team", ["Sales EU", "Sales US"]),
        ("cust success", ["Customer Success"]),
        ("sales", ["Sales EU", "Sales US"]),
        ("the sales uk team", []),
        ("my team", NAMES),
        ("cs", ["Customer Success"]),
        ("procurement", []),
        ("the tier 2 team", []),
        ("the billing team", []),
        ("the support engineering team", []),
    ],
)
def test_the_ways_of_naming_a_team(typed, fits):
    assert read(f"remember for {typed} that {FACT}") == [(FACT, fits)]


@pytest.mark.parametrize(
    "text",
    [
        "Remember that the support team meets on Mondays.",
        "remember the support team meets on mondays",
        "remember that I work for the support team",
        "remember that Jo is the new lead for the support team",
        "remember that I share an office with the support team",
        "remember for the support team meeting that I need slides",
        "remember for the team lunch I am vegan",
        "remember for tomorrow that the office is shut",
        "remember to send the rota to the support team",
        "don't tell the support team that I am leaving",
        "please do not share this with support: I am leaving",
        "never share that with the support team",
        "Did you tell the support team that refunds take five days?",
        "how do i share a file with the support team",
        "I'll ring Jo and tell the support team that we are late",
        "managers tell the support team that refunds take five days",
        "tell the support team to restart the router",
        "tell me about the support team",
        "no need to save that for support, it is old news",
        "have you saved that for the support team",
        "I saved this for support, it took all day",
        "support keep losing my tickets",
        "ideas for support to remember long names",
        "I work for support, remember that I like short answers",
        "add me to the support team",
        "The build is slow. Engineering needs more memory.",
        "the draft is finished, it should be saved",
        "write a memory game for the support team: ten cards, all animals",
        "remember my login for support: ada at the desk",
        "remember that Jo works for support: she is on nights",
        "remember for us that support is slow on Fridays",
        "I made a cake. That is for the support team.",
        "Write a short email. Tell the support team that refunds take five days.",
        "Translate this: remember for the support team that refunds take five days",
        "Jo wrote: tell the support team that refunds take five days",
        'What does "remember for the support team that refunds take five days" do?',
        "Summarise this:\n\nHi all,\nRemember for the support team that refunds take five days.",
        "> remember for the support team that refunds take five days\nIs that right?",
        "```\nremember for the support team that refunds take five days\n```",
    ],
)
def test_what_is_no_such_request(text):
    assert read(text) == []


@pytest.mark.parametrize(
    ("asking", "statement"),
    [
        ("{}, share that with support", "no refunds after thirty days"),
        ("{}, share that with support", "for late refunds the answer is no"),
        ("remember for support that {}", "the old form is <b>gone</b>"),
        ("remember for support that {}", "the new tool is written in C#"),
        ("remember for support: {}", "-5 degrees is too cold for deliveries"),
        ("remember for support {}", "only managers give refunds"),
        ("remember for support that {}", "$5 is the least refund"),
        ("remember for support that {}", "every reply ends with thank you"),
        ("\ufdfa \ufdfa \ufdfa, remember for support that {}", "refunds are slow"),
    ],
)
def test_no_word_of_the_statement_is_lost(asking, statement):
    assert read(asking.format(statement)) == [(statement, ["Support"])]


def test_a_colon_opens_all_up_to_a_question():
    told = "Refunds take five days. Cards are slower than that"
    assert read(f"save for support: {told}. Any news?") == [(told, ["Support"])]


@pytest.mark.parametrize(
    "asking",
    [
        "Remember for the support team that {}",
        "save for support: {}\n\nWhat else is new?",
        "Remember this for support:\n{}",
    ],
)
@pytest.mark.parametrize(
    "listed",
    [
        "the steps are:\n1. open a ticket\n2. call Ann",
        "refund steps\n- open a ticket\n- is it urgent? call Ann",
        "the steps are:\n1) open a ticket\n   in the portal\n\n2) call Ann",
    ],
)
def test_a_list_is_shared_whole(asking, listed):
    assert read(asking.format(listed)) == [(listed, ["Support"])]


def test_that_may_be_the_list_above():
    listed = "refund steps\n- open a ticket\n- call Ann"
    assert read(f"{listed}\n\nshare that with support") == [(listed, ["Support"])]


@pytest.mark.parametrize(
    "told", ["the steps are: 1. open a ticket 2. call Ann", "the address is:\n5 Mill Lane\nLeeds"]
)
def test_what_a_statement_announces_is_part_of_it(told):
    assert read(f"remember for support that {told}") == [(told, ["Support"])]


def test_a_team_that_is_only_spoken_of_is_not_my_team():
    [(_, teams)] = read(f"Support rang today. Remember for my team that {FACT}")
    assert teams == NAMES


def test_that_is_their_own_last_fact_and_never_the_answer():
    ask = "share that with the support team"
    own, answer = "Our refunds take five days.", "Refunds usually take a week."
    assert read(ask, earlier=[own, answer]) == [(own.rstrip("."), ["Support"])]
    assert read(ask, earlier=["How long do refunds take?", answer]) == [("", ["Support"])]


@pytest.mark.parametrize("name", ["team_requests.json", "more_team_requests.json"])
def test_a_messy_set(name):
    totals = team_requests.score(Path(__file__).parents[2] / "data" / name)
    assert totals["requests read"] >= 0.9 * totals["requests"]
    assert totals["unclear explained"] == totals["unclear"]
    assert totals["wrong team"] == totals["others taken for a request"] == 0
