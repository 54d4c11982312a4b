import pytest

from tests.sequences import machine

pytestmark = pytest.mark.slow


def test_the_product_does_what_people_meant_over_any_sequence(people, llm):
    tally = machine.Tally()
    machine.explore(people, llm, tally)
    assert tally.never_done() == []
