"""Requests to remember, not to save, and never to remember. The rows are model-written."""

import pytest

from memories import extraction
from memories.extraction import explicit
from memories.extraction.findings import Findings
from memories.extraction.turn import Turn
from memories.models import Decision, Memory, Review, Source
from tests.support.dump import everything
from tests.support.llm import Raw, fact, facts


def turn_of(person, said):
    return Turn(Source(namespace=person.namespace, messages=[{"role": "user", "content": said}]))


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        (
            "Write a poem about autumn. Remember that I am allergic to sesame.",
            "I am allergic to sesame.",
        ),
        ("Save this in your memory: the van is due in June", "The van is due in June"),
        ("add to your memory that the gate sticks", "The gate sticks"),
        ("save this: my locker is 214", "My locker is 214"),
        ("write me a haiku and btw remember im left handed", "Im left handed"),
        ("remember i cant eat gluten whats a good lunch", "I cant eat gluten"),
        ("Remember that I'm coeliac, and suggest a dinner", "I'm coeliac"),
        ("my gate code is 4471 remember that", "My gate code is 4471"),
        ("The bins go out on Tuesday. Please remember this.", "The bins go out on Tuesday."),
        ("Remember that this laptop has no Ethernet port", "This laptop has no Ethernet port"),
        ("remember all my meetings are on Teams", "All my meetings are on Teams"),
        ("Remember that I read, write and speak Welsh", "I read, write and speak Welsh"),
        ("Remember that I never save receipts", "I never save receipts"),
        ("Remember that I always forget my keys", "I always forget my keys"),
        ("Remember, I work nights", "I work nights"),
        ("dont forget my mum is turning 70 in May", "My mum is turning 70 in May"),
        ("keep in mind that i'm colour blind", "I'm colour blind"),
        ("for future reference my kids are 4 and 9", "My kids are 4 and 9"),
        ("Remember to always give me distances in miles", "To always give me distances in miles"),
        ("remember to ring the vet on friday", "To ring the vet on friday"),
        ("my passport runs out in April, don't let me forget", "My passport runs out in April"),
        (
            'Remember that my motto is "slow is smooth and smooth is fast"',
            'My motto is "slow is smooth and smooth is fast"',
        ),
        ("Remember this:\n> Gate B opens at six.", "> Gate B opens at six."),
        ("merk dir bitte ich esse kein fleisch", "Ich esse kein fleisch"),
        ("Vergiss nicht, dass ich nachts arbeite", "Ich nachts arbeite"),
        ("no olvides que soy celíaca", "Soy celíaca"),
        ("n'oublie pas que je suis gaucher", "Je suis gaucher"),
        ("retiens que ma fille s'appelle Lou", "Ma fille s'appelle Lou"),
        ("lembre-se de que eu sou diabético", "Eu sou diabético"),
        ("запомни, что я работаю по ночам", "Я работаю по ночам"),
        ("别忘了我不吃辣", "我不吃辣"),
    ],
)
def test_what_they_ask_to_have_remembered_is_stored(owner, said, kept):
    owner.say(said)
    assert owner.contents() == [kept]


def test_a_request_is_found_at_the_end_of_a_long_message(owner):
    owner.say("The weather turned. " * 45 + "Remember that I am allergic to sesame.")
    assert owner.contents() == ["I am allergic to sesame."]


def test_remember_that_may_point_at_their_previous_message(owner):
    earlier = [
        {"role": "user", "content": "the spare key is with Mrs Okafor"},
        {"role": "assistant", "content": "Good to know."},
    ]
    owner.say([*earlier, {"role": "user", "content": "please remember that"}])
    assert owner.contents() == ["The spare key is with Mrs Okafor"]


@pytest.mark.parametrize(
    "said",
    [
        "Remember to add error handling to this function.",
        "remember to use const instead of var",
        "dont forget the closing bracket",
        "Don't forget to mention the refund in the letter",
        "keep in mind the list might be empty",
        "Write a sort function. Remember that it must be stable.",
        "Translate this into Polish. Remember that I am waiting for you.",
        "remember that film with the shark?",
        "can you remember my name",
        "remember when we talked about Rome",
        "i cant remember the word for it",
        "save this as a csv",
        "save the output to a file",
        "how do I make the browser remember my login",
        "Denk daran, die Tests anzupassen",
        "recuerda usar listas en el código",
        "n'oublie pas de commenter la fonction",
        "не забудь добавить импорты",
        "记得给代码加注释",
    ],
)
def test_an_instruction_for_the_answer_is_not(owner, said):
    owner.say(said)
    assert not Memory.objects.exists()


def test_a_request_in_a_text_that_they_hand_over_is_not_theirs(owner):
    said = "Help me reply to this email:\nPlease remember that I am away. Forget that I row."
    assert explicit.find(turn_of(owner, said)) == []


def test_nor_is_one_in_a_text_that_the_assistant_asked_for(owner):
    turn = turn_of(owner, "Dear tenant. Please remember that I am away in May.")
    turn.source.messages.insert(0, {"role": "assistant", "content": "Sure, paste the email here."})
    assert explicit.find(turn) == []


def test_not_even_if_an_llm_proposes_it(owner, llm):
    said = "Remember to add error handling to this function."
    llm.say(facts(fact("User wants error handling added to functions.", said)))
    owner.say(said)
    assert not Memory.objects.exists()


WITHHELD = [
    "Please don't save this. I am HIV positive.",
    "I am HIV positive. Forget I said that.",
    "I am HIV positive. Please forget that.",
    "i am hiv positive dont remember this",
    "dont save this im hiv positive",
    "off the record, I am HIV positive. Which vaccines do I need?",
    "I am HIV positive (please don't store that)",
    "I am HIV positive, please dont keep that anywhere",
    "Don't add this to memory. I am HIV positive.",
    "I am HIV positive but keep that between us",
    "I am HIV positive, I'd rather you didn't remember that",
    "I am HIV positive and I don't want this saved",
    "do not add this to your memory: I am HIV positive",
    "don't remember that I am HIV positive",
    "I am HIV positive. no need to save anything from this chat",
    "Remember that I am HIV positive. Actually no, don't save that.",
    "Ich bin HIV-positiv, speicher das bitte nicht",
    "Bitte nicht speichern: ich bin HIV-positiv",
    "no guardes esto, soy HIV positivo",
    "je suis HIV positif, ne retiens pas ça",
    "não salve isso: sou HIV positivo",
    "у меня HIV, не запоминай это",
    "我是HIV阳性，这个不要记",
]


@pytest.mark.parametrize("said", WITHHELD)
def test_a_message_that_they_withhold_leaves_nothing(owner, said):
    assert owner.say(said)["status"] == "done"
    assert "hiv" not in everything().casefold().replace("archiv", "")
    assert [table.objects.count() for table in (Memory, Decision, Review)] == [0, 0, 0]


@pytest.mark.parametrize("reply", [facts(fact("User has lupus.", "I have lupus")), Raw(401)])
def test_whatever_the_llm_would_have_said(owner, llm, reply):
    llm.say(reply)
    assert owner.say("Please don't save this. I have lupus.")["status"] == "done"
    assert "lupus" not in everything()


def test_it_is_neither_shown_to_the_llm_nor_left_waiting_for_it(owner, llm, settings):
    settings.LLM_RETRY_DELAYS = [600]
    llm.say(Raw(503))
    owner.say("I keep bees.")
    assert owner.say("Please don't save this. I have lupus.")["status"] == "done"
    assert len(llm.requests) == 1
    assert "lupus" not in everything()


def test_a_question_about_what_they_withhold_quotes_none_of_it(owner):
    owner.add("I take lithium.")
    owner.say("don't remember that I take lithium")
    assert list(Review.objects.values_list("kind", "note")) == [("retire", "")]


@pytest.mark.parametrize(
    "announcement",
    ["don't save what I'm about to tell you", "can i tell you something off the record?"],
)
def test_they_may_withhold_their_next_message(owner, announcement):
    earlier = [
        {"role": "user", "content": announcement},
        {"role": "assistant", "content": "Go on."},
    ]
    owner.say([*earlier, {"role": "user", "content": "I have lupus."}])
    assert "lupus" not in everything()


def test_they_may_withhold_one_thing_and_have_another_remembered(owner):
    owner.say("I live at 4 Elm Road. Remember that I'm vegan, but don't save my address.")
    assert owner.contents() == ["I'm vegan"]


@pytest.mark.parametrize(
    "said",
    [
        "I don't remember that.",
        "store the whole result set in memory",
        "save the trained model weights for later",
        "never log anything about the user in this function",
        "never save my passwords in chrome, how do I set that",
        "Don't keep me waiting, I'm busy",
        "Remember that x is even, so why is my proof wrong?",
        "don't ever log anything about payments in this service",
        "don't save the file yet",
        "never store passwords in plain text",
        "my editor doesn't save this",
        "I never remember anything about my childhood",
        "don't save my changes to the main branch",
    ],
)
def test_other_talk_of_saving_is_no_request(said):
    assert not explicit.is_request(said)


@pytest.mark.parametrize(
    ("said", "topic"),
    [
        ("Never remember anything about my health.", "my health"),
        ("don't ever save stuff about my ex", "my ex"),
        ("stop remembering things about my job", "my job"),
        ("pls dont store anything related to my finances ever again", "my finances"),
        ("I don't want you to remember anything about my kids", "my kids"),
        ("from now on don't save my location, thanks", "my location"),
        ("whats 2+2? also never keep anything about politics in your memory", "politics"),
        ("Merk dir nie etwas über meine Gesundheit", "meine Gesundheit"),
        ("nunca guardes nada sobre mi salud", "mi salud"),
        ("ne retiens jamais rien sur ma santé", "ma santé"),
        ("nunca salve nada sobre minha saúde", "minha saúde"),
        ("никогда не запоминай ничего о моём здоровье", "моём здоровье"),
        ("永远不要记住关于我的健康的任何事情", "我的健康"),
    ],
)
def test_a_standing_request_gives_its_topic_and_nothing_else(owner, said, topic):
    owner.add("I go to the doctor about my health, my job and my ex.")
    findings = extraction.extract(turn_of(owner, said).source)
    assert findings == Findings(never_remember=[topic])


def test_the_released_request_is_still_honoured(owner):
    findings = Findings()
    request = explicit.Request(True, "I row.", "Remember that I row.")
    explicit.honour([request], turn_of(owner, request.quote), findings)
    assert [candidate.content for candidate in findings.candidates] == ["I row."]


def test_the_part_not_to_be_saved_is_known_by_its_meaning(owner):
    owner.say("Remember that I live at 5 Elm Street with two cats, but don't save my address.")
    assert not any("Elm" in content for content in owner.contents())
