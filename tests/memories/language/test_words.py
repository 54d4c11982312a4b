import pytest

from memories.language import words


@pytest.mark.parametrize("number", ["٤٥٢١", "۴۵۲۱", "४५२१", "４５２１"])
def test_a_number_is_the_same_word_in_any_scripts_digits(number):
    assert words.stems(f"locker {number}") == ["locker", "4521"]
