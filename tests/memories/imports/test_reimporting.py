"""A new file never undoes what a person did, and its new text never stays out in silence."""

import random
from dataclasses import replace

import pytest

from memories.curate import upkeep
from memories.imports.documents import statements
from memories.imports.documents.held import Held
from memories.imports.documents.matching import Matching
from memories.imports.documents.planning import NEW_WORDS
from memories.imports.markdown import sectioning
from memories.models import Decision, Memory, Review, Status
from tests.support import dump, importing
from tests.support.documents import FIRST, bring, counts, into, listed, passages, send, start
from tests.support.importing import zipped

TRAVEL = [
    "Staff may claim a taxi after ten at night if the trains have stopped running for the day.",
    "Hotel rooms are booked by the travel desk and never by the traveller on their own card.",
    "Flights under six hours are economy class for everybody, the directors included as well.",
    "Meals are paid up to forty pounds a day, and alcohol is never paid for by the company.",
    "Receipts must be sent in within thirty days, or the claim is refused by the finance team.",
    "Mileage is paid at forty five pence a mile for the first ten thousand miles in a year.",
    "Visas are arranged by the people team, who need four weeks of notice before the trip.",
]
INSURANCE = "Travel insurance is with Acme and the emergency line is 0800 111."
ACTS = ("edited", "paused", "deleted", "erased")


def travel(*paragraphs, title="Travel"):
    return "\n\n".join([f"# {title}", *paragraphs])


def faq(*rows):
    return "\n".join(["question,answer", *rows])


def active():
    return "\n".join(Memory.objects.filter(status="active").values_list("content", flat=True))


def by_hand(person, act, words, correction="fifty"):
    memory = Memory.objects.get(content__contains=words)
    route = f"memories/{memory.pk}"
    if act == "edited":
        person.call("patch", route, {"content": memory.content.replace(words, correction)})
    elif act == "paused":
        person.call("patch", route, {"status": "paused"})
    elif act == "deleted":
        person.call("delete", route)
    else:
        person.call("post", "forget", {"memory_ids": [str(memory.pk)]})


@pytest.mark.parametrize("act", ACTS)
def test_a_file_that_is_cut_anew_undoes_nothing_and_adds_its_new_text(moderator, act):
    bring(moderator, travel(*TRAVEL))
    by_hand(moderator, act, "forty five")
    as_left = active()
    longer = travel(*TRAVEL, INSURANCE)
    preview = send(moderator, longer, preview=True)
    assert "Acme" in moderator.browser.get(f"/import/{preview['id']}").text
    reports = [start(moderator, preview), bring(moderator, longer)]
    assert counts(preview) == counts(reports[0])
    assert counts(reports[1]).keys() == {"kept", "unchanged"}
    assert [kept["reason"].count(".") for report in reports for kept in report["kept"]] == [1, 1]
    for text in ("forty five", "fifty", *TRAVEL):
        assert active().count(text) == as_left.count(text)
    assert active().count(INSURANCE) == 1
    if act == "erased":
        assert "forty five" not in dump.everything()
    bring(moderator, longer, overwrite=True)
    assert [active().count(text) for text in (*TRAVEL, INSURANCE, "fifty")] == [1] * 8 + [0]
    assert counts(bring(moderator, longer)).keys() == {"unchanged"}


@pytest.mark.parametrize("is_erased", [False, True])
@pytest.mark.parametrize("shape", ["{}\n\n", "{} ", "- {}\n", "1. {}\n"])
def test_however_a_file_is_shuffled_only_the_guarded_text_stays_out(shape, is_erased):
    def cut(lines, title):
        text = travel("".join(map(shape.format, lines)), title=title)
        return sectioning.passages(text, "travel.md").passages

    for seed in range(60):
        lots = random.Random(seed)
        olds = []
        for number, passage in enumerate(cut(lots.sample(TRAVEL, 7), "Travel")):
            memory = Memory(content=passage.content, section=passage.section, status=Status.ACTIVE)
            olds.append(Held(str(number), memory, statements.slot(str(number), passage)))
        chosen = olds.pop(lots.randrange(len(olds)))
        wanted = [int(line not in chosen.memory.content) for line in TRAVEL]
        chosen.memory.status = Status.TRASHED
        if is_erased:
            chosen = replace(chosen, memory=None)
        chosen.is_guarded = True
        file = cut(lots.sample([*TRAVEL, INSURANCE], 8), lots.choice(["Travel", "Trips"]))
        matches = Matching(file, [*olds, chosen]).matches
        let_in = "".join(match.passage.content for match in matches if match.held is not chosen)
        assert [let_in.count(line) for line in (*TRAVEL, INSURANCE)] == [*wanted, 1], seed


def test_new_words_for_an_edited_sentence_are_reported_every_time(moderator):
    bring(moderator, travel(TRAVEL[5]))
    by_hand(moderator, "edited", "forty five")
    for title in ("Travel", "Trips", "Trips"):
        text = travel(TRAVEL[5].replace("forty five", "sixty"), INSURANCE, title=title)
        [kept] = bring(moderator, text)["kept"]
        assert kept["reason"] == f"It was edited by hand. {NEW_WORDS}"
        assert [active().count(words) for words in ("fifty", "sixty", "Acme")] == [1, 0, 1]


@pytest.mark.parametrize(
    ("old", "added", "passage"),
    [
        ("Never do:\n- Lend a key", "\n- Feed pigeons", "Never do:\n- Feed pigeons"),
        ("|Site|Rule|\n|-|-|\n|York|Lend a key|", "\n|Bath|Ring|", "Site | Rule\nBath | Ring"),
        ("Lend a key.", "\n\n```\nls\n\npwd\n```", "```\nls\n\npwd\n```"),
        ("Lend a key.", "\n\n- Feed pigeons", "- Feed pigeons"),
    ],
)
def test_new_text_beside_an_edit_keeps_what_leads_it_in(moderator, old, added, passage):
    bring(moderator, travel(old))
    by_hand(moderator, "edited", "a key", "a badge")
    bring(moderator, travel(old + added))
    edited, new = (row["content"] for row in passages(moderator))
    assert ("a badge" in edited, new) == (True, f"Travel:\n{passage}")


def test_erased_text_does_not_return_as_the_lead_in_of_a_new_list(moderator):
    bring(moderator, travel(TRAVEL[5], "## Visas", TRAVEL[6]))
    items = "\n".join(f"- {line}" for line in TRAVEL[:5])
    by_hand(moderator, "erased", "forty five")
    bring(moderator, travel(TRAVEL[5], items, "## Visas", TRAVEL[6]))
    assert [active().count(line) for line in TRAVEL] == [1, 1, 1, 1, 1, 0, 1]
    repeated = travel(TRAVEL[5], "### Cars", TRAVEL[6], "# Travel", TRAVEL[5], "- Bikes too")
    bring(moderator, f"---\ntitle: Travel\n---\n{repeated}")
    assert "Bikes too" in active()
    assert "forty five" not in dump.everything()


def test_an_erased_passage_that_is_now_two_leaves_no_row_waiting(moderator):
    bring(moderator, travel(*TRAVEL[:2], "## Visas", TRAVEL[6]))
    by_hand(moderator, "erased", "taxi")
    report = bring(moderator, travel(TRAVEL[0], "## Hotels", TRAVEL[1], "## Visas", TRAVEL[6]))
    assert (report["done"], counts(report)) == (3, {"kept": 1, "unchanged": 1})
    assert "Hotel rooms" not in dump.everything()


def test_an_item_under_an_erased_lead_in_waits_and_is_reported(moderator):
    text = travel("Never ask Dana Fox for:\n- A key", "## Post", "It comes at ten.")
    bring(moderator, text)
    by_hand(moderator, "erased", "Dana")
    [kept] = bring(moderator, text.replace("A key", "A key\n- A lift"))["kept"]
    assert (NEW_WORDS in kept["reason"], "lift" in active()) == (True, False)


CONTACTS = "# Contacts\n## On call\nCall Dana Fox at home on Elm Street.\n## Post\nIt comes at ten."


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("# Contacts", "# Office contacts"),
        ("On call", "Emergencies"),
        ("## Post\n", ""),
        ("Call Dana", "Keep calm. CALL Dana"),
        ("Call Dana Fox at home on Elm Street.", "- Call Dana Fox at home on Elm Street"),
    ],
)
def test_erased_text_stays_out_wherever_it_stands(moderator, old, new):
    bring(moderator, CONTACTS)
    by_hand(moderator, "erased", "Dana")
    bring(moderator, "# Contacts\n## Post\nIt comes at ten.", "leave.md")
    for _ in range(2):
        [kept] = bring(moderator, CONTACTS.replace(old, new))["kept"]
        assert kept["reason"] == "It was erased."
    assert "It comes at ten." in active()
    assert "Dana" not in dump.everything()


def test_erased_text_stays_out_of_a_document_that_was_removed(moderator):
    bring(moderator, CONTACTS)
    by_hand(moderator, "erased", "Dana")
    moderator.call("delete", f"documents/{listed(moderator)['leave.md']['id']}")
    assert counts(bring(moderator, CONTACTS)) == {"kept": 1, "new": 1}


def test_erased_text_stays_out_after_its_import_is_undone(moderator):
    bring(moderator, "# Contacts\n## Post\nIt comes at ten.")
    report = bring(moderator, CONTACTS)
    by_hand(moderator, "erased", "Dana")
    importing.undo(moderator, report)
    assert counts(bring(moderator, CONTACTS)) == {"kept": 1, "unchanged": 1}


@pytest.mark.parametrize("act", ACTS)
def test_a_faqs_row_is_known_by_its_question(moderator, act):
    uk, us = (f"How much leave do I get in the {land}?" for land in ("UK", "US"))
    bring(moderator, faq(f"{uk},You get 25 days a year.", "When is lunch?,At noon."), "faq.csv")
    lunch = Memory.objects.get(content__contains="lunch")
    by_hand(moderator, act, "25")
    rows = [f"{us},You get 10 days a year.", "Who signs contracts?,The legal director."]
    assert counts(bring(moderator, faq(*rows), "faq.csv"))["new"] == 2
    assert ("10 days" in active(), "legal director" in active()) == (True, True)
    assert Memory.objects.get(pk=lunch.pk).status == Status.TRASHED
    [kept] = bring(moderator, faq(*rows, f"{uk},Ask the office."), "faq.csv")["kept"]
    assert (NEW_WORDS in kept["reason"], "Ask the office" in active()) == (True, False)


def test_a_faqs_row_keeps_its_id_with_a_new_answer_or_a_reworded_question(moderator):
    for row in (
        "When is lunch?,At noon.",
        "When is lunch?,Any time.",
        "When is our lunch?,Any time.",
    ):
        bring(moderator, faq(row), "faq.csv")
    assert Memory.objects.get().version == 3


def test_passages_are_not_merged_nor_suggested_for_it(moderator):
    bring(moderator, FIRST)
    first, second, _ = (row["id"] for row in passages(moderator))
    entry = moderator.add(INSURANCE, layer="public")["id"]
    for other in (second, entry):
        reply = moderator.call("post", "memories/merge", {"ids": [first, other]}, 400)
        assert "passage can't be merged" in reply["error"]["message"]
    for newer, older in ((first, entry), (entry, second)):
        Decision.objects.filter(memory=newer).update(nearest=older, scores={"similarity": 0.99})
    upkeep.run()
    assert not Review.objects.exists()


@pytest.mark.parametrize(
    ("tops", "options"),
    [
        (("hb-1.0", "hb-1.1"), {}),
        (("acme-hb-main", "acme-hb-3f9c2ab"), {}),
        (("hb-v2", "hb-2025-01-31"), {}),
        (("spring", "autumn"), {"folder": "book"}),
        (("spring", "autumn"), {"remove_missing": True}),
    ],
)
def test_the_next_version_of_an_archive_updates_a_short_document(moderator, tops, options):
    for top, days in zip(tops, (20, 25), strict=True):
        packed = zipped({f"{top}/leave.md": f"# Leave\nYou get {days} days."})
        report = bring(moderator, packed, "a.zip", **options)
    assert (counts(report), active()) == ({"changed": 1}, "Leave:\nYou get 25 days.")


def test_imports_are_listed_by_layer(admin, outsider, support):
    def ids(**query):
        return [job["id"] for job in admin.call("get", "imports", query)["results"]]

    admin.join(support)
    own = importing.send(admin, INSURANCE)["id"]
    public, ours = (send(admin, FIRST, team=team)["id"] for team in (None, support))
    assert ids() == [ours, public, own]
    assert (ids(**into(support)), ids(**into()), ids(layer="personal")) == ([ours], [public], [own])
    outsider.call("get", "imports", into(support), 404)
    admin.call("get", "imports", {"team": "support"}, 400)
