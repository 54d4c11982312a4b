import pytest

from memories.curate import editing
from memories.models import Link
from memories.pages.detail import REVISIONS_SHOWN
from memories.pages.differences import pieces
from memories.recall import usage
from memories.templatetags.pages import undo_form
from tests.support.curation import fresh, keep, merged


def test_a_memory_explains_itself(owner):
    [result] = owner.say("Remember that I play the oboe.", at="2024-03-10T09:30:00Z")["results"]
    path = f"/memories/{result['id']}"
    page = owner.browser.get(path).text
    assert all(
        text in page
        for text in ("You said in a chat", "10 Mar 2024, 09:30", result["reason"], "Not yet")
    )
    owner.recall("Which instrument do I play?")
    usage.flush()
    assert "Not yet" not in owner.browser.get(path).text


@pytest.mark.parametrize(
    ("old", "new", "marked"),
    [
        ("My locker is 214.", "My locker is 241.", [("del", "214"), ("ins", "241")]),
        (
            "I'm a pilot",
            "I train a pilot now",
            [("del", "I'm"), ("ins", "I train"), ("ins", "now")],
        ),
        ("我的狗叫团子", "我的猫叫团子", [("del", "狗"), ("ins", "猫")]),
    ],
)
def test_differences_are_marked_by_the_word(old, new, marked):
    assert [piece for piece in pieces(old, new) if piece[0] != "span"] == marked


def test_a_long_history_is_paged_and_each_change_is_set_against_the_one_before(owner):
    [memory] = keep(owner, "Count 0")
    for number in range(1, REVISIONS_SHOWN + 2):
        editing.edit(owner.caller, memory.pk, content=f"Count {number}")
    first, second = (
        owner.browser.get(f"/memories/{memory.pk}?page={page}").context["changes"]
        for page in (1, 2)
    )
    assert ("del", "1") in first[-1].fields["Text"]
    assert [(change.revision.version, change.restorable) for change in (first[0], *second)] == [
        (17, False),
        (2, True),
        (1, True),
    ]


def test_a_link_is_offered_only_to_what_is_not_linked_yet(owner):
    skiing, cats, taxes = keep(owner, "I ski.", "My note on cats.", "A note about taxes.")
    owner.browser.post(f"/memories/{skiing.pk}/links", {"target": cats.pk})
    assert list(owner.browser.get(f"/memories/{skiing.pk}/links?q=note").context["choices"]) == [
        taxes
    ]


def test_a_public_entry_is_read_only_and_hides_its_past_from_all_but_moderators(owner, moderator):
    entry = moderator.add("A fathom is six cubits.", layer="public")["id"]
    moderator.call("patch", f"memories/{entry}", {"content": "A fathom is six feet."})
    page = owner.browser.get(f"/memories/{entry}").text
    assert ("six feet" in page, "cubits" in page, ">Edit<" in page) == (True, False, False)
    assert owner.browser.get(f"/memories/{entry}/edit").status_code == 403
    assert "cubits" in moderator.browser.get(f"/memories/{entry}").text


def test_an_undone_merge_leaves_no_link_that_says_it_took_a_place(owner):
    parts = keep(owner, "I ski.", "My kettle is red.")
    whole = merged(owner, *(part.pk for part in parts))
    assert "Took its place" in owner.browser.get(f"/memories/{parts[0].pk}").text
    for step in ("unmerge", "restore"):
        owner.call("post", f"memories/{whole}/{step}")
        for pk in (parts[0].pk, whole):
            neighbours = owner.browser.get(f"/memories/{pk}").context["neighbours"]
            assert {"Took its place", "Earlier"}.isdisjoint(one.relation for one in neighbours)


def test_each_act_on_the_page_names_its_object_and_can_be_undone(owner):
    ski, kettle = keep(owner, "I ski.", "My kettle is red.")
    page = f"/memories/{ski.pk}"

    def post(url, **fields):
        [*_, message] = owner.browser.post(url, fields, follow=True).context["messages"]
        return str(message), undo_form(message.extra_tags or "")

    def undo(form):
        return post(form["action"], **dict(form["fields"]))

    linked, unlink = post(f"{page}/links", target=kettle.pk)
    unlinked, link_again = undo(unlink)
    assert (linked, unlinked, Link.objects.count()) == (
        "Linked to “My kettle is red”.",
        "Unlinked “I ski” and “My kettle is red”.",
        0,
    )
    undo(link_again)
    assert Link.objects.count() == 1

    editing.edit(owner.caller, ski.pk, content="I snowboard.")
    back, forth = post(f"{page}/restore/1")
    assert back == "The earlier wording is back: “I ski”."
    undo(forth)
    assert fresh(ski).content == "I snowboard."

    editing.trash(owner.caller, ski.pk)
    restored, trash = post(f"{page}/restore")
    assert restored == "Restored “I snowboard”."
    assert post(f"{page}/restore")[0] == "“I snowboard” had already been restored."
    undo(trash)
    assert fresh(ski).status == "trashed"


def test_a_memory_that_is_linked_twice_has_one_place_in_the_graph(owner):
    oboe, reeds, choir = keep(owner, "I play the oboe.", "I buy reeds in May.", "I sing alto.")
    Link.objects.all().delete()
    for target, kind in ((reeds, "related"), (reeds, "conflicts"), (choir, "related")):
        owner.call("post", "links", {"origin": oboe.pk, "target": target.pk, "kind": kind})
    drawn = owner.browser.get(f"/memories/{oboe.pk}").context["drawn"]
    assert len(drawn) == 3
    assert len({(node.x, node.y) for node in drawn}) == 2
