"""How well the automatic profile holds the memories that define a person.

    pytest -qs tests/benchmarks/profile.py

The labels, in tests/data/blind/profile.json, are model-labelled and blind: read only the totals.
"""

import json
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from memories.recall import standing
from memories.search.finding import Reach
from tests.support.curation import keep
from tests.support.people import Person

BLIND = Path(__file__).parent.parent / "data" / "blind"


@dataclass
class Score:
    people: int = 0
    chars: int = 0
    chosen: int = 0
    labelled: int = 0
    found: int = 0
    needed: int = 0  # By requests that only imply what they need.
    needed_found: int = 0
    facets: Counter = field(default_factory=Counter)  # For how many people each has a label.
    facets_found: Counter = field(default_factory=Counter)

    def add(self, person, labels):
        """`labels` gives the ids of the person's defining memories, by facet."""
        profile = profile_of(person["memories"], Person.named(f"profiled-{self.people}"))
        labelled = {key for keys in labels.values() for key in keys}
        self.people += 1
        self.chars += sum(len(person["memories"][key]) + standing.LINE_CHARS for key in profile)
        self.chosen += len(profile)
        self.labelled += len(labelled)
        self.found += len(labelled & profile)
        self.facets.update(facet for facet, keys in labels.items() if keys)
        self.facets_found.update(facet for facet, keys in labels.items() if profile & set(keys))
        for request in person["requests"]:
            if request["type"] == "implied":
                self.needed += len(request["needs"])
                self.needed_found += len(profile & set(request["needs"]))

    def __str__(self):
        facets = (f"{name} {self.facets_found[name]}/{of}" for name, of in self.facets.items())
        return (
            f"{self.found} of {self.labelled} defining memories are in the profile, "
            f"of {self.chosen} chosen, in {self.chars / self.people:.0f} characters a person.\n"
            f"People with a defining memory of each facet in it: {', '.join(facets)}.\n"
            f"It holds {self.needed_found} of {self.needed} memories that implied requests need."
        )


def profile_of(memories, owner):
    """The keys of those that the profile takes."""
    key_of = dict(zip(keep(owner, *memories.values()), memories, strict=True))
    return {key_of[memory] for memory in standing.of(Reach(owner.namespace)).profile}


def people_in(name):
    return json.loads((BLIND / name).read_text(encoding="utf-8"))["people"]


def test_the_profile_of_the_blind_set(db):
    score = Score()
    for person, labels in zip(people_in("everyday.json"), people_in("profile.json"), strict=True):
        score.add(person, labels)
    print(f"\n{score}")
    assert score.found > score.chosen / 2
