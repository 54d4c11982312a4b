"""Changes policy profiles. Nothing caches one, so a change applies at once in every process.

A `profile_id` names a shared profile, which is the admins' to change. None stands for the one in
force in `layer`: the caller's own, or a team that they moderate.
"""

from copy import copy
from typing import Any

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet

from memories.access import Caller, Right
from memories.errors import ConflictError, ForbiddenError, NotFoundError, RefusedError
from memories.models import Namespace
from policies.models import DEFAULTS, TUNED, Layer, PolicyChange, PolicyProfile


def shared(caller: Caller) -> QuerySet[PolicyProfile]:
    caller.require_admin()
    return PolicyProfile.objects.filter(copy_of=None).order_by("-is_default", "name")


def tuned(caller: Caller, layer: str) -> Namespace:
    """A namespace that may have its own copy of a profile."""
    namespace = caller.namespace(layer)
    if namespace.is_public:
        raise RefusedError("The public layer follows a shared profile. Tune that one.")
    caller.require(Right.MANAGE, namespace)
    return namespace


def profile(caller: Caller, profile_id: int | None, layer: str = Layer.PERSONAL) -> PolicyProfile:
    if profile_id is None:
        return tuned(caller, layer).policy.in_force
    found = shared(caller).filter(pk=profile_id).first()
    if not found:
        raise NotFoundError("There is no such profile.")
    return found


def history(
    caller: Caller, profile_id: int | None, layer: str = Layer.PERSONAL
) -> QuerySet[PolicyChange]:
    return profile(caller, profile_id, layer).changes.select_related("actor")


def proposed(saved: PolicyProfile, **changes: Any) -> PolicyProfile:
    """A checked, unsaved version of the profile."""
    draft = copy(saved)
    for name, value in changes.items():
        if name == "allowed_kinds":
            value = list(dict.fromkeys(value))
        setattr(draft, name, value)
    try:
        draft.full_clean()
    except ValidationError as error:
        raise RefusedError(_first_message(error)) from None
    return draft


@transaction.atomic
def create(caller: Caller, name: str, layer: str, **values: Any) -> PolicyProfile:
    caller.require_admin()
    created = proposed(PolicyProfile(name=name, layer=layer, **DEFAULTS[layer]), **values)
    created.save()
    created.changes.create(actor=caller.person, action="created")
    return created


@transaction.atomic
def change(
    caller: Caller,
    profile_id: int | None,
    action: str = "edited",
    *,
    layer: str = Layer.PERSONAL,
    **changes: Any,
) -> PolicyProfile:
    """The first change for one layer makes it a copy of its profile."""
    saved = _locked(caller, profile_id, layer)
    draft = proposed(saved, **changes)
    changed = [name for name in changes if getattr(draft, name) != getattr(saved, name)]
    if not changed:
        return saved
    if profile_id is None and any(name not in TUNED for name in changed):
        raise RefusedError("Only a shared profile has a name, or says who may tune it.")
    if profile_id is None and not saved.copy_of:
        draft = PolicyProfile.objects.create(
            name="Own copy", layer=saved.layer, copy_of=saved, **draft.values
        )
        _switch(tuned(caller, layer), draft)
    else:
        draft.save(update_fields=changed)
    before = {name: getattr(saved, name) for name in changed}
    after = {name: getattr(draft, name) for name in changed}
    draft.changes.create(actor=caller.person, action=action, before=before, after=after)
    return draft


def undo(
    caller: Caller, profile_id: int | None, change_id: int, layer: str = Layer.PERSONAL
) -> PolicyProfile:
    """Puts back the values that one change replaced."""
    undone = history(caller, profile_id, layer).filter(pk=change_id).first()
    if not undone:
        raise NotFoundError("There is no such change.")
    return change(caller, profile_id, "undone", layer=layer, **undone.before)


@transaction.atomic
def reset(caller: Caller, profile_id: int | None, layer: str = Layer.PERSONAL) -> PolicyProfile:
    """A shared profile returns to MemoryHub's defaults.

    A layer's own copy is dropped, for the profile it came from.
    """
    saved = _locked(caller, profile_id, layer)
    if profile_id is not None:
        return change(caller, profile_id, "reset", **DEFAULTS[saved.layer])
    return _switch(tuned(caller, layer), saved.copy_of or saved)


@transaction.atomic
def delete(caller: Caller, profile_id: int | None) -> None:
    caller.require_admin()
    doomed = _locked(caller, profile_id)
    if doomed.is_default or doomed.namespaces.exists() or doomed.copies.exists():
        raise ConflictError("A default profile, or one that is in use, can't be deleted.")
    doomed.delete()


def namespaces(caller: Caller, q: str = "") -> QuerySet[Namespace]:
    """Those that an admin can assign a profile to, by their team's or owner's name."""
    caller.require_admin()
    found = Namespace.objects.select_related(
        "service", "owner__service", "policy__copy_of"
    ).order_by("pk")
    for word in q.split():
        found = found.filter(
            Q(name__icontains=word)
            | Q(owner__username__icontains=word)
            | Q(owner__first_name__icontains=word)
            | Q(owner__last_name__icontains=word)
            | Q(owner__email__icontains=word)
            | Q(owner__external_id__icontains=word)
        )
    return found


@transaction.atomic
def assign(caller: Caller, profile_id: int | None, namespace_id: int) -> Namespace:
    """It takes the place of the owner's own copy too."""
    namespace = namespaces(caller).filter(pk=namespace_id).first()
    if not namespace:
        raise NotFoundError("There is no such namespace.")
    namespace.lock()
    chosen = profile(caller, profile_id)
    if chosen.copy_of or chosen.layer != namespace.layer:
        raise RefusedError(f"This namespace needs a shared profile of the {namespace.layer} layer.")
    namespace.refresh_from_db(fields=["policy"])
    _switch(namespace, chosen)
    return namespace


def _first_message(error: ValidationError) -> str:
    name, messages = next(iter(error.message_dict.items()))
    if name == NON_FIELD_ERRORS:
        return messages[0]
    return f"{name}: {messages[0]}"


def _locked(caller: Caller, profile_id: int | None, layer: str = Layer.PERSONAL) -> PolicyProfile:
    if profile_id is not None:
        found = profile(caller, profile_id)
        return shared(caller).select_for_update(no_key=True).get(pk=found.pk)
    namespace = tuned(caller, layer)
    namespace.lock()
    namespace.policy = PolicyProfile.objects.get(namespaces=namespace)
    own = namespace.policy.in_force
    if not own.tunable:
        raise ForbiddenError("The admin has fixed this policy, so it can't be tuned.")
    return own


def _switch(namespace: Namespace, new: PolicyProfile) -> PolicyProfile:
    old = namespace.policy
    namespace.policy = new
    namespace.save(update_fields=["policy"])
    if old.copy_of_id:
        old.delete()
    return new
