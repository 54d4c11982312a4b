"""Turns "remember for the support team that …" into a candidate that waits for its confirmation."""

from collections.abc import Mapping
from dataclasses import replace

from memories.extraction.explicit import overseeing, remembering, to_share
from memories.extraction.explicit.asks import Ask, Kind
from memories.extraction.explicit.to_share import Wish
from memories.extraction.findings import Findings
from memories.extraction.turn import Turn
from memories.language import words
from memories.models import Channel, Namespace, Status, Team
from memories.store.candidate import Candidate

ASKED = "You asked for it to be shared with a team."
NOT_SHARED = "Nothing was shared"
NO_STATEMENT = f"{NOT_SHARED}: say what is to be shared in the same message, in your own words."
TEAMS_LISTED = 10


def _teams_of(namespace: Namespace) -> dict[int, str]:
    """The names of its owner's teams."""
    if not namespace.owner_id:
        return {}
    joined = Team.objects.filter(memberships__person=namespace.owner_id, closed_at=None)
    return dict(joined.order_by("name").values_list("pk", "name"))


def wishes(turn: Turn) -> list[Wish]:
    """An old chat, or what a program told an agent, shares nothing."""
    if turn.source.channel != Channel.CHAT or not turn.source.namespace_id:
        return []
    teams = _teams_of(turn.source.namespace)
    # For someone in no team, "tell the team" is hardly ever meant for us.
    return [wish for wish in to_share.find(turn, teams) if teams or wish.keeps]


def other_requests(requests: list[Ask], wished: list[Wish]) -> list[Ask]:
    """Without those that take a wish for a plain "remember"."""
    return [
        ask
        for ask in requests
        if not (ask.remember and any(_is_within(ask, wish) for wish in wished))
    ]


def _is_within(ask: Ask, wish: Wish) -> bool:
    has_its_statement = bool(wish.statement) and words.overlap(ask.quote, wish.statement)
    return has_its_statement or words.overlap(ask.quote, wish.quote)


def propose(wished: list[Wish], turn: Turn, findings: Findings) -> None:
    """In place of whatever else was made of the same words."""
    if not wished:
        return
    teams = _teams_of(turn.source.namespace)
    for wish in wished:
        if wish.keeps or _named(wish):
            overseeing.check(Ask(Kind.ASIDE, wish.statement, wish.quote), turn, findings)
    for wish in wished:
        findings.refusals += _obstacles(wish, teams)
        if wish.statement and _named(wish):
            findings.candidates.append(_candidate(wish, turn))
        elif wish.statement and wish.keeps:
            remembering.keep(Ask(Kind.REMEMBER, wish.statement, wish.quote), turn, findings)


def _named(wish: Wish) -> list[int]:
    """None at all, unless each name fits exactly one team."""
    if any(len(fits) != 1 for fits in wish.teams):
        return []
    return list(dict.fromkeys(fits[0] for fits in wish.teams))


def _obstacles(wish: Wish, teams: Mapping[int, str]) -> list[str]:
    """They name only the person's own teams, and don't show whether another exists."""
    if not teams:
        return [f"{NOT_SHARED}: you are in no team."]
    for fits in wish.teams:
        if not fits:
            yours = _listed(list(teams.values()))
            return [f"{NOT_SHARED}: you are in no team of that name. Yours: {yours}."]
        if len(fits) > 1:
            choices = _listed([teams[key] for key in fits if key in teams])
            return [f"{NOT_SHARED}: that could be several of your teams. Name one of: {choices}."]
    if not wish.statement:
        return [NO_STATEMENT]
    return []


def _listed(names: list[str]) -> str:
    if len(names) > TEAMS_LISTED:
        names = [*names[:TEAMS_LISTED], f"and {len(names) - TEAMS_LISTED} more"]
    return ", ".join(names)


def _candidate(wish: Wish, turn: Turn) -> Candidate:
    return replace(
        remembering.candidate_of(wish.statement, wish.quote, turn),
        status=Status.PENDING,
        verbatim=True,  # Another memory's words must not take the place of these.
        reason=ASKED,
        for_teams=_named(wish),
    )
