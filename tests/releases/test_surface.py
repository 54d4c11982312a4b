"""A program that was written against a release keeps working: its names are all still here."""

import json
import re
from importlib import import_module
from pathlib import Path

import pytest

from memories.pages.stale import KeepsOthersChanges
from tests.releases import surface

RELEASES = {
    name: json.loads((Path(__file__).parent / name / "surface.json").read_text())
    for name in ("v1", "v2")
}
MODULES = [(release, path) for release, kept in RELEASES.items() for path in kept["names"]]


def split(parameters):
    """The names that can be given by position, all the names, and those that must be given."""
    listed = parameters.split(", ") if parameters else []
    names = [parameter.removesuffix("=") for parameter in listed]
    starred = [name for name in names if name.startswith("*")]
    positional = names[: names.index(starred[0])] if starred else names
    required = {name for name in listed if not name.endswith("=")} - set(starred)
    any_number = {name[: name.count("*")] + "rest" for name in starred if name != "*"}
    return positional, set(names) - set(starred) | any_number, required


def takes_every_call(now, then):
    positional, names, required = split(now)
    old_positional, old_names, old_required = split(then)
    same_order = positional[: len(old_positional)] == old_positional
    return same_order and old_names <= names and required <= old_required


@pytest.mark.parametrize(
    ("now", "fits"),
    [
        ("a, b=, *, c=, **rest", True),
        ("a=, b=, d=, *, c=, e=, **others", True),
        ("a, b=, *, c=", False),
        ("b, a=, *, c=, **rest", False),
        ("a, b, *, c=, **rest", False),
        ("a, *, b=, c=, **rest", False),
        ("a, b=, *, c=, d, **rest", False),
    ],
)
def test_a_signature_may_only_grow(now, fits):
    assert takes_every_call(now, "a, b=, *, c=, **rest") == fits


def past_the_mixin(found):
    """It takes any arguments, and hands them all to the form class that follows it."""
    if getattr(found, "__init__", None) is KeepsOthersChanges.__init__:
        return type(found.__name__, found.__bases__[-1:], {"__module__": found.__module__})
    return found


@pytest.mark.parametrize(("release", "path"), MODULES)
def test_a_released_module_has_its_names_and_takes_their_parameters(release, path):
    module = import_module(path)
    for name, then in RELEASES[release]["names"][path].items():
        found = surface.look_up(module, name)
        if then is not None:
            # A form may have been released before it had the mixin, or with it.
            ways = [surface.describe(found), surface.describe(past_the_mixin(found))]
            fitting = [now for now in ways if now is not None and takes_every_call(now, then)]
            assert fitting, f"{name}({ways[0]}) was {name}({then})"


@pytest.mark.parametrize("release", RELEASES)
def test_a_message_that_a_release_queued_finds_its_task(release):
    tasks = surface.tasks()
    for name, then in RELEASES[release]["tasks"].items():
        assert takes_every_call(tasks[name], then), name


@pytest.mark.parametrize("part", surface.LISTS)
@pytest.mark.parametrize("release", RELEASES)
def test_nothing_released_is_gone_and_nothing_more_is_required(release, part):
    now = set(map(with_sorted_apps, surface.LISTS[part]()))
    then = set(map(with_sorted_apps, RELEASES[release][part]))
    required = {line for line in now | then if line.endswith(" is required")}
    assert sorted(then - now - required) == []
    # What is new may require whatever it likes.
    released = {line.rpartition(": ")[0] or line for line in then}
    holders = {line: line.removesuffix(" is required") for line in required - then}
    assert [line for line, name in holders.items() if holder_of(name) in released] == []


def with_sorted_apps(line):
    """The admin's pattern lists the apps in the order that they were imported."""
    return re.sub(r"(?<=<app_label>)[\w|]+", lambda apps: str(sorted(apps[0].split("|"))), line)


def holder_of(name):
    """The object that a field belongs to, or the command that takes a flag."""
    if "." in name:
        return name.rpartition(".")[0]
    return f"{name.split()[0]} --help"
