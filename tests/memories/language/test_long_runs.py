"""Read again from each place in it, a run of this length would take hours."""

import pytest

from memories.agents import blocks
from memories.extraction import instructions, pasted
from memories.extraction.explicit import to_share
from memories.extraction.instructions import discussed, revoking
from memories.imports import table
from memories.imports.readers import chatgpt_traces, conversation, mcp_graph
from memories.language import codes, messages, secrets, sentences
from memories.language.comparing import details
from memories.language.instructions import directions

LONG = 400_000
GIVE_UP_SECONDS = 120  # It only keeps a broken test from hanging.


def run_of(unit):
    return unit * (LONG // len(unit))


@pytest.mark.parametrize(
    ("pattern", "unit", "then", "last_match"),
    [
        (codes.CODE, "a", " ab12c3", "ab12c3"),
        (to_share.LIST, "\t", "Bring:\n- tea", "\n- tea"),
        (directions.SHORT_QUOTATION, "‘", "\n‘be brief’", "be brief"),
        (directions.SHORT_QUOTATION, " 'a", "\n'be brief'", "be brief"),
        (discussed.POINTS_AT_A_TEXT, "review in ", "x? see the above", "the above"),
        (instructions.LOOSE_ENDS, ",", "I ski, and", ", and"),
        (blocks.MARKER, "-", "x--- END MEMORY", "---"),
        (conversation.CUT_WORD, "a", " sk-\n…\nrest", "sk-\n…\nrest"),
        (details.PADDING, ",000", "", ","),
    ],
)
def test_a_pattern_finds_what_follows_a_long_run(pattern, unit, then, last_match):
    text = f"I 1{run_of(unit)}{then}"
    *_, last = pattern.finditer(text, timeout=GIVE_UP_SECONDS)
    assert last[0] == last_match


@pytest.mark.parametrize(
    ("pattern", "opening", "unit"),
    [
        (chatgpt_traces.QUOTED, "The user provided ", "`"),
        (mcp_graph.NEEDS_IS, "", "1 "),
        (revoking.SWITCH, "", "now "),
        (table.SINGLE_CELL, "", '"'),
    ],
)
def test_a_pattern_gives_up_on_a_long_run(pattern, opening, unit):
    assert not pattern.fullmatch(f"{opening}{run_of(unit) * 10}x,", timeout=GIVE_UP_SECONDS)


def test_a_quotation_is_found_after_a_run_of_opening_marks():
    quotation = "«I have lived in Lyon for twenty years»"
    assert pasted.QUOTATION.findall(f"{run_of('«')}{quotation}") == [quotation]


@pytest.mark.parametrize("unit", ["\n", "“", "token="])
def test_a_secret_after_a_long_run_is_masked(unit):
    text = f"{run_of(unit)[: LONG // 4]} My password is hunter22"
    assert secrets.mask(text).endswith("My password is [secret]")
    assert messages.text_of(text).endswith("hunter22")
    assert sentences.split(text)[-1].endswith("hunter22")
