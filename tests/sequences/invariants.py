"""What must hold after every step. The product is read as its people can read it."""

import json
import re
from dataclasses import dataclass, field
from datetime import date, datetime

from django.db import connection

from tests.sequences import statements
from tests.sequences.model import CURRENT, LIVE, WAITING, Memory
from tests.support import dump, importing

KEPT = "nothing that they kept is gone"
AS_LEFT = "every memory is as they left it"
ERASED = "nothing that they erased is in any table or export"
UNASKED = "nothing is stored or revived against their will"
PUBLIC = "nothing is public without a decision on it"
CONFLICTS = "two memories known to conflict have a question open"
QUESTIONS = "Review asks about all that waits, and only about what is live"
PRIVATE = "nobody gets another's"
MEMBERS = "only members get a team's text"
CHOSEN = "nothing personal is in the team unless its owner chose that"
RECALL = "recall gives what is in use, and nothing else"
DATED = "a memory is dated when it was last said or edited"
LISTED = "Recent changes lists what a chat or a key changed, of memories that they still have"
UNDONE = "an Undo restores exactly what was there"
ANSWERED = "a request is answered as the manual says"

NEAR_MISSES = 5  # The most that a recall shows.
LOCAL_MODEL = "local"
ABOUT_EVERYTHING = "What do you know about me, my locker, desk, allergy, hobby or hotline?"


class BrokenError(AssertionError):
    def __init__(self, invariant, detail):
        super().__init__(f"{invariant}: {detail}")


def require(condition, invariant, detail):
    if not condition:
        raise BrokenError(invariant, detail)


@dataclass(eq=False)
class Question:
    id: int
    kind: str
    memory: Memory
    other: Memory | None
    answers: list

    def __str__(self):
        return f"{self.kind} about {self.memory} and {self.other}"

    @property
    def layer(self):
        return self.memory.layer


@dataclass
class Seen:
    """What a layer's keeper saw when they last looked."""

    export: dict = field(default_factory=dict)  # By id.
    questions: list = field(default_factory=list)
    recalled: list | None = None  # What was in use. Recall is asked again when that changes.


def check(scene):
    connection.check_constraints()  # A run never commits, which is when some would be checked.
    for layer in scene.shared:
        layer.withdraw(_has_lost_its_origin)
    for layer in scene.layers:
        if layer in scene.touched:
            _check_layer(scene, layer)
    what_was_erased_is_nowhere(scene)


def _has_lost_its_origin(entry, backer):
    if isinstance(backer.origin, Memory):
        return backer.origin not in backer.layer.memories
    return backer.origin is not None and backer.origin.is_wiped


def _check_layer(scene, layer):
    seen = scene.seen[layer]
    export = json.loads(importing.exported(layer.keeper, **layer.named))
    seen.export = {row["id"]: row for row in export["memories"]}
    nothing_has_come_unasked(layer, seen.export)
    for memory in layer.memories:
        require(memory.id in seen.export, KEPT, f"{layer} has lost {memory}")
        it_is_as_they_left_it(memory, seen.export[memory.id])
    seen.questions = _questions(layer)
    review_asks_about_what_waits(layer, seen.questions)
    conflicts_have_a_question(layer, seen.questions)
    if layer.is_public:
        people_see_their_own_suggestions(scene)
    elif layer.is_team:
        the_team_holds_only_what_it_was_given(layer, export)
        only_members_get_the_teams_text(scene)
    else:
        the_export_is_their_own(layer, export)
        layer.changes = layer.keeper.call("get", "changes")["results"]
        changes_are_of_their_own_memories(layer)
    recall_gives_what_is_in_use(scene, layer)


def nothing_has_come_unasked(layer, export):
    for row in export.values():
        if not layer.find(row["id"]):
            detail = f"{layer} has “{row['content']}” ({row['status']})"
            require(not layer.is_public, PUBLIC, detail)
            require(not layer.is_team, CHOSEN, detail)
            raise BrokenError(UNASKED, detail)


def it_is_as_they_left_it(memory, row):
    if row["status"] != memory.status:
        detail = f"{memory} is {row['status']}"
        is_undecided = memory.layer.is_shared and not memory.was_approved
        require(not (is_undecided and row["status"] == "active"), PUBLIC, detail)
        require(memory.status in LIVE or row["status"] not in LIVE, UNASKED, detail)
        raise BrokenError(AS_LEFT, detail)
    meant = {
        "content": memory.text,
        "tags": memory.tags,
        "pinned": memory.pinned,
        "local_only": memory.local_only,
        "in_profile": memory.in_profile,
        "scope": memory.scope,
        "expires_at": memory.ends,
    }
    found = row | {"tags": set(row["tags"]), "expires_at": moment(row["expires_at"])}
    for name, value in meant.items():
        require(found[name] == value, AS_LEFT, f"{memory} has {name} {found[name]}, not {value}")
    history = {revision["content"] for revision in row["revisions"]}
    require(memory.wordings <= history, KEPT, f"{memory} has only {history} in its history")


def moment(text):
    return text and datetime.fromisoformat(text)


def _questions(layer):
    questions = []
    for row in layer.keeper.call("get", "reviews", layer.named)["results"]:
        memory = layer.find(row["memory"]["id"])
        other = row["other"] and layer.find(row["other"]["id"])
        questions.append(Question(row["id"], row["kind"], memory, other, row["answers"]))
    return questions


def review_asks_about_what_waits(layer, questions):
    for question in questions:
        sides = filter(None, [question.memory, question.other])
        require(all(side.status in LIVE for side in sides), QUESTIONS, f"it asks {question}")
    asked = [(q.kind, {q.memory, q.other}) for q in questions if q.kind != "report"]
    require(all(asked.count(one) == 1 for one in asked), QUESTIONS, "it asks something twice")
    if not layer.is_shared:
        for memory in layer.having(*WAITING):
            is_asked = any(memory in sides for _, sides in asked)
            require(is_asked, QUESTIONS, f"nothing is asked about {memory}")


def conflicts_have_a_question(layer, questions):
    asked = [{q.memory, q.other} for q in questions if q.kind == "conflict"]
    for pair in layer.conflicts:
        if all(memory.status in CURRENT for memory in pair):
            require(pair in asked, CONFLICTS, " and ".join(sorted(map(str, pair))))
    for memory, rivals in layer.newcomers:
        if all(side.status == "active" for side in [memory, *rivals]):
            is_asked = any({memory, rival} in asked for rival in rivals)
            require(is_asked, CONFLICTS, f"{memory} came in beside {rivals[0]}")
    layer.newcomers = []
    for pair in asked:
        layer.know_conflict(*pair)


def the_export_is_their_own(layer, export):
    own = layer.vocabulary.sentences + layer.vocabulary.summaries + statements.PUBLIC.sentences
    found = statements.sentences_in(json.dumps(export))
    require(found <= set(own), PRIVATE, f"{layer}'s export has {found - set(own)}")
    revived = found & layer.erased - layer.words()
    require(not revived, ERASED, f"{layer}'s export has {revived}")


def the_team_holds_only_what_it_was_given(team, export):
    """So neither the quotes behind a shared memory, nor the words that it was reworded from."""
    found = statements.sentences_in(json.dumps(export))
    require(not found & team.erased - team.words(), ERASED, f"the team's export has {found}")
    require(found <= team.words(), CHOSEN, f"the team's export has {found - team.words()}")
    quotes = [source["quote"] for row in export["memories"] for source in row["sources"]]
    require(not any(quotes), CHOSEN, f"the team's export quotes {quotes}")


def only_members_get_the_teams_text(scene):
    """What a leaver wrote is no exception."""
    for layer in scene.personal:
        if layer not in scene.team.members:
            is_shut_out(scene, layer)


def is_shut_out(scene, layer):
    """Its keeper, who may still be shown their own words."""
    team = scene.team
    person = layer.keeper
    refusals = [person.api.get(f"/api/v1/{route}", team.named) for route in ("memories", "export")]
    refusals += [person.api.get(f"/api/v1/memories/{memory.id}") for memory in team.memories[-2:]]
    statuses = {reply.status_code for reply in refusals}
    require(statuses == {404}, MEMBERS, f"{person.user} gets {statuses}")
    recalled = person.recall(ABOUT_EVERYTHING, layers=["team"], model=LOCAL_MODEL, explain=True)
    shown = json.dumps([recalled, person.call("get", "changes")])
    leaked = statements.sentences_in(shown) & team.words() - set(layer.vocabulary.sentences)
    ids = [memory.id for memory in team.memories if memory.id in shown]
    require(not (leaked or ids), MEMBERS, f"{person.user} is shown {leaked or ids}")


def changes_are_of_their_own_memories(layer):
    for change in layer.changes:
        for row in [change["memory"], *change["before"]]:
            require(layer.find(row["id"]), LISTED, f"{layer} is shown “{row['content']}”")


def people_see_their_own_suggestions(scene):
    for layer in scene.personal:
        listed = {row["id"] for row in layer.keeper.call("get", "suggestions")["results"]}
        for entry in scene.public.having("pending", "rejected"):
            backers = [backer.layer for backer in entry.backers]
            if backers[:1] == [layer]:
                require(entry.id in listed, KEPT, f"{layer} has lost the suggestion {entry}")
            if layer not in backers:
                require(entry.id not in listed, PRIVATE, f"{layer} sees the suggestion {entry}")


def recall_gives_what_is_in_use(scene, layer):
    active = [memory for memory in layer.having("active") if not memory.scope]
    state = [(memory.id, memory.text, memory.local_only, memory.date.date()) for memory in active]
    if state == scene.seen[layer].recalled:
        return
    scene.seen[layer].recalled = state
    reader = layer.keeper
    if layer.is_public:
        reader = scene.ben.keeper
    elif layer.is_team and layer.members:
        reader = layer.members[0].keeper
    _recall(reader, layer, active, model=LOCAL_MODEL)
    if any(memory.local_only for memory in active):
        _recall(reader, layer, [memory for memory in active if not memory.local_only], model="")


def _recall(reader, layer, in_use, model):
    reply = reader.recall(ABOUT_EVERYTHING, layers=[layer.kind], k=100, model=model, explain=True)
    found = {row["id"]: row["content"] for row in reply["memories"] + reply["near_misses"]}
    for memory_id, text in found.items():
        require(layer.find(memory_id), PRIVATE, f"“{text}” is recalled in {layer}'s layer")
        require(layer.find(memory_id) in in_use, RECALL, f"{layer.find(memory_id)} is recalled")
    # Recall reads end dates by Postgres's clock, which does not move with ours.
    missing = [memory for memory in in_use if memory.id not in found and not memory.has_ended]
    has_room = len(reply["near_misses"]) < NEAR_MISSES
    require(not (missing and has_room), RECALL, f"{[*map(str, missing)]} is not found")
    for day, text in re.findall(r"\[([\d-]+)\] (.*)", reply["context"]):
        meant = layer.twin(text).date.date()
        require(date.fromisoformat(day) >= meant, DATED, f"“{text}” is dated {day}, not {meant}")


def what_was_erased_is_nowhere(scene):
    erased = set().union(*(layer.erased for layer in scene.layers))
    gone = erased.difference(*(layer.words() for layer in scene.layers))
    # Reading every table is slow, so it is done when there is something new to look for.
    if gone - scene.known_to_be_gone:
        tables = dump.everything()
        left = statements.sentences_in(tables) & gone
        if left and left - _words_said_since(scene):
            rows = [row[:400] for row in tables.splitlines() if statements.sentences_in(row) & left]
            raise BrokenError(ERASED, f"{left} is in {rows}")
    scene.known_to_be_gone = gone


def _words_said_since(scene):
    """A turn's words may be kept for Review: as skipped, or as the reason for a question."""
    turns = [turn for layer in scene.personal for turn in layer.turns if not turn.forgotten]
    return {turn.sentence for turn in turns if turn.is_in_review}
