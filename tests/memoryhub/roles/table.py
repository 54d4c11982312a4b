"""Who may do what: a row for each URL and method, each admin action and each MCP tool.

A name in braces is one of `World.ids`. Personal things are the owner's. `team_table.py` has the
rows about a team's things.
"""

from dataclasses import dataclass, field

from policies.models import DEFAULTS
from tests.memoryhub.roles.world import PASSWORD

NOBODY = frozenset()
OWNER = frozenset({"owner"})
ADMIN = frozenset({"admin"})
MODERATORS = ADMIN | {"moderator"}
# These four send their session and their personal key. A service sends only its key.
PEOPLE = MODERATORS | OWNER | {"outsider"}
SERVICES = frozenset({"service", "service for owner", "service for admin"})
OWNERS_KEYS = OWNER | {"service for owner"}
PERSONS_KEYS = PEOPLE | SERVICES - {"service"}
KEYS = PEOPLE | SERVICES
EVERYONE = KEYS | {"anonymous"}


@dataclass
class Row:
    call: str  # A method and a URL, or MCP and a tool.
    allowed: frozenset
    body: dict = field(default_factory=dict)
    # Whether it must change the database when it is allowed. A GET must not.
    writes: bool | None = True
    # These are told that it went well, so as to tell them nothing. It does nothing for them.
    ignored: frozenset = NOBODY
    # Whether others than the owner may change the owner's things by it.
    reaches_owner: bool = False
    # Whether others than its members may change a team's memories by it.
    reaches_team: bool = False
    # Whether those who are in neither team get a 404, as if there were no such thing.
    hidden: bool = False
    calls_llm: bool = False
    callers: frozenset = EVERYONE

    def __post_init__(self):
        self.method, self.target = self.call.split()
        if self.method == "GET" and self.writes:
            self.writes = False


NEW = "I keep two goats."
WORDS = {"content": NEW, "kind": "fact"}
CLAIM = {"content": "Goats climb trees.", "kind": "claim"}
ASKED = "Where was I born?"
SAID = [{"role": "user", "content": NEW}]
TUNING = DEFAULTS["personal"] | {"recall_k": 9}
FILE = {"file": b"I keep two goats."}
PANEL = {"answer_id": "answer", "source_id": "turn"}
NEW_PASSWORD = "a longer staple 9"
PASSWORDS = {"old_password": PASSWORD, "new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}
SIGN_IN = {"username": "outsider", "password": PASSWORD}
BOTH = {"ids": ["{memory}", "{other}"]}
BOTH_ENTRIES = {"ids": ["{entry}", "{other_entry}"]}
SINCE = "began={before}&ended=2100-01-01"

API = [
    Row("POST /api/v1/recall", KEYS, {"query": ASKED}, writes=False),
    Row("POST /api/v1/retain", PERSONS_KEYS, {"id": "new", "messages": SAID}),
    Row("GET /api/v1/sources/failed", PERSONS_KEYS),
    Row("GET /api/v1/sources/{turn}", OWNERS_KEYS),
    Row("POST /api/v1/sources/{turn}/retry", OWNERS_KEYS),
    Row("POST /api/v1/sources/{turn}/dismiss", OWNERS_KEYS),
    Row("POST /api/v1/forget", OWNERS_KEYS, {"memory_ids": ["{memory}"]}, ignored=PERSONS_KEYS),
    Row("POST /api/v1/forget", MODERATORS, {"memory_ids": ["{entry}"]}),
    Row(
        "POST /api/v1/forget",
        OWNERS_KEYS | MODERATORS,
        {"memory_ids": ["{candidate}"]},
        ignored=PERSONS_KEYS,
    ),
    Row("POST /api/v1/wipe", PERSONS_KEYS, {"layer": "personal", "confirm": True}),
    Row("POST /api/v1/wipe", ADMIN, {"layer": "public", "confirm": True}),
    Row("GET /api/v1/memories", PERSONS_KEYS),
    Row("GET /api/v1/memories?layer=public", KEYS),
    Row("GET /api/v1/memories?layer=public&status=pending", KEYS),
    Row("POST /api/v1/memories", PERSONS_KEYS, {"items": [WORDS]}),
    Row("POST /api/v1/memories", KEYS, {"items": [CLAIM], "layer": "public"}),
    Row("GET /api/v1/memories/{memory}", OWNERS_KEYS),
    Row("GET /api/v1/memories/{entry}", KEYS),
    Row("GET /api/v1/memories/{candidate}", OWNERS_KEYS | MODERATORS),
    Row("GET /api/v1/memories/{removed_entry}", MODERATORS),
    Row("PATCH /api/v1/memories/{memory}", OWNERS_KEYS, WORDS),
    Row("PATCH /api/v1/memories/{entry}", MODERATORS, CLAIM),
    Row("PATCH /api/v1/memories/{candidate}", MODERATORS, CLAIM),
    Row("PATCH /api/v1/memories/{candidate}", NOBODY, {"status": "active"}),
    Row("DELETE /api/v1/memories/{memory}", OWNERS_KEYS),
    Row("DELETE /api/v1/memories/{entry}", MODERATORS),
    Row("POST /api/v1/memories/bulk", OWNERS_KEYS, BOTH | {"action": "trash"}),
    Row("POST /api/v1/memories/bulk", MODERATORS, BOTH_ENTRIES | {"action": "trash"}),
    Row("POST /api/v1/memories/bulk", MODERATORS, {"filter": {"layer": "public"}, "action": "pin"}),
    Row("POST /api/v1/memories/merge", OWNERS_KEYS, BOTH),
    Row("POST /api/v1/memories/merge", MODERATORS, BOTH_ENTRIES),
    Row("POST /api/v1/memories/merge", NOBODY, {"ids": ["{memory}", "{entry}"]}),
    Row("POST /api/v1/memories/{merged}/unmerge", OWNERS_KEYS),
    Row("POST /api/v1/memories/{merged_entry}/unmerge", MODERATORS),
    Row("POST /api/v1/memories/{trashed}/restore", OWNERS_KEYS),
    Row("POST /api/v1/memories/{removed_entry}/restore", MODERATORS),
    Row("POST /api/v1/memories/{memory}/suggest", OWNERS_KEYS, CLAIM),
    Row("GET /api/v1/memories/{memory}/revisions", OWNERS_KEYS),
    Row("GET /api/v1/memories/{entry}/revisions", KEYS),
    Row("POST /api/v1/memories/{memory}/revisions/1/restore", OWNERS_KEYS),
    Row("POST /api/v1/memories/{entry}/revisions/1/restore", MODERATORS),
    Row("GET /api/v1/memories/{memory}/links", OWNERS_KEYS),
    Row("GET /api/v1/memories/{entry}/links", KEYS),
    Row("POST /api/v1/links", OWNERS_KEYS, {"origin": "{other}", "target": "{merged}"}),
    Row("POST /api/v1/links", MODERATORS, {"origin": "{entry}", "target": "{other_entry}"}),
    Row("POST /api/v1/links", NOBODY, {"origin": "{memory}", "target": "{entry}"}),
    Row("DELETE /api/v1/links/{link}", OWNERS_KEYS),
    Row("DELETE /api/v1/links/{public_link}", MODERATORS),
    Row("GET /api/v1/changes", PERSONS_KEYS),
    Row("POST /api/v1/changes/{recent_change}/undo", OWNERS_KEYS),
    Row("GET /api/v1/reviews", PERSONS_KEYS),
    Row("GET /api/v1/reviews?layer=public", MODERATORS),
    Row("POST /api/v1/reviews/{question}/answer", OWNERS_KEYS, {"answer": "keep"}),
    Row("POST /api/v1/reviews/{report}/answer", MODERATORS, {"answer": "discard"}),
    Row("GET /api/v1/skipped", PERSONS_KEYS),
    Row("POST /api/v1/skipped/{skipped}/keep", OWNERS_KEYS),
    Row("GET /api/v1/settings", PERSONS_KEYS),
    Row("PATCH /api/v1/settings", PERSONS_KEYS, {"capture": False}),
    Row("PATCH /api/v1/settings", OWNERS_KEYS, {"apart": ["folder:1"]}),
    Row("PATCH /api/v1/settings", PERSONS_KEYS, {"never_remember": ["my health"]}),
    Row("GET /api/v1/settings/topics/memories", PERSONS_KEYS),
    Row(
        "POST /api/v1/settings/topics/erase",
        OWNERS_KEYS,
        {"memory_ids": ["{memory}"]},
        ignored=PERSONS_KEYS,
    ),
    Row("GET /api/v1/settings/llm", PERSONS_KEYS),
    Row("PUT /api/v1/settings/llm", PERSONS_KEYS, {"model": "small"}),
    Row("POST /api/v1/settings/llm/check", PERSONS_KEYS, writes=False, calls_llm=True),
    Row("GET /api/v1/imports", PERSONS_KEYS),
    Row("POST /api/v1/imports", PERSONS_KEYS, FILE),
    Row("POST /api/v1/imports", MODERATORS, FILE | {"layer": "public"}),
    Row("GET /api/v1/imports/{imported}", OWNERS_KEYS),
    Row("GET /api/v1/imports/{preview}/rows", OWNERS_KEYS),
    Row("POST /api/v1/imports/{preview}/start", OWNERS_KEYS),
    Row("POST /api/v1/imports/{running}/pause", OWNERS_KEYS),
    Row("POST /api/v1/imports/{imported}/undo", OWNERS_KEYS),
    Row("GET /api/v1/documents", KEYS),
    Row("GET /api/v1/documents/{document}", KEYS),
    Row("GET /api/v1/documents/{document}/passages", KEYS),
    Row("DELETE /api/v1/documents/{document}", MODERATORS),
    Row("GET /api/v1/export", PERSONS_KEYS),
    Row("GET /api/v1/export?layer=public", MODERATORS),
    Row("GET /api/v1/suggestions", PERSONS_KEYS),
    Row("GET /api/v1/suggestions/erased", PERSONS_KEYS),
    Row("DELETE /api/v1/suggestions/{candidate}", OWNERS_KEYS),
    Row("POST /api/v1/memories/{entry}/report", PERSONS_KEYS, {"reason": "It is wrong."}),
    Row("POST /api/v1/memories/{memory}/report", NOBODY, {"reason": "It is wrong."}),
    Row("GET /api/v1/moderation/candidates", MODERATORS),
    Row("POST /api/v1/moderation/candidates/{candidate}/approve", MODERATORS),
    Row("POST /api/v1/moderation/candidates/{memory}/approve", NOBODY),
    Row("POST /api/v1/moderation/candidates/{candidate}/reject", MODERATORS, {"reason": "No."}),
    Row("POST /api/v1/moderation/candidates/{candidate}/merge", MODERATORS, {"into": "{entry}"}),
    Row("POST /api/v1/moderation/candidates/{candidate}/merge", NOBODY, {"into": "{memory}"}),
    Row(
        "POST /api/v1/moderation/decisions",
        MODERATORS,
        {"ids": ["{candidate}"], "decision": "approve"},
    ),
    Row("GET /api/v1/moderation/reports", MODERATORS),
    Row("POST /api/v1/moderation/reports/{report}/answer", MODERATORS, {"answer": "keep"}),
    Row("POST /api/v1/moderation/reports/{question}/answer", NOBODY, {"answer": "keep"}),
    Row("GET /api/v1/moderation/audit", MODERATORS),
    Row("GET /api/v1/namespaces", ADMIN),
    Row("GET /api/v1/policies", ADMIN),
    Row("POST /api/v1/policies", ADMIN, {"name": "New", "layer": "public"}),
    Row("GET /api/v1/policies/mine", PERSONS_KEYS),
    Row("GET /api/v1/policies/{profile}", ADMIN),
    Row("GET /api/v1/policies/{own_copy}", NOBODY),
    Row("PATCH /api/v1/policies/mine", PERSONS_KEYS, TUNING),
    Row("PATCH /api/v1/policies/{profile}", ADMIN, TUNING),
    Row("DELETE /api/v1/policies/{profile}", ADMIN),
    Row("POST /api/v1/policies/mine/preview", PERSONS_KEYS, {"novelty_min": 0}, writes=False),
    Row(
        "POST /api/v1/policies/{default_profile}/preview",
        ADMIN,
        {"allowed_kinds": ["todo"]},
        writes=False,
    ),
    Row("POST /api/v1/policies/mine/reset", PERSONS_KEYS),
    Row("POST /api/v1/policies/{profile}/reset", ADMIN),
    Row("GET /api/v1/policies/mine/history", PERSONS_KEYS),
    Row("GET /api/v1/policies/{profile}/history", ADMIN),
    Row("POST /api/v1/policies/mine/history/{own_change}/undo", OWNERS_KEYS),
    Row("POST /api/v1/policies/{profile}/history/{change}/undo", ADMIN),
    Row(
        "POST /api/v1/policies/{profile}/assign",
        ADMIN,
        {"namespace_id": "{namespace}"},
        reaches_owner=True,
    ),
    Row("GET /api/v1/keys", PEOPLE),
    Row("POST /api/v1/keys", PEOPLE, {"name": "Laptop"}),
    Row("DELETE /api/v1/keys/{key}", OWNER),
    Row("PUT /api/v1/person", SERVICES - {"service"}, {"name": "Mira"}, reaches_owner=True),
    Row("POST /api/v1/signin-links", frozenset({"service for owner"})),
    Row("GET /api/schema", EVERYONE),
    Row("GET /api/docs", EVERYONE),
    Row("GET /api/no-such-route", NOBODY),
    Row("GET /health", EVERYONE),
    Row("GET /metrics", ADMIN | SERVICES),
]

OPEN_WEBUI = [
    Row("POST /api/v1/openwebui/remember", PERSONS_KEYS, {"content": NEW}),
    Row("GET /api/v1/openwebui/chats", PERSONS_KEYS),
    Row("POST /api/v1/openwebui/chats/deleted", PERSONS_KEYS, {"chat_ids": ["chat-1"]}),
    Row("GET /api/v1/openwebui/messages?person=owner&chat_id=chat-1", SERVICES),
    Row(
        "POST /api/v1/openwebui/messages/changed",
        PERSONS_KEYS,
        {"chat_id": "chat-1", "deleted": ["1"]},
    ),
    Row("GET /api/v1/openwebui/people", SERVICES),
    Row("GET /api/v1/openwebui/directory", SERVICES),
    Row(
        "POST /api/v1/openwebui/shares",
        PERSONS_KEYS,
        {"id": "1", "messages": [{"role": "user", "content": ASKED}]},
        writes=False,
    ),
    Row("POST /api/v1/openwebui/briefings", PERSONS_KEYS, {"answer_id": "a", "given": []}),
    Row("POST /api/v1/openwebui/notices", PERSONS_KEYS, {"source_id": "turn"}, writes=False),
    Row("POST /api/v1/openwebui/panel", PERSONS_KEYS, PANEL, writes=False),
    Row(
        "POST /api/v1/openwebui/panel",
        OWNERS_KEYS,
        PANEL | {"act": {"do": "pin", "memory": "{memory}"}},
        ignored=PERSONS_KEYS - OWNERS_KEYS,
    ),
    Row("DELETE /api/v1/openwebui/person", SERVICES - {"service"}),
    Row("GET /openwebui/plugins/filter.py", EVERYONE),
    Row("GET /openwebui/api/v1/memories/", PERSONS_KEYS),
    Row("POST /openwebui/api/v1/memories/add", PERSONS_KEYS, {"content": NEW}),
    Row("POST /openwebui/api/v1/memories/query", PERSONS_KEYS, {"content": ASKED}, writes=False),
    Row("POST /openwebui/api/v1/memories/search", PERSONS_KEYS, {"query": ASKED}, writes=False),
    Row("POST /openwebui/api/v1/memories/reset", KEYS, writes=False),
    Row("DELETE /openwebui/api/v1/memories/delete/user", PERSONS_KEYS),
    Row("POST /openwebui/api/v1/memories/{memory}/update", OWNERS_KEYS, {"content": NEW}),
    Row("POST /openwebui/api/v1/memories/{entry}/update", NOBODY, {"content": NEW}),
    Row("DELETE /openwebui/api/v1/memories/{memory}", OWNERS_KEYS),
    Row("DELETE /openwebui/api/v1/memories/{entry}", NOBODY),
    Row("GET /openwebui/api/no-such-route", NOBODY),
]

# An agent that has the owner's id is still someone else.
AGENT = {"agent_id": "owner"}
EXCHANGE = {"id": "1", "request_effective": {"messages": SAID}}
AGENTS = [
    Row("POST /recall", SERVICES, AGENT | {"messages": [{"role": "user", "content": ASKED}]}),
    Row("POST /retain", SERVICES, AGENT | {"entry": EXCHANGE}),
    Row("POST /forget", SERVICES, AGENT | {"entry_ids": ["1"]}),
]

MCP = [
    Row("MCP briefing", KEYS, {"message": ASKED}, writes=False),
    Row("MCP search", KEYS, {"query": ASKED}, writes=False),
    Row("MCP remember", PERSONS_KEYS, {"content": NEW}),
    Row("MCP link", OWNERS_KEYS, {"first_id": "{other}", "second_id": "{merged}"}),
    Row("MCP link", NOBODY, {"first_id": "{entry}", "second_id": "{other_entry}"}),
    Row("MCP forget", OWNERS_KEYS, {"memory_ids": ["{memory}"]}),
    Row("MCP forget", NOBODY, {"memory_ids": ["{entry}"]}),
    Row("MCP wipe", PERSONS_KEYS, {"confirm": True}),
]

PAGES = [
    Row("GET /signin", EVERYONE),
    Row("POST /signin", EVERYONE, SIGN_IN),
    Row("PUT /signin", NOBODY),
    # Someone who is signed in is asked first.
    Row("GET /signin/{token}", EVERYONE, writes=None),
    Row("POST /signin/{token}", EVERYONE),
    Row("GET /signin/no-such-token", PEOPLE),
    # No provider is set.
    Row("GET /oidc/signin", NOBODY),
    Row("GET /oidc/callback", NOBODY),
    Row("POST /signout", PEOPLE, ignored=EVERYONE),
    Row("GET /settings/password", PEOPLE),
    Row("POST /settings/password", PEOPLE, PASSWORDS),
    Row("POST /settings/keys", PEOPLE, {"name": "Laptop"}),
    Row("POST /settings/keys/{key}/revoke", OWNER),
    Row("GET /", PEOPLE),
    Row("POST /memories/act", OWNER, BOTH | {"action": "trash"}),
    Row("POST /memories/act", MODERATORS, BOTH_ENTRIES | {"action": "forget"}),
    Row(f"POST /memories/undo?action=restore&layer=personal&{SINCE}", OWNER, ignored=PEOPLE),
    Row(f"POST /memories/undo?action=restore&layer=public&{SINCE}", MODERATORS, ignored=PEOPLE),
    Row("GET /memories/new", PEOPLE),
    Row("POST /memories/new", PEOPLE, WORDS),
    Row("GET /memories/merge?ids={memory}&ids={other}", OWNER),
    Row("POST /memories/merge?ids={memory}&ids={other}", OWNER, WORDS),
    Row("POST /memories/merge?ids={entry}&ids={other_entry}", MODERATORS, CLAIM),
    Row("GET /memories/{memory}", OWNER),
    Row("GET /memories/{entry}", PEOPLE),
    Row("GET /memories/{candidate}", OWNER | MODERATORS),
    Row("GET /memories/{removed_entry}", MODERATORS),
    Row("GET /memories/{memory}/edit", OWNER),
    Row("GET /memories/{entry}/edit", MODERATORS),
    Row("POST /memories/{memory}/edit", OWNER, WORDS),
    Row("POST /memories/{entry}/edit", MODERATORS, CLAIM),
    Row("POST /memories/{merged}/unmerge", OWNER),
    Row("POST /memories/{merged_entry}/unmerge", MODERATORS),
    Row("GET /memories/{memory}/suggest", OWNER),
    Row("POST /memories/{memory}/suggest", OWNER, CLAIM),
    Row("POST /memories/{trashed}/restore", OWNER),
    Row("POST /memories/{removed_entry}/restore", MODERATORS),
    Row("POST /memories/{memory}/restore/1", OWNER),
    Row("POST /memories/{entry}/restore/1", MODERATORS),
    Row("GET /memories/{memory}/links", OWNER),
    Row("GET /memories/{entry}/links?q=lemurs", PEOPLE),
    Row("POST /memories/{other}/links", OWNER, {"target": "{merged}"}),
    Row("POST /memories/{entry}/links", MODERATORS, {"target": "{other_entry}"}),
    Row("POST /links/{link}/remove", OWNER),
    Row("POST /links/{public_link}/remove", MODERATORS),
    Row("GET /about", PEOPLE),
    Row("GET /about?q=born", PEOPLE),
    Row("POST /about", PEOPLE, {"instruction": "Always answer in metric."}),
    Row("POST /about/profile", PEOPLE, {"profile": "off"}),
    Row("POST /memories/{memory}/profile", OWNER, {"place": "out"}),
    Row("POST /memories/{entry}/profile", NOBODY, {"place": "in"}),
    Row("GET /preview", PEOPLE),
    Row("POST /preview", PEOPLE, {"message": ASKED}, writes=False),
    # Looking at them ends their being new.
    Row("GET /changes", PEOPLE, writes=None),
    Row("POST /changes/{recent_change}/undo", OWNER),
    Row("GET /review", PEOPLE),
    Row("POST /review/{question}", OWNER, {"answer": "keep"}),
    Row("POST /review/{report}", MODERATORS, {"answer": "discard"}),
    Row("POST /review/failed/retry", PEOPLE),
    Row("POST /review/failed/{turn}/retry", OWNER),
    Row("POST /review/failed/{turn}/dismiss", OWNER),
    Row("GET /review/skipped", PEOPLE),
    Row("POST /review/skipped/{skipped}", OWNER),
    Row("GET /settings", PEOPLE),
    Row("POST /settings", PEOPLE, {"save": "chats", "context_messages": 2}),
    Row("POST /settings", OWNER, {"save": "scopes", "apart": "folder:1"}),
    Row("POST /settings", PEOPLE, {"save": "llm", "model": "small"}),
    Row("POST /settings", PEOPLE, {"save": "topic", "topic": "my health"}),
    Row("POST /offers/accept", PEOPLE, {"ids": "{memory}"}, writes=False),
    Row("POST /offers/dismiss", OWNER, {"ids": "{memory}"}, ignored=PEOPLE),
    Row("GET /settings/topics", PEOPLE),
    Row("POST /settings/topics", OWNER, {"answer": "erase", "memory": "{memory}"}, ignored=PEOPLE),
    Row("POST /settings/llm/check", PEOPLE, writes=False, calls_llm=True),
    Row("POST /settings/wipe", PEOPLE, {"confirm": "erase everything"}),
    Row("GET /import", PEOPLE),
    Row("POST /import", PEOPLE, FILE),
    Row("POST /import", MODERATORS, FILE | {"layer": "public"}),
    Row("GET /import/{preview}", OWNER),
    Row("POST /import/{preview}/start", OWNER),
    Row("POST /import/{running}/pause", OWNER),
    Row("POST /import/{preview}/cancel", OWNER),
    Row("POST /import/{imported}/undo", OWNER),
    Row("GET /documents", PEOPLE),
    Row("GET /documents/{document}", PEOPLE),
    Row("POST /documents/{document}/remove", MODERATORS),
    Row("GET /export", PEOPLE),
    Row("GET /export?layer=public", MODERATORS),
    Row("GET /public", PEOPLE),
    Row("GET /public?q=lemurs", PEOPLE),
    Row("GET /public/add", PEOPLE),
    Row("POST /public/add", PEOPLE, CLAIM),
    Row("GET /public/suggestions", PEOPLE),
    Row("POST /public/{candidate}/withdraw", OWNER),
    Row("GET /public/{entry}/report", PEOPLE),
    Row("GET /public/{memory}/report", NOBODY),
    Row("POST /public/{entry}/report", PEOPLE, {"note": "It is wrong."}),
    Row("GET /moderation", MODERATORS),
    Row("POST /moderation", MODERATORS, {"ids": ["{candidate}"], "decision": "approve"}),
    Row("POST /moderation/undo", frozenset({"moderator"}), {"ids": ["{decided}"]}),
    Row("POST /moderation/undo", NOBODY, {"ids": ["{memory}"]}),
    Row("GET /moderation/{candidate}", MODERATORS),
    Row("GET /moderation/{memory}", NOBODY),
    Row("POST /moderation/{candidate}", MODERATORS, CLAIM | {"version": 1}),
    Row("POST /moderation/{candidate}/approve", MODERATORS, {"version": 1}),
    Row("POST /moderation/{candidate}/reject", MODERATORS, {"reason": "No."}),
    Row("GET /moderation/{candidate}/merge/{entry}", MODERATORS),
    Row("GET /moderation/{candidate}/merge/{memory}", NOBODY),
    Row("POST /moderation/{candidate}/merge/{other_entry}", MODERATORS, CLAIM | {"version": 1}),
    Row("GET /moderation/reports", MODERATORS),
    Row("POST /moderation/reports/{report}", MODERATORS, {"answer": "keep"}),
    Row("POST /moderation/reports/{question}", NOBODY, {"answer": "keep"}),
    Row("GET /moderation/audit", MODERATORS),
    Row("GET /policies", PEOPLE),
    Row("POST /policies", PEOPLE, TUNING),
    Row("GET /policies/new", ADMIN),
    Row("POST /policies/new", ADMIN, {"name": "New", "layer": "public"}),
    Row("GET /policies/{default_profile}", ADMIN),
    Row("GET /policies/{own_copy}", NOBODY),
    Row("POST /policies/{profile}", ADMIN, TUNING | {"name": "Strict"}),
    Row("POST /policies/mine/reset", PEOPLE),
    Row("POST /policies/{profile}/reset", ADMIN),
    Row("POST /policies/mine/undo/{own_change}", OWNER),
    Row("POST /policies/{profile}/undo/{change}", ADMIN),
    Row(
        "POST /policies/{profile}/assign",
        ADMIN,
        {"namespace_id": "{namespace}"},
        reaches_owner=True,
    ),
    Row("POST /policies/{profile}/delete", ADMIN),
]

SURE = {"post": "yes"}
CONFIRMED = {"confirmed": "yes"}


def model_pages(model, pk, *, add=None, change=None, deletable=True, reaches_owner=False):
    """The pages that the admin has for each model. Without a body, nobody may add or change."""
    root = f"/admin/{model}/"
    may_add = _admin_if(add is not None)
    may_delete = _admin_if(deletable)
    rows = [
        Row(f"GET {root}", ADMIN),
        Row(f"GET {root}add/", may_add),
        Row(f"POST {root}add/", may_add, add or {}),
        # This only redirects to the change page.
        Row(f"GET {root}{pk}/", ADMIN),
        Row(f"GET {root}{pk}/history/", ADMIN),
        Row(f"GET {root}{pk}/change/", ADMIN),
        Row(f"POST {root}{pk}/change/", _admin_if(change is not None), change or {}),
        Row(f"GET {root}{pk}/delete/", may_delete),
        Row(f"POST {root}{pk}/delete/", may_delete, SURE),
    ]
    if deletable:
        rows.append(action(model, "delete_selected", [pk], SURE))
    for row in rows:
        row.reaches_owner = reaches_owner
    return rows


def action(model, name, ids, answers=None, allowed=ADMIN, **options):
    body = {"action": name, "_selected_action": ids, **(answers or {})}
    return Row(f"POST /admin/{model}/", allowed, body, **options)


def _admin_if(condition):
    if condition:
        return ADMIN
    return NOBODY


MEMORY = "memories/memory"
PROFILE = "policies/policyprofile"
ADMIN_SITE = [
    Row("GET /admin/", ADMIN),
    Row("GET /admin/memories/", ADMIN),
    Row("GET /admin/no-such-page", NOBODY),
    Row("GET /admin/login/", ADMIN),
    Row("POST /admin/logout/", ADMIN, ignored=EVERYONE),
    Row("GET /admin/password_change/", ADMIN),
    Row("POST /admin/password_change/", ADMIN, PASSWORDS),
    Row("GET /admin/password_change/done/", ADMIN),
    Row("GET /admin/jsi18n/", ADMIN),
    Row("GET /admin/autocomplete/?app_label=memories&model_name=link&field_name=origin", ADMIN),
    Row("GET /admin/r/{memory_type}/{memory}/", NOBODY),
    Row("GET /admin/open-webui", ADMIN),
    Row("POST /admin/test-llm", ADMIN, calls_llm=True),
    Row("POST /admin/retry-failed", ADMIN, reaches_owner=True),
    *model_pages(MEMORY, "{entry}", add=CLAIM, change=CLAIM),
    action(MEMORY, "approve", ["{candidate}"]),
    action(MEMORY, "reject", ["{candidate}"], CONFIRMED | {"reason": "No."}),
    action(MEMORY, "merge", BOTH_ENTRIES["ids"], CONFIRMED | CLAIM),
    action(MEMORY, "trash", ["{entry}"]),
    action(MEMORY, "restore", ["{removed_entry}"]),
    # A personal memory is closed to the admin too.
    Row("GET /admin/memories/memory/{memory}/change/", NOBODY),
    Row("POST /admin/memories/memory/{memory}/change/", NOBODY, WORDS),
    Row("GET /admin/memories/memory/{memory}/history/", NOBODY),
    Row("POST /admin/memories/memory/{memory}/delete/", NOBODY, SURE),
    action(MEMORY, "merge", BOTH["ids"], CONFIRMED | WORDS, NOBODY),
    action(MEMORY, "trash", ["{memory}"], {}, NOBODY, ignored=ADMIN),
    action(MEMORY, "restore", ["{trashed}"], {}, NOBODY, ignored=ADMIN),
    action(MEMORY, "delete_selected", ["{memory}"], SURE, NOBODY, ignored=ADMIN),
    *model_pages(
        "memories/link",
        "{public_link}",
        add={"origin": "{entry}", "target": "{other_entry}", "kind": "related"},
    ),
    Row("GET /admin/memories/link/{link}/change/", NOBODY),
    Row("POST /admin/memories/link/{link}/delete/", NOBODY, SURE),
    *model_pages(
        "memories/sitesettings",
        "1",
        change={"shown_memories": 9, "shown_distance": 1},
        deletable=False,
    ),
    *model_pages(
        "memories/namespace",
        "{namespace}",
        change={"policy": "{profile}"},
        deletable=False,
        reaches_owner=True,
    ),
    action(
        "memories/namespace",
        "wipe",
        ["{namespace}"],
        CONFIRMED | {"word": "wipe"},
        reaches_owner=True,
    ),
    *model_pages(
        PROFILE,
        "{profile}",
        add={"name": "New", "layer": "public"},
        change=TUNING | {"name": "Strict", "allowed_kinds": "fact"},
    ),
    action(PROFILE, "reset", ["{profile}"]),
    *model_pages("auth/group", "{group}", add={"name": "New"}, change={"name": "Editors"}),
    *model_pages(
        "accounts/user",
        "{owner}",
        add={"username": "new", "usable_password": "false"},
        change={"username": "renamed"},
        reaches_owner=True,
    ),
    Row("GET /admin/accounts/user/{owner}/password/", ADMIN),
    Row(
        "POST /admin/accounts/user/{owner}/password/",
        ADMIN,
        {"password1": NEW_PASSWORD, "password2": NEW_PASSWORD},
        reaches_owner=True,
    ),
    *model_pages(
        "accounts/service", "{unused_service}", add={"name": "new"}, change={"name": "old"}
    ),
    *model_pages(
        "accounts/key", "{service_key}", add={"service": "{service}"}, change={"name": "Old"}
    ),
    action("accounts/key", "revoke", ["{key}"], reaches_owner=True),
    *model_pages("axes/accessattempt", "{attempt}", change={}),
    action("axes/accessattempt", "cleanup_expired_attempts", ["{attempt}"], writes=None),
    *model_pages("axes/accesslog", "{access}", change={}),
    *model_pages("axes/accessfailurelog", "{failure}", change={}),
]

TABLE = [*API, *OPEN_WEBUI, *AGENTS, *MCP, *PAGES, *ADMIN_SITE]
