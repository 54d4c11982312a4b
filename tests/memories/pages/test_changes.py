from bs4 import BeautifulSoup

from memories.store import obstacles
from tests.support.changes import latest, learn
from tests.support.curation import told


def opened(person, path):
    return BeautifulSoup(person.browser.get(path).text, "html.parser")


def counts(person):
    """What the landing page's notice and the navigation say."""
    page = opened(person, "/")
    found = page.select("#news, nav a[href='/changes'] .count")
    return [" ".join(element.text.split()) for element in found]


def test_the_count_is_of_what_is_new_since_they_last_looked(owner):
    assert counts(owner) == []
    learn(owner, "I keep bees.")
    learn(owner, "I live in Oslo.")
    owner.call("get", "changes")
    in_navigation, notice = counts(owner)
    assert in_navigation == "2 new"
    assert notice.startswith("2 changes to your memories")

    page = opened(owner, "/changes")
    assert (len(page.select(".row .badge")), page.select("nav .count")) == (2, [])
    assert counts(owner) == []

    learn(owner, "I own a red kayak.")
    assert counts(owner)[0] == "1 new"
    assert len(opened(owner, "/changes").select(".row .badge")) == 1


def test_looking_at_one_kind_leaves_the_others_new(owner):
    old = learn(owner, "I live in Oslo.")
    learn(owner, "I live in Ghent.", replaces=[old.pk])
    assert len(opened(owner, "/changes?action=replaced").select(".row")) == 1
    assert counts(owner)[0] == "1 new"


def test_a_row_shows_the_words_as_text_and_the_reason_in_place_of_the_button(owner):
    old = learn(owner, "I live in <b>Oslo</b>.")
    learn(owner, "I live in Ghent.", quote="moved to <i>Ghent</i> lol", replaces=[old.pk])
    replaced, added = opened(owner, "/changes").select(".row")
    for words in ("Replaced", "In a chat", "I live in <b>Oslo</b>.", "moved to <i>Ghent</i> lol"):
        assert words in replaced.text
    assert replaced.button.text == "Undo"
    assert (added.button, obstacles.CHANGED in added.text) == (None, True)


def test_a_second_click_undoes_nothing_more(owner):
    old = learn(owner, "I live in Oslo.")
    learn(owner, "I live in Ghent.", replaces=[old.pk])
    url = f"/changes/{latest(owner)['id']}/undo"
    assert str(told(owner.browser.post(url))).startswith("Undone.")
    assert str(told(owner.browser.post(url))) == obstacles.UNDONE
    assert owner.contents() == ["I live in Oslo."]
    assert opened(owner, "/changes").select_one(".row .outcome").text == "Undone"
