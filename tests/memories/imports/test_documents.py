"""Markdown files in a shared layer, from their first import to their removal."""


from memories.models import Document, Memory
from tests.support import importing

LEAVE = """# Leave

## Holidays
Everyone has 25 days of paid holiday a year.

## Sickness
Tell your manager before ten if you are ill.

## Parents
New parents take sixteen weeks off at full pay.
"""


def bring(person, text, name="leave.md", **options):
    return importing.bring(person, text, name, **{"layer": "public"} | options)


def test_a_file_becomes_passages_and_undo_leaves_nothing(moderator, owner):
    report = bring(moderator, LEAVE)
    assert (report["status"], report["total"], report["stored"]) == ("done", 3, 3)
    [found, *_] = owner.recall("How many days of holiday do I get?")["memories"]
    assert (found["section"], "25 days" in found["content"]) == ("Leave › Holidays", True)
    assert importing.undo(moderator, report)["status"] == "undone"
    assert not Memory.objects.exists()
    assert not Document.objects.exists()
