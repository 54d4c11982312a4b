"""Why a change can no longer be undone. It takes the same few queries for any number of them."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Exists, OuterRef, Prefetch, QuerySet

from memories.models import LIVE, Change, Effect, Link, Memory, Status
from memories.models.memory import bulky_of
from memories.search import indexing
from memories.store import ancestry, history

UNDONE = "This has already been undone."
ERASED = "What was there before has been erased."
DELETED = "The memory has been deleted since."
RESTORED = "The memory has been restored since."
CHANGED = "The memory has changed since."
SAID_AGAIN = "It has been said again since."
SUCCEEDED = "The memory has taken the place of another since."
HAS_TWIN = "Another memory now says exactly what was there before."


def with_effects(changes: QuerySet[Change]) -> QuerySet[Change]:
    """With all that `find` and `undoing.undo` read."""
    later_replacements = Link.objects.filter(
        origin=OuterRef("memory"),
        descent__in=ancestry.STANDS_FOR,
        created_at__gt=OuterRef("change__created_at"),
    )
    effects = (
        Effect.objects.select_related("memory__namespace", "before", "after")
        .defer(*bulky_of("memory"))
        .annotate(has_succeeded=Exists(later_replacements))
    )
    return changes.select_related("evidence").prefetch_related(Prefetch("effects", effects))


def find(changes: Sequence[Change]) -> dict[Change, str]:
    """For changes of one namespace. The reason is blank if there is none."""
    twins = _with_twins([effect for change in changes for effect in change.effects.all()])
    return {change: _of_change(change, twins) for change in changes}


def typed(settings: dict[str, Any]) -> dict[str, Any]:
    """An effect's settings as a memory holds them."""
    fields: dict[str, Any] = {name: Memory._meta.get_field(name) for name in settings}
    return {name: fields[name].to_python(value) for name, value in settings.items()}


def _of_change(change: Change, twins: set[Effect]) -> str:
    if change.undone_at:
        return UNDONE
    effects = change.effects.all()
    for effect in effects:
        if obstacle := _of_effect(change, effect):
            return obstacle
    if not twins.isdisjoint(effects):
        return HAS_TWIN
    return ""


def _of_effect(change: Change, effect: Any) -> str:
    """States are compared, not versions, so that changes can be undone one after another."""
    memory, after = effect.memory, effect.after
    if not memory:
        return ERASED
    # Forgetting a source takes its wording out of the history.
    is_reworded = change.action == Change.Action.REWORDED and memory.pk == change.memory_id
    if is_reworded and (effect.before.content, effect.before.kind) == (after.content, after.kind):
        return ERASED
    if memory.status != after.status:
        return _of_status(memory.status, was=after.status)
    differences = history.differences(
        memory, history.wording_of(after) | typed(effect.settings_after)
    )
    was_only_said_again = differences.keys() - {"utc_offset"} == {"last_said_at"}
    if was_only_said_again:
        return SAID_AGAIN
    if differences:
        return CHANGED
    if effect.has_succeeded:
        return SUCCEEDED
    return ""


def _of_status(status: str, *, was: str) -> str:
    if status == Status.TRASHED:
        return DELETED
    if status in LIVE and was not in LIVE:
        return RESTORED
    return CHANGED


def _with_twins(effects: Sequence[Effect]) -> set[Effect]:
    """Those whose earlier words another live memory now has, in the same scope."""
    wanted = {}
    namespaces = set()
    for effect in effects:
        if effect.memory and effect.before and effect.before.status in LIVE:
            fingerprint = indexing.fingerprint(effect.before.content)
            wanted[effect] = (fingerprint, effect.settings_before["scope"])
            namespaces.add(effect.memory.namespace_id)
    fingerprints = [fingerprint for fingerprint, _ in wanted.values()]
    live = Memory.objects.filter(
        namespace__in=namespaces, status__in=LIVE, fingerprint__in=fingerprints
    )
    holders = {
        (fingerprint, scope): pk
        for fingerprint, scope, pk in live.values_list("fingerprint", "scope", "pk")
    }
    return {
        effect
        for effect, words in wanted.items()
        if words in holders and holders[words] != effect.memory_id
    }
