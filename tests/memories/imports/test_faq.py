import io
import zipfile

import pytest

from memories.errors import RefusedError
from memories.imports import files
from memories.imports.entry import Hints
from memories.models import Memory, Status
from tests.support import importing

FAQ = """question,answer
Can I park at the office?,"Yes, ask reception."
Can I park at the office on weekends?,"Yes, ask reception."
Who orders toner?,Facilities
"""
CONTENTS = [
    "Q: Can I park at the office?\nA: Yes, ask reception.",
    "Q: Can I park at the office on weekends?\nA: Yes, ask reception.",
    "Q: Who orders toner?\nA: Facilities",
]


def read(text):
    entries = files.read("faq.csv", text.encode(), Hints()).entries
    return [entry.problem or entry.value.content for entry in entries]


def active():
    return dict(Memory.objects.filter(status=Status.ACTIVE).values_list("content", "pk"))


@pytest.mark.parametrize(
    "text",
    [
        "Question;ANSWER\nWhy?;Because",
        "Q\tA\nWhy?\tBecause",
        "Our FAQ\n\nid,Answers,Questions,Notes\n1,Because,Why?,checked",
        "Frage;Antwort\r\nWhy?;Because\r\n",
    ],
)
def test_the_columns_may_be_spelt_and_placed_in_many_ways(text):
    assert read(text)[-1] == "Q: Why?\nA: Because"


def test_half_a_row_is_left_out_and_a_topic_is_kept():
    assert read("category,q,a\nInterns,Why?,Because\n,Why not?,\n,,So") == [
        "Interns:\nQ: Why?\nA: Because",
        "It has no answer.",
        "It has no question.",
    ]


def test_a_content_column_still_wins_and_two_answers_are_refused():
    assert read("question,answer,content\nWhy?,Because,I like tea") == ["I like tea"]
    with pytest.raises(RefusedError, match="two columns are named answer"):
        read("question,answer,answer\na,b,c")


def test_in_a_personal_layer_like_rows_are_all_kept(owner):
    assert importing.bring(owner, FAQ, "faq.csv")["stored"] == 3
    assert owner.recalled("who do i ask for printer toner")[0] == CONTENTS[2]


def test_in_a_shared_layer_it_is_a_document_that_can_be_updated(moderator, owner):
    importing.bring(moderator, FAQ, "Office FAQ.csv", layer="public")
    before = active()
    assert set(before) == set(CONTENTS)
    [found, *_] = owner.recall("printer is out of toner, who do i tell")["memories"]
    assert (found["section"], found["content"]) == ("Office FAQ", CONTENTS[2])

    importing.bring(moderator, FAQ.replace("Facilities", "IT"), "Office FAQ.csv", layer="public")
    after = active()
    assert set(after) == {*CONTENTS[:2], "Q: Who orders toner?\nA: IT"}
    assert after[CONTENTS[0]] == before[CONTENTS[0]]


def test_a_zip_gives_its_faq_but_no_other_table_and_no_withheld_row(moderator):
    answer = " ".join(f"Step {number} is to wait a little." for number in range(60))
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("faq.csv", f"q,a,status\nHow?,{answer},\nOld?,Yes,archived\nP?,No,paused")
        archive.writestr("pay.csv", "name,notes\nAda,earns a lot")
    importing.bring(moderator, data.getvalue(), "all.zip", layer="public")
    assert len(active()) > 2
    assert all(content.startswith("Q: How?\nA: Step") for content in active())
