"""Who is calling, what their role is in a namespace, and what that role lets them do.

Whatever no role grants is denied. A new layer needs its role in `Caller.role_in` and in RIGHTS,
and its namespaces in NAMESPACES.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.functional import cached_property

from memories.errors import ForbiddenError, NoPersonError, NotFoundError
from memories.models import Memory, Namespace, Status, rows
from policies.models import Layer, PolicyProfile

if TYPE_CHECKING:
    from memoryhub.accounts.models import Service, User

PERSON_HEADER = "X-MemoryHub-User"

NAMESPACE = rows.Columns(Namespace, "namespace")
POLICY = rows.Columns(PolicyProfile, "policy")
NAMESPACES = f"""
    SELECT {NAMESPACE}, {POLICY} FROM memories_namespace namespace
    JOIN policies_policyprofile policy ON policy.id = namespace.policy_id
    WHERE namespace.layer = '{Layer.PUBLIC}'
    OR (namespace.layer = '{Layer.PERSONAL}' AND owner_id = %(owner)s)
"""


class Right(Enum):
    READ = auto()  # The active memories, and one's own suggestions.
    SUGGEST = auto()  # Add what then waits for a decision.
    INSPECT = auto()  # Memories of every status, their history, the questions, the export.
    CHANGE = auto()  # Add, edit, decide and erase.
    WIPE = auto()


class Role(Enum):
    OUTSIDER = auto()
    # In a personal namespace:
    OWNER = auto()
    CARETAKER = auto()  # An admin, who can erase it unseen.
    OVERSEER = auto()  # An admin, in the admin site, where ADMINS_READ_PERSONAL is on.
    # In the public one:
    READER = auto()
    MODERATOR = auto()
    ADMIN = auto()


RIGHTS: dict[Role, set[Right]] = {
    Role.OUTSIDER: set(),
    Role.OWNER: set(Right),
    Role.CARETAKER: {Right.WIPE},
    Role.OVERSEER: set(Right),
    Role.READER: {Right.READ, Right.SUGGEST},
    Role.MODERATOR: {Right.READ, Right.SUGGEST, Right.INSPECT, Right.CHANGE},
    Role.ADMIN: set(Right),
}
ONLY_MODERATORS = "Only moderators can do this."
ONLY_ADMINS = "Only admins can do this."


@dataclass
class Caller:
    person: "User | None"
    service: "Service | None" = None  # Set when a service key acts for the person.
    in_admin: bool = False

    def role_in(self, namespace: Namespace) -> Role:
        if namespace.is_personal:
            return self._personal_role(namespace)
        if namespace.is_public:
            return self._public_role()
        return Role.OUTSIDER

    def _personal_role(self, namespace: Namespace) -> Role:
        if self.person and namespace.owner_id == self.person.pk:
            return Role.OWNER
        if self.reads_everyone:
            return Role.OVERSEER
        if self.is_admin:
            return Role.CARETAKER
        return Role.OUTSIDER

    def _public_role(self) -> Role:
        if self.is_admin:
            return Role.ADMIN
        if self.is_moderator:
            return Role.MODERATOR
        return Role.READER

    def may(self, right: Right, namespace: Namespace) -> bool:
        return right in RIGHTS[self.role_in(namespace)]

    def require(self, right: Right, namespace: Namespace) -> None:
        if self.may(right, namespace):
            return
        if not self.may(Right.READ, namespace):
            raise NotFoundError("There is no such namespace.")
        if right == Right.WIPE:
            raise ForbiddenError(ONLY_ADMINS)
        raise ForbiddenError(ONLY_MODERATORS)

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
            raise ForbiddenError(ONLY_MODERATORS)

    def require_admin(self) -> None:
        if not self.is_admin:
            raise ForbiddenError(ONLY_ADMINS)

    @cached_property
    def namespaces(self) -> dict[str, Namespace]:
        """By layer: the public one and, if there is a person, theirs."""
        found = {}
        for row in rows.fetch_prepared(NAMESPACES, {"owner": self.person and self.person.pk}):
            namespace = NAMESPACE.take(row)
            namespace.policy = POLICY.take(row)
            found[namespace.layer] = namespace
        if self.person and Layer.PERSONAL not in found:
            found[Layer.PERSONAL] = Namespace.objects.personal(self.person.pk)
        return found

    def namespaces_with(self, right: Right) -> list[Namespace]:
        return [namespace for namespace in self.namespaces.values() if self.may(right, namespace)]

    def namespace(self, layer: str) -> Namespace:
        if layer not in self.namespaces:
            raise NoPersonError(
                "A service key has no personal layer. "
                f"Name the person in the {PERSON_HEADER} header."
            )
        return self.namespaces[layer]

    @property
    def personal(self) -> Namespace:
        return self.namespace(Layer.PERSONAL)

    @property
    def public(self) -> Namespace:
        return self.namespace(Layer.PUBLIC)

    def memories(self) -> QuerySet[Memory]:
        """All that they may see. Every read of a memory starts here."""
        readable = Q(status=Status.ACTIVE)
        if self.person:
            readable |= Q(author=self.person, status__in=[Status.PENDING, Status.REJECTED])
        visible = Q(namespace__in=self.namespaces_with(Right.INSPECT))
        visible |= Q(namespace__in=self.namespaces_with(Right.READ)) & readable
        if self.reads_everyone:
            visible |= Q(namespace__layer=Layer.PERSONAL)
        return Memory.objects.select_related("namespace").filter(visible)

    def memory(self, memory_id: UUID | str) -> Memory:
        try:
            return self.memories().get(pk=memory_id)
        except Memory.DoesNotExist:
            raise NotFoundError("There is no such memory.") from None

    def may_change(self, memory: Memory) -> bool:
        return self.may(Right.CHANGE, memory.namespace)

    @contextmanager
    def changing(self, memory_id: UUID | str) -> Iterator[Memory]:
        """The memory as it stands once its namespace is locked."""
        with transaction.atomic():
            memory = self.memory(memory_id)
            if not self.may_change(memory):
                raise ForbiddenError("Only moderators can change the public layer.")
            memory.namespace.lock()
            yield self.memory(memory_id)
