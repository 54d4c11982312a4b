from datetime import timedelta

from bs4 import BeautifulSoup
from django.utils import timezone

from memories import limits
from tests.support.curation import fresh, keep, told

TOWN = "I live in Gdańsk."
DARTS = "I play darts on <b>Fridays</b>."
METRIC = "Always answer in metric."


def opened(person, path="/about"):
    return BeautifulSoup(person.browser.get(path).text, "html.parser")


def listed(person, section):
    return [link.text for link in opened(person).select(f"#{section} a.words")]


def place(person, memory, where):
    return person.browser.post(f"/memories/{memory.pk}/profile", {"place": where})


def test_it_shows_what_the_model_gets(owner):
    keep(owner, TOWN, DARTS)
    keep(owner, "I keep bees.", pinned=True)
    assert told(owner.browser.post("/about", {"instruction": METRIC})).message.startswith(
        "Added “Always"
    )
    assert (listed(owner, "instructions"), listed(owner, "profile")) == ([METRIC], [TOWN])
    sent = owner.recall("What is 2 + 2?", standing=True)["pinned_context"]
    assert opened(owner).select_one("#exact pre").text == sent


def test_a_refused_instruction_comes_back_as_typed(owner):
    words = "Be brief. " * limits.CONTENT_CHARS
    page = BeautifulSoup(owner.browser.post("/about", {"instruction": words}).text, "html.parser")
    assert page.select_one(".errorlist")
    assert page.textarea.text.strip() == words.strip()
    assert owner.contents() == []


def test_a_memory_is_found_put_in_kept_out_and_left_to_the_automatic_choice(owner):
    town, darts = keep(owner, TOWN, DARTS)
    assert opened(owner, "/about?q=darts").select_one("#choices .words").text == DARTS
    place(owner, darts, "in")
    place(owner, town, "out")
    assert (listed(owner, "profile"), listed(owner, "kept-out")) == ([DARTS], [TOWN])
    assert TOWN in owner.recalled("Where do I live?")
    place(owner, town, "automatic")
    assert (listed(owner, "profile"), listed(owner, "kept-out")) == ([DARTS, TOWN], [])
    assert told(place(owner, town, "sideways")).level_tag == "error"
    assert fresh(town).in_profile is None


def test_a_memorys_own_page_says_whether_it_is_in(owner):
    town, darts = keep(owner, TOWN, DARTS)
    assert "In it, automatically" in opened(owner, f"/memories/{town.pk}").aside.text
    page = opened(owner, f"/memories/{darts.pk}")
    assert "Not in it" in page.aside.text
    assert [button["value"] for button in page.select("[name=place]")] == ["in", "out"]


def test_what_is_scoped_or_local_only_is_listed_apart(owner):
    keep(owner, TOWN, local_only=True)
    keep(owner, METRIC, kind="instruction", scope="folder:1")
    assert listed(owner, "sometimes") == [TOWN, METRIC]
    assert listed(owner, "profile") == listed(owner, "left-out") == []


def test_it_says_which_instructions_find_no_room(owner):
    words = [f"Sign off letter {number} warmly." for number in range(limits.INSTRUCTIONS + 1)]
    for days, content in enumerate(words):
        at = timezone.now() - timedelta(days=days)
        keep(owner, content, at=at)
    [long] = keep(owner, "Be thorough. " * 200, at=at - timedelta(days=1), in_profile=True)
    owner.namespace.memories.exclude(pk=long.pk).update(kind="instruction")
    assert listed(owner, "instructions") == words[:-1]
    oldest, too_long = listed(owner, "left-out")
    assert (oldest, too_long[:12]) == (words[-1], "Be thorough.")


def test_the_profile_is_switched_off_and_on(owner):
    keep(owner, TOWN)
    owner.browser.post("/about/profile", {"profile": "off"})
    assert listed(owner, "profile") == []
    assert not opened(owner, "/settings").select_one("[name=profile]").has_attr("checked")
    owner.browser.post("/about/profile", {"profile": "on"})
    assert listed(owner, "profile") == [TOWN]


def test_it_says_when_nothing_is_sent_at_all(owner):
    keep(owner, METRIC, kind="instruction")
    owner.call("patch", "settings", {"recall": False})
    page = opened(owner)
    assert "None of it is sent" in page.text
    assert not page.select("#exact, #left-out")


def test_an_instruction_takes_the_place_of_one_that_it_contradicts(owner):
    owner.browser.post("/about", {"instruction": METRIC})
    reply = owner.browser.post("/about", {"instruction": "Always answer in imperial units."})
    assert "in place of" in told(reply).message
    assert listed(owner, "instructions") == ["Always answer in imperial units."]
