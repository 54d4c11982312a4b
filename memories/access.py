"""Who is calling, and what they may see and change. Every read starts here."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet

from memories.errors import ForbiddenError, NoPersonError, NotFoundError
from memories.models import Memory, Namespace, Status, rows
from policies.models import Layer, PolicyProfile

if TYPE_CHECKING:
    from memoryhub.accounts.models import Service, User

PERSON_HEADER = "X-MemoryHub-User"

NAMESPACE, POLICY = rows.Columns(Namespace, "namespace"), rows.Columns(PolicyProfile, "policy")
NAMESPACES = f"""
    SELECT {NAMESPACE}, {POLICY} FROM memories_namespace namespace
    JOIN policies_policyprofile policy ON policy.id = namespace.policy_id
    WHERE owner_id IS NULL OR owner_id = %(owner)s
"""


@dataclass
class Caller:
    person: "User | None"
    service: "Service | None" = None  # Set when a service key acts for the person.
    in_admin: bool = False

    @cached_property
    def namespaces(self) -> dict[str, Namespace]:
        """By layer: the public one and, if there is a person, theirs."""
        found = {}
        for row in rows.fetch(NAMESPACES, {"owner": self.person and self.person.pk}):
            namespace = NAMESPACE.take(row)
            namespace.policy = POLICY.take(row)
            found[namespace.layer] = namespace
        if self.person and Layer.PERSONAL not in found:
            found[Layer.PERSONAL] = Namespace.objects.personal(self.person.pk)
        return found

    def namespace(self, layer: str) -> Namespace:
        if layer not in self.namespaces:
            raise NoPersonError(f"A service key has no personal layer. Name the person in the {PERSON_HEADER} header.")
        return self.namespaces[layer]

    @property
    def personal(self) -> Namespace:
        return self.namespace(Layer.PERSONAL)

    @property
    def public(self) -> Namespace:
        return self.namespace(Layer.PUBLIC)

    @cached_property
    def is_moderator(self) -> bool:
        return bool(self.person and not self.service and self.person.has_perm("memories.moderate"))

    @property
    def is_admin(self) -> bool:
        return bool(self.person and not self.service and self.person.is_superuser)

    @property
    def reads_everyone(self) -> bool:
        return self.in_admin and self.is_admin and settings.ADMINS_READ_PERSONAL

    def require_moderator(self) -> None:
        if not self.is_moderator:
            raise ForbiddenError("Only moderators can do this.")

    def require_admin(self) -> None:
        if not self.is_admin:
            raise ForbiddenError("Only admins can do this.")

    def memories(self) -> QuerySet[Memory]:
        """Their own, the approved public ones, and the public ones that they suggested or moderate."""
        memories = Memory.objects.select_related("namespace")
        if self.reads_everyone:
            return memories
        if not self.person:
            return memories.filter(namespace=self.public, status=Status.ACTIVE)
        public = Q(namespace=self.public)
        if not self.is_moderator:
            public &= Q(status=Status.ACTIVE) | Q(author=self.person, status__in=[Status.PENDING, Status.REJECTED])
        return memories.filter(Q(namespace=self.personal) | public)

    def memory(self, memory_id: UUID | str) -> Memory:
        try:
            return self.memories().get(pk=memory_id)
        except Memory.DoesNotExist:
            raise NotFoundError("There is no such memory.") from None

    def may_change(self, memory: Memory) -> bool:
        """Of a memory that they can see. Whoever may change one may also read its history."""
        return self.is_moderator or not memory.namespace.is_public

    @contextmanager
    def changing(self, memory_id: UUID | str) -> Iterator[Memory]:
        """The memory as it stands once its namespace is locked."""
        with transaction.atomic():
            memory = self.memory(memory_id)
            if not self.may_change(memory):
                raise ForbiddenError("Only moderators can change the public layer.")
            memory.namespace.lock()
            yield self.memory(memory_id)
