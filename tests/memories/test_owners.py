"""The rules that have one owner, and the checks that nothing else takes a part in them."""

import ast
import re
from pathlib import Path

import pytest

from memories.access import RIGHTS, Caller, Right, Role
from memories.errors import NotFoundError
from memories.models import Memory, Namespace
from memories.recall import context
from memories.store import gate
from memories.store.candidate import Candidate
from tests.support import statuses
from tests.support.curation import keep

ROOT = Path(__file__).parents[2]
SOURCE = [
    path
    for package in ("memoryhub", "memories", "policies")
    for path in (ROOT / package).rglob("*.py")
    if {"migrations", "plugins"}.isdisjoint(path.parts)  # Plugins run in Open WebUI.
]
WRITERS = {"update", "save", "create", "get_or_create", "update_or_create"}
GUESSES = re.compile(r"not [\w.]*is_public\b|owner(_id)?(=None|__isnull| IS NULL)")


def status_writes(code):
    """The lines that give a memory's status to a write, or assign it to a memory."""
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in WRITERS:
            given = [ast.unparse(word.value) for word in node.keywords if word.arg == "status"]
            if any(re.search(r"\bStatus\.|^status$|\.status$", value) for value in given):
                yield node.lineno
        elif isinstance(node, ast.Assign):
            for target in map(ast.unparse, node.targets):
                if target.endswith(".status") and not re.search(r"candidate|job", target):
                    yield node.lineno


@pytest.mark.parametrize(
    "code",
    [
        "memories.update(status=Status.ACTIVE)",
        "history.save(memory, 'kept', None, status=status)",
        "part.status = before",
    ],
)
def test_the_reader_finds_a_status_that_is_written(code):
    assert list(status_writes(code)) == [1]


def test_no_source_line_but_the_life_cycles_writes_a_status():
    found = [
        f"{path.relative_to(ROOT)}:{line}"
        for path in SOURCE
        if path != ROOT / "memories/store/lifecycle.py"
        for line in status_writes(path.read_text())
    ]
    assert found == []


@pytest.mark.parametrize(
    "code",
    ["Memory.objects.update(status='paused')", "Memory.objects.get().save()", "copy.save()"],
)
def test_the_watcher_that_every_test_runs_under_stops_any_other_writer(owner, code):
    keep(owner, "I ski.")
    copy = Memory.objects.defer(None).get()
    copy.pk = None
    program = compile(code, str(ROOT / "memories/curate/editing.py"), "exec")
    with pytest.raises(statuses.StatusWrittenError, match=r"editing\.py"):
        exec(program, {"Memory": Memory, "copy": copy})


def test_no_code_guesses_a_layer_from_what_it_is_not():
    templates = (ROOT / "templates").rglob("*.html")
    found = [
        f"{path.relative_to(ROOT)}: {line.strip()}"
        for path in (*SOURCE, *templates)
        for line in path.read_text().splitlines()
        if GUESSES.search(line) and "Q(layer" not in line  # The constraint that ties the two.
    ]
    assert found == []


def test_each_role_in_each_namespace(owner, outsider, moderator, admin, service, settings):
    settings.ADMINS_READ_PERSONAL = True
    roles = [
        (Caller(None, service), Role.OUTSIDER, Role.READER),
        (outsider.caller, Role.OUTSIDER, Role.READER),
        (owner.caller, Role.OWNER, Role.READER),
        (Caller(owner.user, service), Role.OWNER, Role.READER),
        (moderator.caller, Role.OUTSIDER, Role.MODERATOR),
        (Caller(moderator.user, service), Role.OUTSIDER, Role.READER),
        (admin.caller, Role.CARETAKER, Role.ADMIN),
        (Caller(admin.user, in_admin=True), Role.OVERSEER, Role.ADMIN),
        (Caller(admin.user, service, in_admin=True), Role.OUTSIDER, Role.READER),
    ]
    for caller, personal, public in roles:
        assert (caller.role_in(owner.namespace), caller.role_in(caller.public)) == (
            personal,
            public,
        )
    assert RIGHTS.keys() == set(Role)


@pytest.mark.parametrize("has_owner", [True, False])
def test_a_layer_that_no_role_knows_is_closed_to_everyone(admin, settings, has_owner):
    settings.ADMINS_READ_PERSONAL = True
    caller = Caller(admin.user, in_admin=True)
    team = Namespace(pk=999, layer="guild", policy=caller.public.policy)
    if has_owner:
        team.owner = admin.user
    assert [right for right in Right if caller.may(right, team)] == []
    assert not caller.may_change(Memory(namespace=team))
    with pytest.raises(NotFoundError):
        gate.admit(caller, team, [Candidate("We ship on Fridays.")])


def test_the_gate_lets_nobody_into_anothers_namespace(owner, admin):
    with pytest.raises(NotFoundError):
        gate.admit(admin.caller, owner.namespace, [Candidate("I ski.")])


def test_the_block_neither_drops_another_layer_nor_calls_it_the_users():
    memory = Memory(namespace=Namespace(layer="team"), content="I ship on Fridays.")
    block = context.block([memory], 1000)
    assert ("Fridays" in block, "About the user" in block) == (True, False)
