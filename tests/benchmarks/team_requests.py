"""How well "remember for the support team that …" is read.

A set is {"teams": [names], "cases": [{"text", "team", "holds"}]}. `team` is the name that is meant,
"?" if it is unknown or ambiguous, and null for a message that asks for no sharing. `holds` is a
part of what is to be shared.
"""

import json
from collections import Counter

from memories.extraction.explicit import to_share
from memories.extraction.turn import Turn
from memories.models import Source


def score(path):
    """Totals only, so that a blind set stays blind."""
    data = json.loads(path.read_bytes())
    totals = Counter()
    for case in data["cases"]:
        turn = Turn(Source(messages=[{"role": "user", "content": case["text"]}]))
        wishes = to_share.find(turn, dict(enumerate(data["teams"])))
        asked = [
            (data["teams"][fits[0]], wish.statement)
            for wish in wishes
            for fits in wish.teams
            if len(fits) == 1 and wish.statement
        ]
        totals.update(_outcomes(case, wishes, asked))
    return totals


def _outcomes(case, wishes, asked):
    if case["team"] is None:
        return {"others": 1, "others taken for a request": int(bool(wishes))}
    if case["team"] == "?":
        return {"unclear": 1, "unclear explained": int(bool(wishes) and not asked)}
    is_right = any(
        team == case["team"] and case["holds"].casefold() in text.casefold() for team, text in asked
    )
    is_astray = any(team != case["team"] for team, _ in asked)
    return {"requests": 1, "requests read": int(is_right), "wrong team": int(is_astray)}
