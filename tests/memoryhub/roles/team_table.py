"""The rows about a team's things. They are called by its people too. See `team_world.py`."""

from dataclasses import dataclass

from policies.models import DEFAULTS
from tests.memoryhub.roles.table import (
    ADMIN,
    CLAIM,
    CONFIRMED,
    EVERYONE,
    FILE,
    KEYS,
    MEMORY,
    NOBODY,
    PEOPLE,
    PERSONS_KEYS,
    SERVICES,
    SURE,
    Row,
    action,
    model_pages,
)
from tests.memoryhub.roles.team_world import CLOSED, NOT_OF_LEGAL, OF_LEGAL, OF_SUPPORT

MEMBER = frozenset({"member"})
READER = frozenset({"reader"})
LEAD = frozenset({"lead"})  # Moderates both teams.
NAMESAKE = frozenset({"namesake"})  # In another service's "support", which that id means to them.
MEMBERS_KEYS = MEMBER | {"service for member"}
SUPPORT = MEMBER | LEAD
SUPPORTS_KEYS = MEMBERS_KEYS | LEAD | {"service for lead"}
BY_ID = SUPPORTS_KEYS | NAMESAKE
LEGAL = READER | LEAD
LEGALS_KEYS = LEGAL | {"service for lead"}
TEAMS_KEYS = BY_ID | LEGALS_KEYS
ALL_PEOPLE = PEOPLE | SUPPORT | LEGAL | NAMESAKE
ALL_PERSONS_KEYS = PERSONS_KEYS | TEAMS_KEYS
ALL_SERVICES = SERVICES | TEAMS_KEYS - ALL_PEOPLE
ALL_KEYS = KEYS | TEAMS_KEYS

# Who may be shown each word.
READERS = {OF_SUPPORT: SUPPORTS_KEYS, OF_LEGAL: LEGALS_KEYS, NOT_OF_LEGAL: LEAD, CLOSED: NOBODY}


@dataclass
class TeamRow(Row):
    callers: frozenset = EVERYONE | TEAMS_KEYS


IN_SUPPORT = {"layer": "team", "team": "support"}
IN_LEGAL = {"layer": "team", "team": "legal"}
IN_CLOSED = {"layer": "team", "team": "gone"}
OF_SUPPORT_ONLY = "layer=team&team=support"
OF_LEGAL_ONLY = "layer=team&team=legal"
OF_CLOSED_ONLY = "layer=team&team=gone"
# With the words themselves, an echo of the question would pass for a leak.
ASKED = "Where do refunds go, where are contracts filed, and whom did we sue before?"
NOTES = {"ids": ["{note}", "{other_note}"]}
TUNING = DEFAULTS["team"] | {"recall_k": 9}
SURELY = {"confirm": True}
WHY = {"reason": "No."}

API = [
    TeamRow("POST /api/v1/recall", ALL_KEYS, {"query": ASKED, "explain": True}, writes=False),
    TeamRow("GET /api/v1/teams", ALL_KEYS),
    TeamRow("PUT /api/v1/teams/support", ALL_SERVICES, {"name": "Help"}),
    TeamRow("DELETE /api/v1/teams/support", ALL_SERVICES),
    TeamRow(f"GET /api/v1/memories?{OF_SUPPORT_ONLY}", BY_ID, hidden=True),
    TeamRow(f"GET /api/v1/memories?{OF_SUPPORT_ONLY}&q=refunds", BY_ID, hidden=True),
    TeamRow("GET /api/v1/memories?layer=team&team=chat/support", SUPPORTS_KEYS, hidden=True),
    TeamRow(f"GET /api/v1/memories?{OF_LEGAL_ONLY}&status=trashed&q=sued", LEGALS_KEYS),
    TeamRow(f"GET /api/v1/memories?{OF_CLOSED_ONLY}", NOBODY, hidden=True),
    TeamRow("POST /api/v1/memories", BY_ID, IN_SUPPORT | {"items": [CLAIM]}, hidden=True),
    TeamRow("POST /api/v1/memories", LEGALS_KEYS, IN_LEGAL | {"items": [CLAIM]}, hidden=True),
    TeamRow("POST /api/v1/memories", NOBODY, IN_CLOSED | {"items": [CLAIM]}, hidden=True),
    TeamRow("GET /api/v1/memories/{shared}", SUPPORTS_KEYS, hidden=True),
    TeamRow("GET /api/v1/memories/{left_behind}", SUPPORTS_KEYS, hidden=True),
    TeamRow("GET /api/v1/memories/{rule}", LEGALS_KEYS, hidden=True),
    TeamRow("GET /api/v1/memories/{removed_rule}", LEAD, hidden=True),
    TeamRow("GET /api/v1/memories/{proposal}", LEGAL, hidden=True),
    TeamRow("GET /api/v1/memories/{closed_note}", NOBODY, hidden=True),
    TeamRow("PATCH /api/v1/memories/{left_behind}", SUPPORTS_KEYS, CLAIM, hidden=True),
    TeamRow("PATCH /api/v1/memories/{rule}", LEAD, CLAIM, hidden=True),
    TeamRow("PATCH /api/v1/memories/{proposal}", NOBODY, {"status": "active"}),
    TeamRow("DELETE /api/v1/memories/{left_behind}", SUPPORTS_KEYS, hidden=True),
    TeamRow("DELETE /api/v1/memories/{rule}", LEAD, hidden=True),
    TeamRow("POST /api/v1/memories/bulk", SUPPORTS_KEYS, NOTES | {"action": "trash"}),
    TeamRow("POST /api/v1/memories/bulk", LEAD, {"filter": IN_LEGAL, "action": "pin"}),
    TeamRow("POST /api/v1/memories/merge", SUPPORTS_KEYS, NOTES, hidden=True),
    TeamRow("POST /api/v1/memories/merge", NOBODY, {"ids": ["{note}", "{rule}"]}),
    TeamRow("POST /api/v1/memories/{merged_note}/unmerge", SUPPORTS_KEYS, hidden=True),
    TeamRow("POST /api/v1/memories/{removed_note}/restore", SUPPORTS_KEYS, hidden=True),
    TeamRow("POST /api/v1/memories/{removed_rule}/restore", LEAD, hidden=True),
    TeamRow("POST /api/v1/memories/{note}/suggest", NOBODY, hidden=True),
    TeamRow("POST /api/v1/memories/{members_own}/share", MEMBERS_KEYS, {"team": "support"}),
    TeamRow("POST /api/v1/memories/{memory}/share", NOBODY, {"team": "support"}),
    TeamRow("POST /api/v1/memories/{memory}/share", NOBODY, {"team": "gone"}),
    TeamRow("POST /api/v1/memories/{note}/share", NOBODY, {"team": "legal"}),
    TeamRow("GET /api/v1/memories/{shared}/revisions", SUPPORTS_KEYS, hidden=True),
    TeamRow("POST /api/v1/memories/{note}/revisions/1/restore", SUPPORTS_KEYS, hidden=True),
    TeamRow("GET /api/v1/memories/{note}/links", SUPPORTS_KEYS, hidden=True),
    TeamRow("GET /api/v1/memories/{rule}/links", LEGALS_KEYS, hidden=True),
    TeamRow("POST /api/v1/links", SUPPORTS_KEYS, {"origin": "{note}", "target": "{other_note}"}),
    TeamRow("POST /api/v1/links", NOBODY, {"origin": "{note}", "target": "{rule}"}),
    TeamRow("DELETE /api/v1/links/{team_link}", SUPPORTS_KEYS, hidden=True),
    TeamRow("GET /api/v1/changes", ALL_PERSONS_KEYS),
    TeamRow(
        "POST /api/v1/forget",
        MEMBERS_KEYS | LEAD,
        {"memory_ids": ["{note}"]},
        ignored=ALL_PERSONS_KEYS - SUPPORTS_KEYS,
    ),
    TeamRow(
        "POST /api/v1/forget",
        LEAD,
        {"memory_ids": ["{left_behind}", "{closed_note}"]},
        ignored=ALL_PERSONS_KEYS - SUPPORTS_KEYS,
    ),
    TeamRow(
        "POST /api/v1/wipe",
        LEAD | ADMIN,
        SURELY | {"layer": "team", "team": "chat/support"},
        hidden=True,
        reaches_team=True,
        reaches_owner=True,  # Their import into it.
    ),
    TeamRow("POST /api/v1/wipe", ADMIN, SURELY | IN_CLOSED, hidden=True, reaches_team=True),
    TeamRow(f"GET /api/v1/reviews?{OF_LEGAL_ONLY}", LEAD, hidden=True),
    TeamRow("POST /api/v1/reviews/{team_report}/answer", LEAD, {"answer": "discard"}),
    TeamRow("POST /api/v1/imports", BY_ID, FILE | IN_SUPPORT, hidden=True),
    TeamRow("POST /api/v1/imports", NOBODY, FILE | IN_CLOSED, hidden=True),
    TeamRow("GET /api/v1/imports/{team_import}", NOBODY),
    TeamRow("GET /api/v1/imports/{team_import}/rows", NOBODY),
    TeamRow("POST /api/v1/imports/{team_import}/undo", NOBODY),
    TeamRow(f"GET /api/v1/documents?{OF_LEGAL_ONLY}", LEGALS_KEYS, hidden=True),
    TeamRow("GET /api/v1/documents/{team_document}", LEGALS_KEYS, hidden=True),
    TeamRow("GET /api/v1/documents/{team_document}/passages", LEGALS_KEYS, hidden=True),
    TeamRow("DELETE /api/v1/documents/{team_document}", LEAD, hidden=True),
    TeamRow(f"GET /api/v1/export?{OF_SUPPORT_ONLY}", BY_ID, hidden=True),
    TeamRow(f"GET /api/v1/export?{OF_LEGAL_ONLY}", LEGALS_KEYS, hidden=True),
    TeamRow(f"GET /api/v1/export?{OF_CLOSED_ONLY}", NOBODY, hidden=True),
    TeamRow(f"GET /api/v1/suggestions?{OF_SUPPORT_ONLY}", BY_ID, hidden=True),
    TeamRow(f"GET /api/v1/suggestions/erased?{OF_SUPPORT_ONLY}", BY_ID, hidden=True),
    TeamRow("DELETE /api/v1/suggestions/{proposal}", READER),
    TeamRow("POST /api/v1/memories/{rule}/report", LEGALS_KEYS, WHY, hidden=True),
    TeamRow(f"GET /api/v1/moderation/candidates?{OF_LEGAL_ONLY}", LEAD, hidden=True),
    TeamRow("POST /api/v1/moderation/candidates/{proposal}/approve", LEAD),
    TeamRow("POST /api/v1/moderation/candidates/{proposal}/reject", LEAD, WHY),
    TeamRow("POST /api/v1/moderation/candidates/{proposal}/merge", LEAD, {"into": "{rule}"}),
    TeamRow("POST /api/v1/moderation/candidates/{proposal}/merge", NOBODY, {"into": "{note}"}),
    TeamRow(
        f"POST /api/v1/moderation/decisions?{OF_LEGAL_ONLY}",
        LEAD,
        {"ids": ["{proposal}"], "decision": "approve"},
    ),
    TeamRow(f"GET /api/v1/moderation/reports?{OF_LEGAL_ONLY}", LEAD, hidden=True),
    TeamRow("POST /api/v1/moderation/reports/{team_report}/answer", LEAD, {"answer": "keep"}),
    TeamRow(f"GET /api/v1/moderation/audit?{OF_LEGAL_ONLY}", LEAD, hidden=True),
    TeamRow(f"GET /api/v1/policies/mine?{OF_SUPPORT_ONLY}", LEAD, hidden=True),
    TeamRow("GET /api/v1/policies/{team_copy}", NOBODY),
    TeamRow(f"PATCH /api/v1/policies/mine?{OF_SUPPORT_ONLY}", LEAD, TUNING, hidden=True),
    TeamRow(
        f"POST /api/v1/policies/mine/preview?{OF_LEGAL_ONLY}",
        LEAD,
        {"allowed_kinds": ["todo"]},
        writes=False,
    ),
    TeamRow(
        "POST /api/v1/policies/{team_profile}/preview",
        ADMIN,
        {"allowed_kinds": ["todo"]},
        writes=False,
    ),
    TeamRow(f"POST /api/v1/policies/mine/reset?{OF_SUPPORT_ONLY}", LEAD),
    TeamRow(f"POST /api/v1/policies/mine/history/{{team_change}}/undo?{OF_SUPPORT_ONLY}", LEAD),
    # Open WebUI's own memory is the personal layer.
    TeamRow("POST /openwebui/api/v1/memories/{note}/update", NOBODY, CLAIM),
    TeamRow("DELETE /openwebui/api/v1/memories/{note}", NOBODY),
]

MCP = [
    TeamRow("MCP briefing", ALL_KEYS, {"message": ASKED}, writes=False),
    TeamRow("MCP search", ALL_KEYS, {"query": ASKED}, writes=False),
    TeamRow("MCP link", NOBODY, {"first_id": "{note}", "second_id": "{other_note}"}),
    TeamRow("MCP forget", NOBODY, {"memory_ids": ["{note}"]}),
]

PAGES = [
    TeamRow("GET /teams", ALL_PEOPLE),
    TeamRow("GET /teams/{support}", SUPPORT, hidden=True),
    TeamRow("GET /teams/{legal}?status=trashed&q=sued", LEGAL, hidden=True),
    TeamRow("GET /teams/{closed}", NOBODY, hidden=True),
    TeamRow("GET /?layer=team-{support}&q=refunds", ALL_PEOPLE),
    TeamRow("GET /teams/{support}/add", SUPPORT, hidden=True),
    TeamRow("POST /teams/{legal}/add", LEGAL, CLAIM, hidden=True),
    TeamRow("GET /teams/{legal}/suggestions", LEGAL, hidden=True),
    TeamRow("GET /teams/{legal}/moderation", LEAD, hidden=True),
    TeamRow("POST /teams/{legal}/moderation", LEAD, {"ids": ["{proposal}"], "decision": "approve"}),
    TeamRow("GET /teams/{legal}/reports", LEAD, hidden=True),
    TeamRow("GET /teams/{support}/audit", SUPPORT, hidden=True),
    TeamRow("GET /teams/{legal}/audit", LEAD, hidden=True),
    TeamRow("GET /teams/{support}/members", SUPPORT, hidden=True),
    TeamRow("POST /teams/{support}/approval", LEAD, {"approval": "on"}, hidden=True),
    TeamRow("POST /teams/{support}/wipe", LEAD, {"word": "wipe"}, hidden=True, reaches_owner=True),
    TeamRow("GET /teams/{support}/policy", LEAD, hidden=True),
    TeamRow("POST /teams/{support}/policy", LEAD, TUNING, hidden=True),
    TeamRow("POST /teams/{support}/policy/reset", LEAD, hidden=True),
    TeamRow("POST /teams/{support}/policy/undo/{team_change}", LEAD, hidden=True),
    TeamRow("GET /memories/{members_own}/share", MEMBER, hidden=True),
    TeamRow("GET /memories/{note}/share", NOBODY, hidden=True),
    TeamRow("POST /memories/{members_own}/share", MEMBER, CLAIM | {"team": "team-{support}"}),
    TeamRow("POST /memories/{memory}/share", NOBODY, CLAIM | {"team": "team-{support}"}),
    TeamRow("POST /memories/act", SUPPORT, NOTES | {"action": "trash"}),
    TeamRow("POST /memories/act", LEAD, {"ids": ["{left_behind}"], "action": "forget"}),
    TeamRow(
        "POST /memories/undo?action=restore&layer=team-{support}"
        "&began={before_note}&ended=2100-01-01",
        SUPPORT,
    ),
    TeamRow("GET /memories/merge?ids={note}&ids={other_note}", SUPPORT, hidden=True),
    TeamRow("POST /memories/merge?ids={rule}&ids={other_rule}", LEAD, CLAIM, hidden=True),
    TeamRow("GET /memories/{shared}", SUPPORT, hidden=True),
    TeamRow("GET /memories/{rule}", LEGAL, hidden=True),
    TeamRow("GET /memories/{closed_note}", NOBODY, hidden=True),
    TeamRow("GET /memories/{shared}/edit", SUPPORT, hidden=True),
    TeamRow("POST /memories/{rule}/edit", LEAD, CLAIM, hidden=True),
    TeamRow("POST /memories/{merged_note}/unmerge", SUPPORT, hidden=True),
    TeamRow("GET /memories/{note}/suggest", NOBODY, hidden=True),
    TeamRow("POST /memories/{removed_rule}/restore", LEAD, hidden=True),
    TeamRow("POST /memories/{note}/restore/1", SUPPORT, hidden=True),
    TeamRow("GET /memories/{rule}/links?q=sued", LEGAL, hidden=True),
    TeamRow("POST /memories/{note}/links", SUPPORT, {"target": "{other_note}"}),
    TeamRow("POST /links/{team_link}/remove", SUPPORT, hidden=True),
    TeamRow("POST /memories/{note}/profile", NOBODY, {"place": "in"}),
    TeamRow("POST /preview", ALL_PEOPLE, {"message": ASKED}, writes=False),
    TeamRow("POST /review/{team_report}", LEAD, {"answer": "discard"}),
    TeamRow("POST /import", SUPPORT, FILE | {"layer": "team-{support}"}),
    TeamRow("GET /import/{team_import}", NOBODY),
    TeamRow("POST /import/{team_import}/undo", NOBODY),
    TeamRow("GET /documents?layer=team-{legal}", LEGAL, hidden=True),
    TeamRow("GET /documents/{team_document}", LEGAL, hidden=True),
    TeamRow("POST /documents/{team_document}/remove", LEAD, hidden=True),
    TeamRow("GET /export?layer=team-{support}", SUPPORT, hidden=True),
    TeamRow("POST /public/{proposal}/withdraw", READER),
    TeamRow("GET /public/{rule}/report", LEGAL, hidden=True),
    TeamRow("GET /moderation/{proposal}", LEAD),
    TeamRow("POST /moderation/{proposal}/approve", LEAD, {"version": 1}),
    TeamRow("POST /moderation/{proposal}/reject", LEAD, WHY),
    TeamRow("GET /moderation/{proposal}/merge/{rule}", LEAD),
    TeamRow("GET /moderation/{candidate}/merge/{rule}", NOBODY),
    TeamRow("POST /moderation/reports/{team_report}", LEAD, {"answer": "keep"}),
]

TEAM = "memories/team"
NO_MEMBERS = {"memberships-TOTAL_FORMS": 0, "memberships-INITIAL_FORMS": 0}
# Only an admin gets in here, so a team's people need not try.
ADMIN_SITE = [
    *model_pages(
        TEAM, "{by_hand}", add={"name": "New"} | NO_MEMBERS, change={"name": "Old"} | NO_MEMBERS
    ),
    Row("GET /admin/memories/team/{support}/change/", ADMIN),
    Row("GET /admin/memories/team/{closed}/delete/", ADMIN),
    Row("GET /admin/memories/namespace/{support}/change/", ADMIN),
    action(TEAM, "delete_selected", ["{support}"], writes=False),
    action(TEAM, "reopen", ["{closed}"]),
    action(TEAM, "reopen_by_hand", ["{closed}"]),
    action(TEAM, "wipe", ["{closed}"], CONFIRMED | {"word": "wipe"}, reaches_team=True),
    Row("GET /admin/memories/memory/{note}/change/", NOBODY),
    Row("GET /admin/memories/memory/{note}/history/", NOBODY),
    Row("POST /admin/memories/memory/{note}/delete/", NOBODY, SURE),
    Row("GET /admin/memories/link/{team_link}/change/", NOBODY),
    action(MEMORY, "approve", ["{proposal}"], {}, NOBODY, ignored=ADMIN),
    action(MEMORY, "trash", ["{note}"], {}, NOBODY, ignored=ADMIN),
]

TEAM_TABLE = [*API, *MCP, *PAGES, *ADMIN_SITE]
