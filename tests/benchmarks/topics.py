"""How often "Never remember" misses a statement on a topic, and holds back one that is not.

    python -m tests.benchmarks.topics [FILE]

The thresholds were set on the even rows of tests/data/topics.json, so quote the odd ones.
"""

import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import django

DATA = Path(__file__).parent.parent / "data" / "topics.json"


@dataclass
class Score:
    on: int = 0
    missed: int = 0
    off: int = 0
    held_back: int = 0
    near: int = 0  # Written to look like the topic, and not be on it.
    near_held_back: int = 0

    def __str__(self):
        return (
            f"missed {self.missed} of {self.on} ({self.missed / self.on:.2f}), "
            f"held back {self.held_back} of {self.off} others ({self.held_back / self.off:.2f}), "
            f"and {self.near_held_back} of {self.near} look-alikes"
        )


def read(path=DATA):
    return json.loads(Path(path).read_text(encoding="utf-8"))


def score(rows):
    from memories.language.topics import Topics

    total = Score()
    for row in rows:
        topics = Topics([row["topic"]])
        total.on += len(row["on"])
        total.missed += sum(not topics.touch(text) for text in row["on"])
        total.off += len(row["off"])
        total.held_back += sum(topics.touch(text) for text in row["off"])
        near = row.get("near", [])
        total.near += len(near)
        total.near_held_back += sum(topics.touch(text) for text in near)
    return total


def is_common(topic):
    """Whether it names an area of life for which the matcher has examples."""
    from memories.language.topics import Topics

    return all(subject.areas for subject in Topics([topic]).subjects)


def main():
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tests.settings")
    django.setup()
    if sys.argv[1:]:
        print(score(read(sys.argv[1])))
        return
    print("Tuned on:    ", score(read()[::2]))
    print("Not tuned on:", score(read()[1::2]))
    common = [row for row in read()[1::2] if is_common(row["topic"])]
    print("  on common topics:", score(common))
    print("  on others:       ", score([row for row in read()[1::2] if row not in common]))


if __name__ == "__main__":
    main()
