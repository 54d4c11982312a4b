"""Gives one account all that another of the same person has. Memories keep their ids and past."""

from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.db.models import CharField, F, Model, Value
from django.db.models.functions import Cast, Concat

from memories.curate import erasure, preferences
from memories.models import LIVE, Endpoint, ForgottenChat, Memory, Namespace, Seconding, Status
from memories.retain import topic_list
from memories.search import indexing
from memories.store import conflicts, history, lifecycle, moves, repeats

if TYPE_CHECKING:
    from memoryhub.accounts.models import User

# Of the memories that move, the newest. Each costs a search, and someone is waiting.
COMPARED = 50


@transaction.atomic
def unite(person: "User", other: "User") -> None:
    """Leaves `other` with nothing, to be deleted."""
    kept = Namespace.objects.personal(person.pk)
    emptied = Namespace.objects.personal(other.pk)
    for namespace in sorted([kept, emptied], key=lambda namespace: namespace.pk):
        erasure.begin_erasure(namespace)
    _take_choices(kept, emptied)
    _take_memories(kept, emptied)
    _take_policy_and_delete(kept, emptied)

    moderated = other.memberships.filter(is_moderator=True).values("team")
    person.memberships.filter(team__in=moderated).update(is_moderator=True)
    other.memberships.filter(team__in=person.memberships.values("team")).delete()
    seconded = Seconding.objects.filter(author=person).values("memory")
    Seconding.objects.filter(author=other, memory__in=seconded).delete()
    _point_at(person, other)
    Seconding.objects.filter(author=person, memory__author=person).delete()


def _take_choices(kept: Namespace, emptied: Namespace) -> None:
    """Whatever was chosen in either account holds."""
    for name in preferences.CHOICES:
        if getattr(kept, name) == getattr(Namespace(), name):
            setattr(kept, name, getattr(emptied, name))
    kept.save(update_fields=preferences.CHOICES)
    topic_list.replace(kept, [*kept.never_remember, *emptied.never_remember])
    kept.scopes.filter(name__in=emptied.scopes.filter(apart=True).values("name")).update(apart=True)
    emptied.scopes.filter(name__in=kept.scopes.values("name")).delete()
    Endpoint.objects.filter(namespace=kept, url="", model="").delete()
    if not Endpoint.objects.filter(namespace=kept).exists():
        Endpoint.objects.filter(namespace=emptied).update(namespace=kept)


def _take_memories(kept: Namespace, emptied: Namespace) -> None:
    _fold_twins(kept, emptied)
    same_id = emptied.sources.filter(external_id__in=kept.sources.values("external_id"))
    same_id.update(external_id=Concat(Value("joined:"), Cast(F("pk"), CharField())))
    forgotten = ForgottenChat.objects.filter(namespace=kept).values("chat_id")
    ForgottenChat.objects.filter(namespace=emptied, chat_id__in=forgotten).delete()

    moved = list(emptied.memories.order_by("-last_said_at"))
    pinned = [memory.pk for memory in moved if memory.pinned]
    _point_at(kept, emptied)
    for memory in moved:
        memory.terms = indexing.terms(kept.pk, indexing.keywords(memory))
    Memory.objects.bulk_update(moved, ["terms"], batch_size=500)
    history.unpin_surplus(kept, kept.memories.filter(pinned=True, pk__in=pinned))
    active = [memory.pk for memory in moved if memory.status == Status.ACTIVE]
    if active and kept.memories.count() > len(moved):
        conflicts.look_for(kept, active[:COMPARED])


def _fold_twins(kept: Namespace, emptied: Namespace) -> None:
    """A namespace holds a statement once."""
    ours = kept.memories.filter(status__in=LIVE)
    for twin in emptied.memories.filter(
        status__in=LIVE, fingerprint__in=ours.values("fingerprint")
    ):
        if existing := ours.filter(fingerprint=twin.fingerprint, scope=twin.scope).first():
            repeats.confirm(existing, twin, None, automatic=False, job_id=None)
            lifecycle.move([twin], moves.TRASH, None, reason="Both joined accounts had it.")


def _take_policy_and_delete(kept: Namespace, emptied: Namespace) -> None:
    policy = emptied.policy
    emptied.delete()
    if kept.policy.is_default:
        kept.policy = policy
        kept.save(update_fields=["policy"])
    elif policy.copy_of_id:
        policy.delete()


def _point_at(new: Model, old: Model) -> None:
    """Every foreign key, so that a table that is added later loses no rows here."""
    relations: Any = old._meta.get_fields(include_hidden=True)
    for relation in relations:
        if relation.one_to_many and not relation.related_model._meta.auto_created:
            name = relation.field.name
            relation.related_model._base_manager.filter(**{name: old}).update(**{name: new})
