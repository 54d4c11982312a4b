from datetime import UTC, datetime

import pytest

from memories import limits
from memories.errors import RefusedError, TooLargeError
from memories.imports.readers import gemini_chats
from tests.support.exports import START, gemini_card, gemini_page, gemini_record
from tests.support.reading import chats_in, problems_in, said_in, texts, turns_in

LOG = [
    gemini_record("Prompted Since May", "Nice", START + 7200, chat="a1"),
    gemini_record("Prompted I ski", "Brr", START + 60, chat="b2"),
    gemini_record("Prompted I row", "Since <when> & why?", START, chat="a1"),
]


def in_page(*cards):
    return turns_in(gemini_page(cards), "MyActivity.html")


def test_the_log_becomes_chats_in_the_order_in_which_they_were_had():
    assert [texts(chat.messages) for chat in chats_in(LOG)] == [
        ["I row", "Since <when> & why?", "Since May"],
        ["I ski"],
    ]


def test_a_log_that_is_too_long_to_hold_gives_the_same_turns(monkeypatch):
    whole = {one.id for one in turns_in(LOG)}
    monkeypatch.setattr(gemini_chats, "HELD_BYTES", 1)
    assert [len(chat.messages) for chat in chats_in(LOG)] == [1, 1, 1]
    assert {one.id for one in turns_in(LOG)} == whole


def test_without_links_an_answer_is_the_context_only_of_what_soon_follows():
    log = [
        gemini_record("Prompted Yes", "Good", START + 9000),
        gemini_record("Prompted Since May", "Do you ski?", START + 60),
        gemini_record("Prompted I row", "Since when?", START),
    ]
    assert texts(said_in(log)) == ["I row", "Since when?", "Since May", "Yes"]


def test_the_html_gives_the_same_chats_as_the_json():
    cards = [
        gemini_card("Prompted\xa0Since May", "Nice", "Mar 10, 2024, 4:00:00\u202fPM CEST", "a1"),
        gemini_card("Prompted\xa0I ski", "Brr", "Mar 10, 2024, 2:01:00\u202fPM CEST", "b2"),
        gemini_card("Prompted I row", "Since <when> & why?", chat="a1"),
    ]
    assert chats_in(gemini_page(cards), "MyActivity.html") == chats_in(LOG)


@pytest.mark.parametrize(
    ("product", "title"),
    [
        ("Gemini-Apps", "Eingegebener Prompt: Note: I row"),
        ("Applications\xa0Gemini", "Prompt\xa0: Note: I row"),
        ("Gemini アプリ", "送信したメッセージ: Note: I row"),
        ("Gemini 앱", "Note: I row 항목을 검색함"),
        ("Aplikacje z Gemini", "Wpisano ten prompt: Note: I row"),
        ("Bard", "Prompted Note: I row"),
    ],
)
def test_googles_label_is_taken_off_in_any_language(product, title):
    assert texts(turns_in([gemini_record(title, "Nice", product=product)])) == ["Note: I row"]
    assert texts(in_page(gemini_card(title, "Nice", product=product))) == ["Note: I row"]


@pytest.mark.parametrize(
    "fields",
    [
        {"details": [{"name": "Request", "value": "I row"}, {"name": "Response", "value": "Oh"}]},
        {"userInteractions": [{"userInteraction": {"request": '[{"text": "I row"}]'}}]},
        {"userInteractions": [{"userInteraction": {"request": "I row", "response": None}}]},
    ],
)
def test_a_prompt_may_stand_in_a_field_instead_of_the_title(fields):
    assert texts(turns_in([gemini_record("Used Gemini Apps") | fields])) == ["I row"]


def test_other_activity_is_not_read():
    log = [
        gemini_record("Gave feedback: Good response"),
        gemini_record("Created Gemini Canvas titled My life", "I am a vet"),
        gemini_record("Searched for gemini", product="Search"),
        gemini_record("Said I am a vet", "Fine", product="Assistant")
        | {"header": "gemini.example"},
        gemini_record("Prompted I row"),
    ]
    assert texts(turns_in(log)) == ["I row"]
    assert list(problems_in(log)) == ["Activity 1", "Activity 2"]
    with pytest.raises(RefusedError, match="another Google product"):
        turns_in(log[2:4])


@pytest.mark.parametrize(
    "notes",
    [
        'Attached 1 file.<br>-&nbsp;<a href="boat-1a.png">boat.png</a><br>',
        '2 Dateien angehängt.<br>- <a href="a.txt">a</a><br>- <a href="b.txt">b</a><br>',
        'Coach was used in this chat. <a href="https://gemini.google.com/gems/view">Gems</a><br>',
        "1 generated image.<br>",
    ],
)
def test_a_cards_notes_are_no_part_of_the_prompt(notes):
    typed = "My <b>log</b>:\n1 Jan 2020, 10:00:00 UTC\nI row"
    [turn] = in_page(gemini_card(f"Prompted {typed}", "2 Jan 2021, 10:00:00 UTC", notes=notes))
    assert (turn.content, turn.at.timestamp()) == (typed, START)


@pytest.mark.parametrize(
    "written",
    [
        "Jun 3, 2024, 8:07:09\u202fAM PDT",
        "Jun 4, 2024, 12:07:09 AM JST",
        "3 Jun 2024, 16:07:09 BST",
        "3 Jun 2024, 8:37:09 pm IST",
        "03.06.2024, 17:07:09 MESZ",
        "3 juin 2024, 17:07:09 UTC+2",
        "3 juin 2024, 11 h 07 min 09 s HAE",
        "3 de jun. de 2024, 12:07:09 BRT",
        "3 jun 2024, 12:07:09 p.\xa0m. GMT-03:00",
        "3 giu 2024, 17:07:09 CEST",
        "3 cze 2024, 17:07:09 CEST",
        "3. lip 2024. 17:07:09 CEST",
        "3.6.2024 klo 18.07.09 UTC+3",
        "3 июн. 2024\u202fг., 18:07:09 MSK",
        "2024/06/04 0:07:09 JST",
        "2024. 6. 4. 오전 12:07:09 KST",
        "2024年6月3日 晚上11:07:09 CST",
        "22:07:09 3 thg 6, 2024 GMT+07:00",
        "3 มิ.ย. 2567 22:07:09 GMT+7",
    ],
)
def test_a_cards_time_is_read_in_any_language_and_zone(written):
    [turn] = in_page(gemini_card("Prompted I row", at=written))
    assert turn.at == datetime(2024, 6, 3, 15, 7, 9, tzinfo=UTC)


@pytest.mark.parametrize("written", ["3 Qqq 2024, 15:07:09 UTC", "31.02.2024, 15:07:09", "Lately"])
def test_a_prompt_whose_time_cannot_be_read_does_not_pass_for_todays(written):
    page = gemini_page([gemini_card("Prompted I row", at=written)])
    assert "date can't be read" in problems_in(page, "MyActivity.html")["Activity 1"]


def test_no_card_is_lost_between_the_pieces_of_a_long_page():
    prompts = [f"I rowed {number} km" for number in range(500)]
    cards = [gemini_card(f"Prompted {prompt}", "Nice " * 100) for prompt in prompts]
    assert texts(in_page(*cards)) == prompts[::-1]


def test_a_card_without_end_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "ACTIVITY_CHARS", 200_000)
    with pytest.raises(TooLargeError, match="Export it as JSON"):
        in_page(gemini_card("Prompted I row", "Nice " * 100_000))
