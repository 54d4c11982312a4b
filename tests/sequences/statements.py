"""What the people say. There is little of it, so that repeats and conflicts keep meeting.

No sentence is part of another, and no two people have a personal one in common. So each can be
traced through every table, also when it is shared with the team.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Vocabulary:
    rivals: tuple[str, ...]  # Only one of these can be true at a time.
    rewordings: tuple[str, ...]  # These say the same.
    alike: tuple[str, ...]  # The second adds a detail to the first.
    summaries: tuple[str, ...]  # For someone who words a merged memory themselves.

    @property
    def sentences(self):
        return self.rivals + self.rewordings + self.alike


ANN = Vocabulary(
    rivals=("My locker is 214.", "My locker is 352.", "My locker is 467."),
    rewordings=("I am allergic to sesame.", "I have a sesame allergy."),
    alike=("I play the oboe.", "I play the oboe in an orchestra."),
    summaries=("I carry a green notebook.", "I own a red kayak."),
)
BEN = Vocabulary(
    rivals=("My desk is 731.", "My desk is 845.", "My desk is 958."),
    rewordings=("I am allergic to walnuts.", "I have a walnut allergy."),
    alike=("I keep bees on the roof.", "I keep bees on the roof of our garage."),
    summaries=("I drive a yellow van.", "I collect old maps."),
)
PUBLIC = Vocabulary(
    rivals=(
        "The support hotline is 4411.",
        "The support hotline is 5522.",
        "The support hotline is 6633.",
    ),
    rewordings=("A fathom is six feet.", "One fathom equals six feet."),
    alike=(),
    summaries=("Visitors sign in at the gate.", "Parcels arrive before noon."),
)
TEAM = Vocabulary(
    rivals=(
        "The team meets in room 118.",
        "The team meets in room 226.",
        "The team meets in room 334.",
    ),
    rewordings=("A sprint lasts two weeks.", "One sprint is two weeks long."),
    alike=(),
    summaries=("Refunds need a second signature.", "The spare laptop is in the cupboard."),
)
VOCABULARIES = (ANN, BEN, PUBLIC, TEAM)
EVERY_SENTENCE = [
    sentence for words in VOCABULARIES for sentence in words.sentences + words.summaries
]
TAGS = ("home", "health", "work")


def sentences_in(*texts):
    whole = "\n".join(texts).casefold()
    return {sentence for sentence in EVERY_SENTENCE if sentence.casefold() in whole}


def meaning(text):
    """Equal for two texts that say the same."""
    first_wording = {words.rewordings[1]: words.rewordings[0] for words in VOCABULARIES}
    return {first_wording.get(sentence, sentence) for sentence in sentences_in(text)}


def are_rivals(one, other):
    return one != other and any({one, other} <= set(words.rivals) for words in VOCABULARIES)


def adds_a_detail(fuller, other):
    return any((other, fuller) == words.alike for words in VOCABULARIES)


def request(verb, sentence):
    """As in "Forget that my locker is 214."."""
    return f"{verb} that {sentence.replace('My ', 'my ')}"
