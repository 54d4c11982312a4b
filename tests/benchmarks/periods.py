"""How often the days that a message asks about are read as they were meant.

python -m tests.benchmarks.periods
"""

import os
from datetime import date
from statistics import mean

import django

from tests.benchmarks import accuracy

BLIND = "blind/time.json"
SENT_ON = date(2027, 3, 10)


def score(rows):
    """Of the messages with a range: is it the first reading, and does any reading hold all of it?

    Of the others: is nothing read?
    """
    from memories.language.times.days import Period
    from memories.language.times.periods import asked_about

    exact, covered, silent = [], [], []
    for row in rows:
        found = asked_about(row["text"], SENT_ON)
        if not row["first"]:
            silent.append(not found)
            continue
        meant = Period(date.fromisoformat(row["first"]), date.fromisoformat(row["last"]))
        exact.append(found[:1] == [meant])
        covered.append(any(one.first <= meant.first and meant.last <= one.last for one in found))
    return {
        "ranges": len(exact),
        "exact": mean(exact),
        "covered": mean(covered),
        "others": len(silent),
        "silent": mean(silent),
    }


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tests.settings")
    django.setup()
    print(score(accuracy.load(BLIND)))
